"""What evaluating returns."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from samesense.evaluation.metrics import Flags, Floats
from samesense.results import Verdict

METRIC_TITLES = {
    "pearson": "Pearson",
    "spearman": "Spearman",
    "mse": "MSE",
    "rmse": "RMSE",
    "mae": "MAE",
    "median_error": "Median error",
    "max_error": "Maximum error",
    "r2": "R²",
    "explained_variance": "Explained variance",
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "auc": "AUC",
    "average_precision": "Average precision",
    "calibration_error": "Calibration error",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Mistake:
    """A pair that the scorer got wrong.

    `gold` is as the caller wrote it and `expected` is the same from 0 to 1. `score` is the
    similarity for graded gold, and the probability for labels.
    """

    index: int
    a: str
    b: str
    gold: str
    expected: float
    score: float
    verdict: Verdict
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Evaluation:
    """How well a scorer did. An undefined metric is None, and `notes` says why."""

    kind: Literal["grades", "labels"]
    count: int
    metrics: Mapping[str, float | None]
    intervals: Mapping[str, tuple[float, float] | None]  # 95%
    confusion: Mapping[str, int] | None  # labels only
    scale: tuple[float, float] | None  # grades only
    mistakes: tuple[Mistake, ...]  # the worst, worst first
    notes: tuple[str, ...]
    signature: str
    # Read-only, a value a pair, for plots and paired tests. See Mistake for the first two.
    expected: Floats = field(repr=False, compare=False)
    scores: Floats = field(repr=False, compare=False)
    said_same: Flags = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """Return all but the arrays, as plain values that `json.dumps` accepts."""
        return {
            "kind": self.kind,
            "count": self.count,
            "metrics": dict(self.metrics),
            "intervals": {name: ends and list(ends) for name, ends in self.intervals.items()},
            "confusion": self.confusion and dict(self.confusion),
            "scale": self.scale and list(self.scale),
            "mistakes": [asdict(mistake) for mistake in self.mistakes],
            "notes": list(self.notes),
            "signature": self.signature,
        }

    def formatted(self, metric: str) -> tuple[str, str]:
        """Return a metric and its interval as they are shown to people."""
        value, ends = self.metrics[metric], self.intervals[metric]
        interval = f"[{ends[0]:.3f}, {ends[1]:.3f}]" if ends else ""
        return "undefined" if value is None else f"{value:.3f}", interval
