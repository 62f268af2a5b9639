"""Setting aside what changes from row to row and does not matter: times, ids, versions."""

import re
from collections.abc import Iterable, Iterator

from samesense.errors import SamesenseError
from samesense.text import read

_Span = tuple[int, int]
Ignorable = str | re.Pattern[str] | Iterable[str | re.Pattern[str]]

# For each name, the kinds of value that it covers, and the spellings of machines besides.
KINDS = {
    "times": (
        ("date", "time"),
        r"\b\d{4}[-/]\d\d[-/]\d\d(?:[T _]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?(?:Z|\s?[+-]\d\d:?\d\d)?)?"
        r"|\b\d\d?:\d\d:\d\d(?:[.,]\d+)?Z?|\b\d{8}T\d{6}Z?",
    ),
    "ids": (
        (),
        r"(?i)\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b\d{1,3}(?:\.\d{1,3}){3}\b|#\d+\b"
        r"|(?<!#)\b(?!\d+[a-f]?\b)(?=[a-f]{0,63}\d)[\da-f]{6,64}\b"
        r"|\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
        r"|(?P<label>(?<![a-z])(?:id|pid|ref)[.:= ]{1,3})[\w-]{0,40}\d[\w-]*",
    ),
    "versions": (
        ("version",),
        r"(?i)\bv\d+(?:\.\d+)*(?:-[a-z\d.]+)?\b|\b\d+(?:\.\d+){2,}(?:-\w+)?",
    ),
    "numbers": (("number", "measure", "money"), r"(?<![\w.])\d+(?:[.,]\d+)*\b"),
}
# Spellings that other things share: 1500000000 may be a count, and SHA-256 is no ticket.
_GUESSES = {
    "times": r"\b1\d{9}(?:\d{3}|\.\d+)?\b",
    "ids": r"(?i)\b0x[\da-f]+|\b(?=[a-f]{0,63}\d)[\da-f]{6,64}\b"
    r"|\b[a-z]{1,12}[-_](?=[a-z]{0,40}\d)[a-z\d]{3,}\b|\b(?=(?:[a-z]{0,40}\d){3})[a-z][a-z\d]{5,}\b"
    r"|(?P<label>\b(?:no|order|ticket|request|invoice|user|account|session|job)[.:= ]{1,3})"
    r"[\w-]{0,40}\d[\w-]*",
}
_OTHER_NAMES = {"dates": "times", "timestamps": "times", "identifiers": "ids"}
_GAPS = re.compile(r"[ \t]+(?=[ \t,.:;!?]|$)|^[ \t]+", re.MULTILINE)


class Ignoring:
    """Each of `what` is some of KINDS, parted by commas, or else a regular expression."""

    def __init__(self, what: Ignorable) -> None:
        self.names: set[str] = set()  # of the kinds, and the user's patterns
        self._kinds: set[str] = set()
        self._guesses: list[re.Pattern[str]] = []
        self._patterns: list[re.Pattern[str]] = []
        self._unused: dict[re.Pattern[str], None] = {}
        for each in what if isinstance(what, Iterable) and not isinstance(what, str) else [what]:
            names = [*map(_kind_named, each.split(","))] if isinstance(each, str) else [""]
            if set(names) <= KINDS.keys():
                self._kinds.update(kind for name in names for kind in KINDS[name][0])
                self._patterns += (re.compile(KINDS[name][1]) for name in names)
                self._guesses += (re.compile(_GUESSES[x]) for x in names if x in _GUESSES)
                self.names.update(names)
            else:
                self._patterns.append(_compiled(each))
                self._unused[self._patterns[-1]] = None
                self.names.add(self._patterns[-1].pattern)

    def __bool__(self) -> bool:
        return bool(self._patterns)

    def patterns(self) -> list[str]:
        return sorted({each.pattern for each in self._patterns + self._guesses})

    def unused(self) -> list[str]:
        """Return the user's patterns that have matched nothing, and may be misspelt names."""
        return [each.pattern for each in self._unused]

    def __call__(self, text: str) -> str:
        """A text that holds nothing else stays whole, or all such texts would be copies."""
        parts, at = [], 0
        sure = [*self._sure(text)]
        for start, end in sorted(sure + self._guessed(text, sure)):
            parts.append(text[at:start])
            at = max(at, end)
        left = _GAPS.sub("", " ".join([*parts, text[at:]])).strip() if parts else text
        return text if not any(map(str.isalnum, left)) else left

    def guesses(self, text: str) -> list[str]:
        """Return what is set aside that may be no time or id, and so may matter."""
        spans = self._guessed(text, [*self._sure(text)]) if self._guesses else []
        return [text[start:end] for start, end in spans]

    def _sure(self, text: str) -> Iterator[_Span]:
        for pattern in self._patterns:
            for span in _spans(pattern, text):
                self._unused.pop(pattern, None)
                yield span
        if self._kinds:
            yield from ((x.start, x.end) for x in read(text).quantities if x.kind in self._kinds)

    def _guessed(self, text: str, sure: list[_Span]) -> list[_Span]:
        """A value with a currency or a unit is no time or id."""
        found = _outside({x for pattern in self._guesses for x in _spans(pattern, text)}, sure)
        values = read(text).quantities if found else ()
        return _outside(found, [(x.start, x.end) for x in values if x.kind in ("money", "measure")])


def _spans(pattern: re.Pattern[str], text: str) -> Iterator[_Span]:
    for found in pattern.finditer(text):
        if found[0]:
            yield found.start() + len(found.groupdict().get("label") or ""), found.end()


def _outside(spans: Iterable[_Span], others: list[_Span]) -> list[_Span]:
    return sorted(x for x in spans if not any(a <= x[0] and x[1] <= b for a, b in others))


def _kind_named(name: str) -> str:
    plural = name.strip().lower().removesuffix("s") + "s"
    return _OTHER_NAMES.get(plural, plural)


def _compiled(pattern: str | re.Pattern[str]) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except (re.error, TypeError, OverflowError, RecursionError) as error:
        raise SamesenseError(
            f"Cannot ignore {pattern!r}: {error}. Give {', '.join(KINDS)} or a valid pattern.",
            code="bad-option",
        ) from None
