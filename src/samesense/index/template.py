"""The text that most rows of a table share, such as an issue's template or a mail's footer."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

Fields = tuple[str, ...]  # the texts of a row, one for each column that is compared

FEWEST_ROWS = 3

# A part is a leading tag such as "[Bug]:", or a sentence, or a line.
_BREAK = re.compile(
    r"((?<!\s)\s*\n\s*|(?<=[^\W\d_A-Z]{3}[.!?؟]) +(?=[¿¡]|[^\W\d_a-z])|(?<=[。！？]) *(?=\w)"
    r"|(?<=\]:) +)"
)
_TAG = re.compile(r"\[[^\]\n]{1,30}\](?= )")
# What forms are made of. A table may have several forms, so these need not be in most rows.
_HEADING = re.compile(r"#{1,6} .*|\*\*[^*]+\*\*:?|<!--.*-->|_No response_")
_CHECKBOX = re.compile(r"[-*] \[[ xX]\] ")


class Template:
    def __init__(self, rows: Sequence[Fields] = (), known: Iterable[str] = ()) -> None:
        """Learn it from some rows, of which copies count once, besides the parts `known`."""
        sample = set(rows)
        counts = Counter(
            part for row in sample for part in {x for text in row for x in _parts(text)[::2]}
        )
        self.parts = set(known) | {
            part
            for part, count in counts.items()
            if (count > 1 and _HEADING.fullmatch(part))
            or (count >= FEWEST_ROWS and (2 * count > len(sample) or _CHECKBOX.match(part)))
        }

    def without(self, text: str) -> str:
        """Return what is the text's own, by which to find its neighbours."""
        return (self.parts and _without(text, self.parts)) or text

    def apart(self, a: str, b: str) -> tuple[str, str]:
        """Return the two as they are to be compared. What only one of them says still counts."""
        if not self.parts:
            return a, b
        shared = self.parts.intersection(_parts(a), _parts(b))
        left = _without(a, shared), _without(b, shared)
        return left if all(left) else (a, b)


def _parts(text: str) -> list[str]:
    """Return the parts, with what lies between them in the odd places."""
    tag = _TAG.match(text := text.strip())
    return [tag[0], " ", *_BREAK.split(text[tag.end() :].lstrip())] if tag else _BREAK.split(text)


def _without(text: str, unwanted: set[str]) -> str:
    parts = _parts(text)
    if unwanted.isdisjoint(parts):
        return text
    pieces = zip(parts[::2], [*parts[1::2], ""], strict=True)
    return "".join(part + gap for part, gap in pieces if part not in unwanted).strip()
