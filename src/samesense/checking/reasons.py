"""Saying why: the passage that bears on a claim, and the words that clash with it."""

from dataclasses import replace

from samesense.checking.outline import unstruck
from samesense.checking.passages import stems
from samesense.checking.result import Claim
from samesense.results import Evidence
from samesense.sense.edits import Edit, find_edits
from samesense.sense.reasons import quoted
from samesense.text import tokenize
from samesense.text.pair import ReadPair, read_pair
from samesense.text.scripts import word_count
from samesense.text.values.matching import Relation, relate
from samesense.text.values.quantity import Quantity

VERSION = 2  # raise it when a change here or in the checker moves a result
BLANK = "The text is blank."
_SHORT = 4  # words
_PASSAGE = 160  # characters that are quoted


def of_check(claims: list[Claim], worst: Claim, english: bool) -> str:
    failing = sum(claim.verdict != "supported" for claim in claims)
    said = worst.reason
    if worst.evidence:
        said += f" The nearest passage is {quoted(worst.evidence[0].text, _PASSAGE)}"
    if len(claims) > 1 and not failing:
        said = f"The text supports {f'all {len(claims)}' if len(claims) > 2 else 'both'} claims."
    elif len(claims) > 1 and worst.evidence:
        which = f"{', among them' if failing > 1 else ':'} {quoted(worst.text, _PASSAGE)}"
        said = f"The text does not support {failing} of {len(claims)} claims{which} {said}"
    return said if english else f"{said} The model reads only English well."


def of_claim(claim: Claim) -> tuple[str, tuple[Evidence, ...]]:
    """Return the reason, and the spans of the words that clash."""
    if claim.verdict == "supported":
        return "The text states it.", ()
    if claim.verdict == "missing":
        return f"The text does not state it{_lacking(claim)}.", ()
    passage = claim.evidence[0]
    edit = _clash(unstruck(passage.text), claim.text)
    if edit is None:
        return "The text says otherwise.", ()
    words = [passage.text[slice(*span)] for span in edit.a]
    marks = (
        Evidence(edit.kind, "a", passage.start + start, passage.start + end, word)
        for (start, end), word in zip(edit.a, words, strict=True)
    )
    return f"{_difference(words, [claim.text[slice(*span)] for span in edit.b])}.", tuple(marks)


def _lacking(claim: Claim) -> str:
    """Name the words that the passages lack, where they have most of the claim's."""
    said = stems(" ".join(each.text for each in claim.evidence))
    words = [token.text for token in tokenize(claim.text) if stems(token.text) - said]
    if not 0 < len(words) <= min(_SHORT, len(stems(claim.text)) // 3):
        return ""
    return f", and the nearest passages lack {', '.join(map(quoted, words))}"


def _clash(passage: str, claim: str) -> Edit | None:
    """Return a value or a negation that differs, or else the one short phrase that does."""
    edits = find_edits(pair := read_pair(passage, claim))
    exact = [edit for edit in edits if edit.kind in ("value", "negation")]
    if exact:
        return _in_its_place(exact[0], pair) if exact[0].kind == "value" else exact[0]
    phrases = [edit for edit in edits if edit.kind == "wording"]
    if len(phrases) != 1 or not stems(passage) & stems(claim):
        return None
    sides = passage[slice(*phrases[0].a[0])], claim[slice(*phrases[0].b[0])]
    return phrases[0] if max(word_count(side) for side in sides) <= _SHORT else None


def _in_its_place(edit: Edit, pair: ReadPair) -> Edit:
    """Of the passage's values that clash with the claim's, take the one after the same words."""
    [(first, claimed)] = (x for x in pair.values.clashes if (x[1].start, x[1].end) == edit.b[0])
    others = [each for each in pair.values.only_a if relate(each, claimed) is Relation.CLASH]

    def before(text: str, value: Quantity) -> set[str]:
        return stems(" ".join(text[: value.start].split()[-2:]))

    wanted = before(pair.b.text, claimed)
    best = max([first, *others], key=lambda each: len(before(pair.a.text, each) & wanted))
    return replace(edit, a=((best.start, best.end),))


def _difference(in_text: list[str], in_claim: list[str]) -> str:
    if in_text and in_claim:
        return f"The text has {quoted(in_text[0])} where the claim has {quoted(in_claim[0])}"
    if in_text:
        return f"The text denies it with {quoted(in_text[0])}"
    return f"The claim has {quoted(in_claim[0])}, and the text does not"
