"""One plain sentence that agrees with the verdict and names an edit only if it decided."""

import re

from samesense.results import Pair, Verdict
from samesense.sense.edits import Edit
from samesense.sense.pieces import Span

UNRELATED_BELOW = 0.2
QUOTED_CHARACTERS = 60
_OPENINGS = {"contradiction": "They cannot both hold", "different": "They say different things"}


def reason(
    verdict: Verdict, similarity: float, edit: Edit | None, texts: Pair, english: bool
) -> str:
    """The edit's spans index `texts`, which are in the caller's order."""
    if edit is None:
        said = _without_edits(verdict)
    elif edit.kind == "language":
        said = "They say the same, in two languages"
        if verdict in _OPENINGS:
            said = f"{_OPENINGS[verdict]}. They are in two languages, so no word is named"
    elif edit.kind == "ambiguous":
        a, b = _quote(texts[0], edit.a[0]), _quote(texts[1], edit.b[0])
        opening = _OPENINGS.get(verdict, "They say the same")
        said = f"{opening} in one reading, but it is ambiguous whether {a} is {b}"
    elif verdict == "same":
        said = f"They say the same, although {_difference(edit, texts, harmless=True)}"
    elif edit.decides:
        said = f"{_OPENINGS[verdict]}: {_difference(edit, texts)}"
    elif verdict == "different" and similarity < UNRELATED_BELOW:
        said = "They have little in common"
    else:
        said = f"{_OPENINGS[verdict]}, by the model's reading of the whole texts"
        said += "" if edit.decides is None else ": no one change of words decides it"
    return f"{said}." if english else f"{said} (but the model reads only English well)."


def _without_edits(verdict: Verdict) -> str:
    if verdict == "same":
        return "They say the same, with the same words and values"
    outcome = "contradictory" if verdict == "contradiction" else "different"
    return f"They have the same words, but the rules and the threshold judge them {outcome}"


def quoted(text: str, longest: int = QUOTED_CHARACTERS) -> str:
    words = " ".join(text.split())
    return f'"{words}"' if len(words) <= longest else f'"{words[:longest].rstrip()}…"'


def _quote(text: str, span: Span) -> str:
    return quoted(text[slice(*span)])


def _difference(edit: Edit, texts: Pair, harmless: bool = False) -> str:
    a, b = (
        [_quote(text, span) for span in spans]
        for text, spans in zip(texts, (edit.a, edit.b), strict=True)
    )
    which, own, text = ("first", a, texts[0]) if a else ("second", b, texts[1])
    if edit.kind == "negation" and edit.focus and not harmless:
        return f"the {which} text negates {_quote(text, edit.focus)} with {own[0]}"
    if edit.kind == "order":
        return f"{a[0]} and {a[1]} change places" if len(a) == 2 else f"{a[0]} is in another place"
    if edit.kind == "indentation":
        return f"the line that starts with {a[0]} is indented otherwise"
    if not a or not b:
        words = set(text[slice(*(edit.a or edit.b)[0])].casefold().split())
        elsewhere = words & set(re.findall(r"\w+", texts[1 if a else 0].casefold()))
        if 2 * len(elsewhere) >= len(words):
            return f"the {which} text has {own[0]} at a place where the other does not"
        return f"only the {which} text has {own[0]}"
    return f"the first text has {a[0]} where the second has {b[0]}"
