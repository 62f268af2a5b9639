"""A similarity evaluator for GPTCache: `cache.init(similarity_evaluation=SameSense())`."""

from collections.abc import Mapping
from typing import Any

import samesense
from samesense.limits import check_pairs
from samesense.scorer import Scorer

__all__ = ["SameSense"]


class SameSense:
    """Scores `probability` where the verdict is surely `same`, and 0 otherwise."""

    def __init__(self, scorer: Scorer | None = None) -> None:
        self._compare = (scorer or samesense).compare

    def evaluation(
        self, src_dict: Mapping[str, Any], cache_dict: Mapping[str, Any], **kwargs: Any
    ) -> float:
        questions = (each["question"] for each in (src_dict, cache_dict))
        asked, cached = (getattr(each, "content", each) for each in questions)
        if asked == cached:
            return 1.0
        try:
            check_pairs([(asked, cached)])
        except samesense.SamesenseError:  # blank, too long or not text: a miss, not an outage
            return 0.0
        result = self._compare(asked, cached, explain=False)
        return float(result.probability) if result.verdict == "same" and not result.unsure else 0.0

    def range(self) -> tuple[float, float]:
        return 0.0, 1.0
