"""From chances to a verdict, a credit and a doubt; and from a credit to a mark."""

import math
from typing import NamedTuple

from samesense.grading.readers import Chances
from samesense.grading.result import GradeVerdict

REVIEW_FROM = 0.5  # the doubt
WORTH_A_LOOK = 0.6  # the doubt of a mark that a rule forced, or on which two readings disagree
CLEAR = 0.25
LEAST_CREDIT = 0.2  # less is none
MOST_PARTIAL = 0.8
_GRAVITY = 6  # accepting a contradiction is this much worse than any other mistake


class Standing(NamedTuple):
    verdict: GradeVerdict
    credit: float
    doubt: float


def standing(chances: Chances, risk_cut: float) -> Standing:
    verdict, credit = _verdict(chances)
    found = risk(chances)
    doubt = found / (found + risk_cut)
    return Standing(verdict, credit, max(doubt, WORTH_A_LOOK) if chances.unsure else doubt)


def risk(chances: Chances) -> float:
    """What leaving the suggestion unchecked is expected to cost."""
    verdict, credit = _verdict(chances)
    if verdict == "correct":
        return 1 - chances.correct + (_GRAVITY - 1) * chances.contradictory
    if verdict == "contradictory":
        return chances.expected
    return chances.correct + credit * chances.contradictory


def _verdict(chances: Chances) -> tuple[GradeVerdict, float]:
    short = 1 - chances.correct - chances.contradictory
    if chances.correct >= 0.5:
        return "correct", 1.0
    if chances.contradictory > max(short, chances.correct):
        return "contradictory", 0.0
    if chances.off_topic:
        return "irrelevant", 0.0
    credit = chances.expected - chances.contradictory / 2  # a likely error is worse than a gap
    if credit >= LEAST_CREDIT:
        return "partial", min(round(credit, 1), MOST_PARTIAL)
    return "incorrect", 0.0


def verdict_for(credit: float) -> GradeVerdict:
    """Name a credit that the teacher chose."""
    return "correct" if credit == 1 else "partial" if credit else "incorrect"


def mark_for(credit: float, points: float | None, step: float | None) -> float:
    """Halves go up. Full credit is the full points, whatever the step, and no mark is above."""
    full = 1.0 if points is None else points
    if credit == 1:
        return full
    if step is None:
        return round(credit * full, 4)
    return min(full, round(math.floor(credit * full / step + 0.5 + 1e-9) * step, 9))
