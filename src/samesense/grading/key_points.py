"""Partial credit by key points: each that the answer makes earns its weight's share."""

from samesense.grading import feedback
from samesense.grading.feedback import Remark, quote
from samesense.grading.result import Grade
from samesense.grading.rubric import Finding, Rubric
from samesense.grading.scale import CLEAR, WORTH_A_LOOK, Standing
from samesense.grading.words import Words

_NAMED = 3  # points in one sentence of feedback


def by_points(rubric: Rubric, answer: Words, whole: Finding, points: list[Finding]) -> Grade:
    """`whole` is against the reference. Where it and the points disagree, a person looks."""
    met = [found for found in points if found.passes]
    unmet = [found for found in points if not found.passes]
    verdict = whole.standing.verdict
    at_odds = (unmet and whole.passes) or (met and verdict == "contradictory")
    doubt = max(WORTH_A_LOOK if at_odds else 0.0, *(found.standing.doubt for found in points))
    # Points describe one answer. A second reference may be right in quite another way.
    other_way = whole.passes and whole.standing.doubt < CLEAR and len(rubric.references) > 1
    refuted = whole.proof and not (met and unmet)
    if other_way or refuted or (not met and verdict in ("contradictory", "irrelevant")):
        return rubric.by_reference(answer, whole.doubted(doubt))
    earned = sum(
        weight for weight, found in zip(rubric.weights, points, strict=True) if found.passes
    )
    opposed = [found for found in unmet if found.standing.verdict == "contradictory"]
    fault = f"contradicts {_named(opposed)}" if opposed else f"does not say {_named(unmet)}"
    if not unmet:
        verdict, said = "correct", "It makes every key point."
    elif met:
        verdict, said = "partial", f"It is partly right, but {fault}."
    else:
        verdict, said = "contradictory" if opposed else "incorrect", f"It {fault}."
    shown = dict.fromkeys(span for found in met for span in feedback.shared(answer, found.model))
    standing = Standing(verdict, earned / sum(rubric.weights), doubt)
    return rubric.grade(standing, Remark(said, tuple(shown)), whole.model)


def _named(points: list[Finding]) -> str:
    named = " or ".join(quote(found.model.text) for found in points[:_NAMED])
    return f"{named}, among {len(points)} points" if len(points) > _NAMED else named
