"""Proposals from a teacher's marks: a Gaussian process on how far they lie from the suggestions.

One part of it is the teacher's leniency over the whole question. The other is local: answers that
are alike are off by a like amount.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from samesense.grading.decision import LEAST_CREDIT, WORTH_A_LOOK, Weights, verdict_for
from samesense.grading.features import Reader
from samesense.grading.feedback import quote
from samesense.grading.likeness import ALIKE, can_agree, wording
from samesense.grading.result import Grade
from samesense.grading.scheme import Scheme
from samesense.grading.words import words_of
from samesense.limits import LONGEST_TEXT
from samesense.probability import Floats

NOISE = 0.2  # how far a teacher's marks for like answers differ
SEVERAL = 2  # unlike answers marked to one side: fewer are no evidence about the rest
_LEAST_CHANGE = 0.075
_FULL_FROM = 0.9
_ON_TOPIC = (0.1, 0.45)  # cosines to the key: leniency reaches none of an answer, and all of it
_SETTLED = {"copy", "evasion", "instruction"}  # kinds of evidence
_PROVEN = {"negation", "value", "mistake"}


def revise(
    answers: Sequence[str],
    grades: Sequence[Grade],
    marked: Mapping[int, float],
    scheme: Scheme,
    reader: Reader,
    weights: Weights,
) -> list[Grade]:
    """Return grades with new credits. Their marks are the caller's to set."""
    revised, same, given = list(grades), [wording(text) for text in answers], defaultdict(list)
    for index, credit in marked.items():
        given[same[index]].append(credit)
    # One of each wording is worked on, so that the same answer always gets the same mark.
    movable = {
        text: at
        for at, text in reversed(list(enumerate(same)))
        if _can_move(answers[at], grades[at])
    }
    taught = {place: text for place, text in enumerate(movable) if text in given}
    proposals = {}
    if taught:
        texts, some = (
            [answers[at] for at in movable.values()],
            [grades[at] for at in movable.values()],
        )
        gaps = {place: np.mean(given[text]) - some[place].credit for place, text in taught.items()}
        found = _shifts(texts, some, gaps, scheme, reader, weights)
        proposals = dict(zip(movable, found, strict=True))
    for at, (text, grade) in enumerate(zip(same, grades, strict=True)):
        if at in marked:
            revised[at] = replace(_credited(grade, marked[at], ""), doubt=0.0, review=False)
        elif credits := given.get(text):
            how = "different marks" if len(set(credits)) > 1 else "this mark"
            revised[at] = _credited(
                grade, float(np.mean(credits)), f"You gave the same answer {how}."
            )
        elif text in proposals and abs(proposals[text][0]) >= _LEAST_CHANGE:
            credit = grade.credit + proposals[text][0]
            credit = 1.0 if credit >= _FULL_FROM else round(credit * 20) / 20
            revised[at] = _credited(grade, credit * (credit >= LEAST_CREDIT), proposals[text][1])
    return revised


def _can_move(text: str, grade: Grade) -> bool:
    settled = any(span.kind in _SETTLED for span in grade.evidence)
    return not settled and grade.verdict != "blank" and len(text) <= LONGEST_TEXT


def _shifts(
    texts: list[str],
    grades: list[Grade],
    gaps: Mapping[int, float],
    scheme: Scheme,
    reader: Reader,
    weights: Weights,
) -> list[tuple[float, str]]:
    """Return how far each credit should move, and why."""
    seen, gap = list(gaps), np.array([*gaps.values()])
    wide, cosines = _covariances(texts, grades, seen, scheme.question.text, reader)
    near = np.expm1(cosines / weights.reach) / np.expm1(1 / weights.reach)
    both = weights.leniency**2 * wide + weights.locality**2 * near
    pulls = both * np.linalg.solve(both[seen] + NOISE**2 * np.eye(len(seen)), gap)
    counts = {way: _unlike(cosines[seen], way * gap >= _LEAST_CHANGE) for way in (1, -1)}
    found = []
    for shift, row in zip(pulls.sum(axis=1).tolist(), cosines, strict=True):
        way = 1 if shift > 0 else -1
        backing = row * (way * gap >= _LEAST_CHANGE)
        than = f"{'higher' if way > 0 else 'lower'} than was suggested"
        if backing.max() >= ALIKE:
            example = quote(texts[seen[backing.argmax()]])
            found.append((shift, f"You marked a like answer {than}: {example}."))
        else:
            cause = f"You marked {counts[way]} different answers to this question {than}."
            # Crediting "Fe" for iron is no leniency, and says nothing of "copper".
            is_general = counts[way] >= SEVERAL and not scheme.is_closed
            found.append((shift * is_general, cause))
    return found


def _unlike(cosines: Floats, chosen: np.ndarray) -> int:
    """Count the chosen answers that are like no earlier one."""
    return int((~np.tril(cosines[np.ix_(chosen, chosen)] >= ALIKE, -1).any(axis=1)).sum())


def _covariances(
    texts: list[str], grades: list[Grade], seen: list[int], question: str, reader: Reader
) -> tuple[Floats, Floats]:
    """Return how every answer goes with those that were marked: by leniency, and as a cosine."""
    vectors = reader.embed(texts).astype(np.float64)
    references = reader.embed([g.reference or text for g, text in zip(grades, texts, strict=True)])
    to_reference = (vectors * references).sum(axis=1)
    to_question = vectors @ reader.embed([question])[0] if question else to_reference
    topical = np.interp(np.maximum(to_reference, to_question), _ON_TOPIC, (0, 1))
    credit, doubt = np.array([(grade.credit, grade.doubt) for grade in grades]).T
    proven = np.array([any(span.kind in _PROVEN for span in each.evidence) for each in grades])
    opposed = np.array([grade.verdict == "contradictory" for grade in grades])
    # Leniency with other answers is no reason to credit a clear contradiction.
    rise = (1 - credit) * topical * np.where(opposed, np.minimum(1, 2 * doubt), 1)
    fall = credit * doubt  # a clear pass has little room to fall
    room = np.stack([rise, fall, opposed * topical / 2], axis=1) * ~proven[:, None]
    cosines = (vectors @ vectors[seen].T).clip(0, 1)
    words = [words_of(text) for text in texts]
    # Answers that are opposite in their words, or in their verdicts, say nothing of each other.
    camps = np.array([2 * each.negated for each in words]) + (proven | opposed)
    cosines *= camps[:, None] == camps[seen]
    for row, column in np.argwhere((cosines >= ALIKE) | (cosines * proven[:, None] > 0)):
        cosines[row, column] *= can_agree(words[row], words[seen[column]])
    return room @ room[seen].T, cosines


def _credited(grade: Grade, credit: float, cause: str) -> Grade:
    if credit == grade.credit:
        return grade
    verdict, said = verdict_for(credit), grade.feedback
    if {credit, grade.credit} & {0, 1}:  # what was said of it no longer holds
        said = f"Marked {'up' if credit > grade.credit else 'down'} to follow the teacher's marks."
    doubt = max(grade.doubt, WORTH_A_LOOK)
    return replace(
        grade, credit=credit, verdict=verdict, feedback=said, cause=cause, doubt=doubt, review=True
    )
