"""A metric for DeepEval: `assert_test(test_case, [check_metric("says")])`."""

import asyncio
from typing import TYPE_CHECKING, Any

import samesense
from samesense.limits import is_missing
from samesense.methods.base import check_choice, check_share
from samesense.scorer import Scorer
from samesense.wording import escape_controls

if TYPE_CHECKING:
    from deepeval.metrics import BaseMetric
    from deepeval.test_case import LLMTestCase

__all__ = ["check_metric"]


def check_metric(
    mode: str = "says", *, threshold: float = 1.0, scorer: Scorer | None = None
) -> "BaseMetric":
    """Return a metric that scores the share of supported claims, and passes at `threshold`.

    In the mode "says", `actual_output` must state `expected_output`, as an answer to `input`.
    In "supported", `retrieval_context`, or else `context`, must state `actual_output`.
    """
    from deepeval.metrics import BaseMetric

    class CheckMetric(_Checking, BaseMetric):  # type: ignore[misc]
        """DeepEval accepts only subclasses of its own."""

    return CheckMetric(mode, threshold, scorer)


class _Checking:
    def __init__(self, mode: str, threshold: float, scorer: Scorer | None) -> None:
        # DeepEval copies a metric for each test case, from the attributes named as its arguments.
        self.mode = check_choice("mode", mode, ("says", "supported"))
        self.threshold = check_share("The threshold, a share of the claims,", threshold)
        self.scorer = scorer
        self.include_reason = True

    @property
    def __name__(self) -> str:
        return f"samesense {self.mode}"

    def measure(self, test_case: "LLMTestCase", *args: Any, **kwargs: Any) -> float:
        from rich.markup import escape  # DeepEval prints the reason as markup

        text, claims = self._text_and_claims(test_case)
        if is_missing(test_case.actual_output):
            self.score, self.reason = 0.0, "The output is blank."
        else:
            result = (self.scorer or samesense).check(text, claims, test_case.input)
            verdicts = [claim.verdict for claim in result.claims]
            self.score = verdicts.count("supported") / len(verdicts)
            doubt = " (unsure)" if result.unsure else ""
            self.reason = escape(escape_controls(f"{result.verdict}{doubt}: {result.reason}"))
            self.evaluation_model = result.signature
        self.success = self.score >= self.threshold
        return self.score

    async def a_measure(self, test_case: "LLMTestCase", *args: Any, **kwargs: Any) -> float:
        return await asyncio.to_thread(self.measure, test_case)

    def _text_and_claims(self, case: "LLMTestCase") -> tuple[str | list[str], str]:
        from deepeval.errors import MissingTestCaseParamsError

        sources = case.context if case.retrieval_context is None else case.retrieval_context
        if self.mode == "says" and not is_missing(case.expected_output):
            return case.actual_output, case.expected_output
        if self.mode == "supported" and sources is not None:
            return [getattr(x, "context", x) for x in sources], case.actual_output
        needed = "expected_output" if self.mode == "says" else "retrieval_context or context"
        raise MissingTestCaseParamsError(f"{self.__name__} needs the test case's {needed}.")
