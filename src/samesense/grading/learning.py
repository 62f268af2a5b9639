"""Learning from a teacher's marks: a Gaussian process on how far they lie from the suggestions.

One part of it is the teacher's leniency over the whole question. The other is local: answers that
are alike are off by a like amount.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from samesense.grading.checks import LONGEST_TEXT
from samesense.grading.fitted import Fitted
from samesense.grading.likeness import can_agree
from samesense.grading.readers import Floats, Reader
from samesense.grading.result import Grade, GradeVerdict
from samesense.grading.scale import LEAST_CREDIT, REVIEW_FROM, WORTH_A_LOOK
from samesense.grading.words import words_of

NOISE = 0.2  # how far a teacher's marks for like answers differ
_LEAST_CHANGE = 0.075
_FULL_FROM = 0.9
_LARGE_CHANGE = 0.35
_ON_TOPIC = (0.1, 0.5)  # cosines to the reference: leniency reaches none of it, and all of it
_SETTLED = {"copy", "evasion", "instruction"}  # kinds of evidence
_PROVEN = {"negation", "value", "mistake"}


def revise(
    answers: Sequence[str],
    grades: Sequence[Grade],
    marked: Mapping[int, float],
    reader: Reader,
    fitted: Fitted,
) -> list[Grade]:
    """Return grades with new credits. Their marks are the caller's to set."""
    revised = list(grades)
    same = [_wording(text) for text in answers]
    given = defaultdict(list)
    for index, credit in marked.items():
        given[same[index]].append(credit)
    movable = [at for at, grade in enumerate(grades) if _can_move(answers[at], grade)]
    taught = {same[at]: place for place, at in enumerate(movable) if at in marked}
    if taught:
        seen = list(taught.values())
        some = [grades[at] for at in movable]
        wide, near = _covariances([answers[at] for at in movable], some, seen, reader, fitted)
        both = fitted.leniency**2 * wide + fitted.locality**2 * near
        gaps = [np.mean(given[text]) - some[place].credit for text, place in taught.items()]
        shifts = both @ np.linalg.solve(both[seen] + NOISE**2 * np.eye(len(seen)), gaps)
        support = near.max(axis=1)
        for at, shift, backed in zip(movable, shifts.tolist(), support.tolist(), strict=True):
            revised[at] = _shifted(grades[at], shift, backed)
    for at, text in enumerate(same):
        if at in marked:
            revised[at] = _credited(grades[at], marked[at], 0.0)
        elif credits := given.get(text):
            disputed = len(set(credits)) > 1
            revised[at] = _credited(
                grades[at], sum(credits) / len(credits), WORTH_A_LOOK * disputed
            )
    return revised


def _wording(text: str) -> str:
    return text if len(text) > LONGEST_TEXT else " ".join(text.split()).removesuffix(".")


def _can_move(text: str, grade: Grade) -> bool:
    settled = any(span.kind in _SETTLED for span in grade.evidence)
    return not settled and grade.verdict != "blank" and len(text) <= LONGEST_TEXT


def _is_refused(grade: Grade) -> bool:
    """Leniency with other answers is no reason to credit these."""
    proven = any(span.kind in _PROVEN for span in grade.evidence)
    return proven or (grade.verdict == "contradictory" and grade.doubt < REVIEW_FROM / 2)


def _covariances(
    texts: list[str], grades: list[Grade], seen: list[int], reader: Reader, fitted: Fitted
) -> tuple[Floats, Floats]:
    """Return the two parts' covariances of every answer with those that were marked."""
    vectors = reader.embed(texts).astype(np.float64)
    references = reader.embed([g.reference or text for g, text in zip(grades, texts, strict=True)])
    topical = np.interp((vectors * references).sum(axis=1), _ON_TOPIC, (0, 1))
    credit, doubt = np.array([(grade.credit, grade.doubt) for grade in grades]).T
    refused = np.array([_is_refused(grade) for grade in grades])
    # Room to rise, and room to fall, which a clear pass has little of.
    room = np.stack([(1 - credit) * topical, credit * doubt], axis=1) * ~refused[:, None]
    near = np.exp((vectors @ vectors[seen].T - 1) / fitted.reach)
    words = [words_of(text) for text in texts]
    # Answers that are opposite in their words, or in their verdicts, say nothing of each other.
    camps = np.array([2 * each.negated for each in words]) + refused
    near *= camps[:, None] == camps[seen]
    for row, column in np.argwhere(near * refused[:, None]):
        near[row, column] *= can_agree(words[row], words[seen[column]])
    return room @ room[seen].T, near


def _shifted(grade: Grade, shift: float, support: float) -> Grade:
    """`support` is how like it the nearest marked answer is, from 0 to 1."""
    moved = grade.credit + shift
    credit = 1.0 if moved >= _FULL_FROM else 0.0 if moved < LEAST_CREDIT else round(moved * 20) / 20
    if abs(shift) < _LEAST_CHANGE or credit == grade.credit:
        doubt = grade.doubt if grade.doubt == 1 else grade.doubt * (1 - support**4 / 2)
        return replace(grade, doubt=doubt, review=doubt >= REVIEW_FROM)
    large = abs(credit - grade.credit) > _LARGE_CHANGE
    return _credited(grade, credit, max(grade.doubt, WORTH_A_LOOK * large))


def _credited(grade: Grade, credit: float, doubt: float) -> Grade:
    revised = replace(grade, credit=credit, doubt=doubt, review=doubt >= REVIEW_FROM)
    verdict: GradeVerdict = "correct" if credit == 1 else "partial" if credit else "incorrect"
    if credit == grade.credit or verdict == grade.verdict:
        return revised
    way = "up" if credit > grade.credit else "down"
    return replace(
        revised, verdict=verdict, feedback=f"Marked {way} to follow the teacher's marks."
    )
