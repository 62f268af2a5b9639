"""Running a scorer on labelled pairs and measuring the outcome."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

import numpy as np

from samesense.errors import SamesenseError
from samesense.evaluation.gold import Positive, is_graded, read_grades, read_labels
from samesense.evaluation.metrics import Floats, Metrics, confusion, grade_measure, label_measure
from samesense.evaluation.result import METRIC_TITLES, Evaluation, Mistake
from samesense.evaluation.significance import bootstrap
from samesense.results import Comparison, Pair

MISTAKES = 20
FEW_PAIRS = 30


class PairScorer(Protocol):
    """What `evaluate` needs of a scorer."""

    @property
    def signature(self) -> str:
        """One line naming everything that can move the numbers."""

    def compare_many(self, pairs: Sequence[Pair], /) -> Sequence[Comparison]:
        """Return one result a pair, in order."""


def evaluate(
    scorer: PairScorer,
    pairs: Iterable[Pair],
    gold: Iterable[object],
    *,
    positive: Positive = None,
    scale: Sequence[float] | None = None,
    seed: int = 0,
) -> Evaluation:
    """Measure a scorer against the right answers, one for each pair.

    Grades are compared with `similarity`; `scale` is their range, guessed unless given. Labels
    are compared with the verdict and `probability`; `positive` names those that mean "same".
    `seed` fixes the bootstrap.
    """
    pairs, gold = list(pairs), list(gold)
    if not pairs or len(pairs) != len(gold):
        raise SamesenseError(
            f"Got {len(pairs):,} pairs and {len(gold):,} gold values. "
            "Give at least one pair, and one value for each.",
            code="bad-gold",
        )
    graded = is_graded(gold, positive, scale)
    if graded:
        expected, used_scale = read_grades(gold, scale)
    else:
        expected, used_scale = read_labels(gold, positive).astype(np.float64), None

    comparisons = scorer.compare_many(pairs)
    scores = _scores(comparisons, "similarity" if graded else "probability", len(pairs))
    said_same = np.array([comparison.verdict == "same" for comparison in comparisons])
    if graded:
        measure, wrong = grade_measure(expected, scores), ~np.isclose(scores, expected)
    else:
        measure, wrong = label_measure(expected == 1, said_same, scores), said_same != expected
    metrics = measure(np.arange(len(pairs)))
    by_error = np.argsort(-np.abs(scores - expected), kind="stable")
    mistakes = tuple(
        _mistake(i, pairs[i], gold[i], expected[i], scores[i], comparisons[i])
        for i in by_error[wrong[by_error]][:MISTAKES].tolist()
    )
    notes = list(_scale_notes(expected, *used_scale)) if used_scale and scale is None else []
    notes += _metric_notes(metrics, expected, graded)
    for array in (expected, scores, said_same):
        array.setflags(write=False)
    return Evaluation(
        kind="grades" if graded else "labels",
        count=len(pairs),
        metrics=metrics,
        intervals=bootstrap(measure, len(pairs), seed),
        confusion=None if graded else confusion(expected == 1, said_same),
        scale=used_scale,
        mistakes=mistakes,
        notes=tuple(notes),
        signature=scorer.signature,
        expected=expected,
        scores=scores,
        said_same=said_same,
    )


def _scores(comparisons: Sequence[Comparison], field: str, count: int) -> Floats:
    scores = np.array([getattr(comparison, field) for comparison in comparisons], dtype=np.float64)
    if len(scores) != count:
        problem = f"{len(scores):,} results for {count:,} pairs"
    elif not np.isfinite(scores).all():
        index = np.isfinite(scores).argmin()
        problem = f"a {field} of {scores[index]} at index {index}"
    else:
        return scores
    raise SamesenseError(
        f"The scorer returned {problem}. It must give each pair a {field} from 0 to 1.",
        code="bad-method",
    )


def _mistake(
    index: int, pair: Pair, gold: object, expected: float, score: float, comparison: Comparison
) -> Mistake:
    a, b = pair
    return Mistake(
        index=index,
        a=a,
        b=b,
        gold=str(gold),
        expected=float(expected),
        score=float(score),
        verdict=comparison.verdict,
        reason=comparison.reason,
    )


def _scale_notes(expected: Floats, low: float, high: float) -> Iterator[str]:
    yield f"The gold's scale was guessed to be {low:g} to {high:g}; --scale LOW HIGH sets it."
    distinct = np.unique(expected) * (high - low) + low
    if len(distinct) <= 3 < len(expected) and np.allclose(distinct, distinct.round()):
        yield "If the gold's numbers are classes and not grades, use --positive LABEL."


def _metric_notes(metrics: Metrics, expected: Floats, graded: bool) -> Iterator[str]:
    if undefined := [METRIC_TITLES[name] for name, value in metrics.items() if value is None]:
        if expected.min() == expected.max():
            cause = "the gold is constant" if graded else "the gold has only one class"
        else:
            cause = "the similarity is constant" if graded else "no verdict is 'same'"
        yield f"Undefined because {cause}: {', '.join(undefined)}."
    elif (metrics["spearman"] or 0) < -0.3 if graded else (metrics["auc"] or 0) < 0.35:
        cure = "higher must mean more alike" if graded else "check --positive"
        yield f"Worse than chance. The method fails here, or the gold is reversed: {cure}."
    if len(expected) < FEW_PAIRS:
        yield f"With fewer than {FEW_PAIRS} pairs, the intervals are too narrow to trust."
