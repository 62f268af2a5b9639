"""Metrics on plain arrays. One that the data leaves undefined is None, never NaN."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]
Metrics = dict[str, float | None]
# Metrics on the chosen rows. What is sorted is sorted once, so a resample costs linear time.
Measure = Callable[[Indices], Metrics]

BINS = 10


def pearson(x: ArrayLike, y: ArrayLike) -> float | None:
    """Return the linear correlation, or None if either side is constant."""
    a, b = _floats(x), _floats(y)
    if not (_varies(a) and _varies(b)):
        return None
    a, b = a - a.mean(), b - b.mean()
    a, b = a / np.abs(a).max(), b / np.abs(b).max()  # tiny values would underflow when squared
    return float(min(1.0, max(-1.0, (a * b).sum() / np.sqrt((a * a).sum() * (b * b).sum()))))


def spearman(x: ArrayLike, y: ArrayLike) -> float | None:
    """Return the rank correlation; ties share their mean rank."""
    return pearson(_ranks(_levels(x)), _ranks(_levels(y)))


def auc(labels: ArrayLike, scores: ArrayLike) -> float | None:
    """Return the area under the ROC curve, or None if the labels are of one class."""
    return _auc(*_counts_above(np.asarray(labels, dtype=np.bool_), _levels(scores)))


def calibration_error(labels: ArrayLike, probabilities: ArrayLike) -> float | None:
    """Return the mean gap between probability and frequency, over ten bins of equal width."""
    counts, stated, observed = calibration_bins(labels, probabilities)
    return _ratio((counts * np.abs(stated - observed)).sum(), counts.sum())


def calibration_bins(labels: ArrayLike, probabilities: ArrayLike) -> tuple[Indices, Floats, Floats]:
    """Return each occupied bin's size, mean probability and share of positives."""
    chances = _floats(probabilities)
    bins = (np.ceil(chances * BINS).astype(np.intp) - 1).clip(0, BINS - 1)
    counts = np.bincount(bins)
    used = counts > 0
    stated, observed = (
        np.bincount(bins, w)[used] / counts[used] for w in (chances, _floats(labels))
    )
    return counts[used], stated, observed


def threshold_counts(labels: Flags, scores: Floats) -> tuple[Floats, Floats]:
    """Return the true and false positives at each threshold, from the highest down."""
    return _counts_above(labels, _levels(scores))


def confusion(labels: Flags, said_same: Flags) -> dict[str, int]:
    """Count the four outcomes; a positive is a verdict of `same`."""
    return {
        "true_positive": int(np.count_nonzero(labels & said_same)),
        "false_negative": int(np.count_nonzero(labels & ~said_same)),
        "false_positive": int(np.count_nonzero(~labels & said_same)),
        "true_negative": int(np.count_nonzero(~labels & ~said_same)),
    }


def grade_measure(grades: Floats, similarities: Floats) -> Measure:
    """Return the metrics for graded gold, as a function of the rows to use."""
    grade_levels, similarity_levels = _levels(grades), _levels(similarities)

    def measure(rows: Indices) -> Metrics:
        gold, ours = grades[rows], similarities[rows]
        errors = ours - gold
        sizes = np.abs(errors)
        mse = float((errors * errors).mean())
        variance = float(gold.var()) if _varies(gold) else 0.0
        return {
            "pearson": pearson(gold, ours),
            "spearman": pearson(_ranks(grade_levels[rows]), _ranks(similarity_levels[rows])),
            "mse": mse,
            "rmse": mse**0.5,
            "mae": float(sizes.mean()),
            "median_error": float(np.median(sizes)),
            "max_error": float(sizes.max()),
            "r2": _ratio(variance - mse, variance),
            "explained_variance": _ratio(variance - errors.var(), variance),
        }

    return measure


def label_measure(labels: Flags, said_same: Flags, probabilities: Floats) -> Measure:
    """Return the metrics for labels, as a function of the rows to use."""
    levels = _levels(probabilities)

    def measure(rows: Indices) -> Metrics:
        gold = labels[rows]
        found, missed, false, rejected = confusion(gold, said_same[rows]).values()
        curve = _counts_above(gold, levels[rows])
        return {
            "accuracy": (found + rejected) / len(rows),
            "precision": _ratio(found, found + false),
            "recall": _ratio(found, found + missed),
            "f1": _ratio(2 * found, 2 * found + missed + false),
            "auc": _auc(*curve),
            "average_precision": _average_precision(*curve),
            "calibration_error": calibration_error(gold, probabilities[rows]),
        }

    return measure


def _floats(values: ArrayLike) -> Floats:
    return np.asarray(values, dtype=np.float64)


def _varies(values: Floats) -> bool:
    return len(values) > 1 and bool(values.min() < values.max())


def _ratio(top: float, bottom: float) -> float | None:
    return float(top / bottom) if bottom else None


def _levels(values: ArrayLike) -> Indices:
    """Replace each value by its place among the distinct values."""
    return np.unique(_floats(values), return_inverse=True)[1]


def _ranks(levels: Indices) -> Floats:
    counts = np.bincount(levels)
    return _floats((counts.cumsum() - (counts - 1) / 2)[levels])


def _counts_above(labels: Flags, levels: Indices) -> tuple[Floats, Floats]:
    true = np.append(0.0, np.bincount(levels, labels)[::-1].cumsum())
    return true, np.append(0.0, np.bincount(levels)[::-1].cumsum()) - true


def _auc(true: Floats, false: Floats) -> float | None:
    return _ratio((np.diff(false) * (true[1:] + true[:-1])).sum() / 2, true[-1] * false[-1])


def _average_precision(true: Floats, false: Floats) -> float | None:
    if not false[-1]:
        return None
    return _ratio((np.diff(true) * true[1:] / (true + false)[1:]).sum(), true[-1])
