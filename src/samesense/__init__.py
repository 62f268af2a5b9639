"""Do these two texts say the same thing, and why?"""

import os
import threading
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from samesense.duplicates.result import Group
from samesense.errors import SamesenseError
from samesense.grading.key import Key
from samesense.grading.result import Grade
from samesense.results import Comparison, Evidence, FiredRule, Match, Method
from samesense.scorer import Scorer, check_pairs, load
from samesense.version import __version__

if TYPE_CHECKING:
    from samesense.evaluation import Evaluation
    from samesense.evaluation.gold import Positive
    from samesense.training.custom import Training

__all__ = [
    "Comparison",
    "Evidence",
    "FiredRule",
    "Grade",
    "Group",
    "Key",
    "Match",
    "Method",
    "SamesenseError",
    "Scorer",
    "__version__",
    "compare",
    "compare_many",
    "dedupe",
    "evaluate",
    "grade",
    "load",
    "rank",
    "train",
]


class _DefaultMethod:
    """Loads `sense` on first use: after the input is checked, and once however many threads ask."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._scorer: Scorer | None = None

    def _loaded(self) -> Scorer:
        with self._lock:
            self._scorer = self._scorer or load()
            return self._scorer

    @property
    def loaded_method(self) -> Method:
        return self._loaded()._method

    @property
    def signature(self) -> str:
        return self._loaded().signature

    def compare(
        self, pairs: Sequence[tuple[str, str]], *, explain: bool = False
    ) -> list[Comparison]:
        return self._loaded().compare_many(pairs, explain=explain)


_default = Scorer(_DefaultMethod())
compare = _default.compare
compare_many = _default.compare_many
rank = _default.rank
dedupe = _default.dedupe
grade = _default.grade


def evaluate(
    scorer: Scorer,
    pairs: Iterable[Sequence[str]],
    gold: Iterable[object],
    *,
    positive: "Positive" = None,
    scale: Sequence[float] | None = None,
    seed: int = 0,
) -> "Evaluation":
    """Measure a scorer against grades or labels. `positive` names the labels that mean same."""
    from samesense import evaluation

    return evaluation.evaluate(
        scorer, check_pairs(pairs), list(gold), positive=positive, scale=scale, seed=seed
    )


def train(
    pairs: Iterable[Sequence[str]],
    gold: Iterable[object],
    out: str | os.PathLike[str],
    *,
    positive: "Positive" = None,
    scale: Sequence[float] | None = None,
    min_precision: float | None = None,
    adapter: bool = False,
    rules: str | os.PathLike[str] | None = None,
    seed: int = 0,
    precision: str | None = None,
    threads: int | None = None,
    device: str = "cpu",
) -> "Training":
    """Fit the default model to your labels, and write a folder that `load` opens.

    It refits the calibration and the threshold. With `adapter` it tunes the model too.
    """
    from samesense.training.custom import train_on

    return train_on(
        check_pairs(pairs),
        list(gold),
        out,
        positive=positive,
        scale=scale,
        min_precision=min_precision,
        adapter=adapter,
        rules=rules,
        seed=seed,
        precision=precision,
        threads=threads,
        device=device,
    )
