"""Assert on meaning, in pytest or unittest."""

from collections.abc import Sequence

import samesense
from samesense.checking.report import claim_lines, failures_first
from samesense.checking.result import Check
from samesense.errors import SamesenseError
from samesense.limits import check_text
from samesense.results import Comparison
from samesense.scorer import Scorer, method_of
from samesense.wording import counted, escape_controls

__all__ = ["assert_same", "assert_says", "assert_supported"]

_SHOWN_SPANS = 6
_SHOWN_CHARACTERS = 300
_SHOWN_CLAIMS = 10
_SAYS_MORE = """
The actual text does state the expected one. To let it say more, use assert_says(actual, expected).
To hold it to what a source says, use assert_supported(actual, source)."""


def assert_same(actual: str, expected: str, *, scorer: Scorer | None = None) -> Comparison:
    """Fail, naming the deciding words, unless the verdict is `same`. Return the comparison."""
    __tracebackhide__ = True  # pytest then points at the caller's line
    check_text(expected, "The expected text")
    try:
        check_text(actual, "The actual text")
    except SamesenseError as error:  # the code under test is at fault, not the test
        raise AssertionError(str(error)) from None
    result = (scorer or samesense).compare(actual, expected)
    if result.verdict != "same":
        hint = _SAYS_MORE if _states(actual, expected, scorer or samesense._default) else ""
        raise AssertionError(escape_controls(_failure(result, actual, expected) + hint))
    return result


def assert_says(
    reply: str | None,
    expected: str | Sequence[str],
    *,
    question: str | None = None,
    scorer: Scorer | None = None,
) -> Check:
    """Fail unless the reply states all of `expected`, whatever else it says. Return the check.

    `expected` is a text or a list of claims. A claim of a few words answers `question`.
    """
    __tracebackhide__ = True
    from samesense.checking.claims import request_of

    request_of("", expected, question)
    try:
        request_of(reply, expected)
    except SamesenseError as error:  # the code under test is at fault, not the test
        raise AssertionError(f"The reply cannot be checked. {error}") from None
    return _passed((scorer or samesense).check(reply, expected, question), "reply")


def assert_supported(
    summary: str,
    source: str | Sequence[str],
    *,
    question: str | None = None,
    scorer: Scorer | None = None,
) -> Check:
    """Fail unless the source states every claim of the summary. Return the check.

    `source` may be a list of passages, which are joined by blank lines.
    """
    __tracebackhide__ = True
    from samesense.checking.claims import request_of

    try:
        request_of("", check_text(summary, "It") if isinstance(summary, str) else summary)
    except SamesenseError as error:
        raise AssertionError(f"The summary cannot be checked. {error}") from None
    return _passed((scorer or samesense).check(source, summary, question), "source")


def _passed(result: Check, called: str) -> Check:
    __tracebackhide__ = True
    failing = [claim for claim in failures_first(result) if claim.verdict != "supported"]
    if not failing:
        return result
    total = len(result.claims)
    which = f"{len(failing)} of {counted(total, 'claim')}" if total > 1 else "the claim"
    lines = [f"The {called} does not support {which}."]
    lines += (line for claim in failing[:_SHOWN_CLAIMS] for line in claim_lines(claim, called))
    if len(failing) > _SHOWN_CLAIMS:
        lines.append(f"  and {len(failing) - _SHOWN_CLAIMS} more.")
    raise AssertionError(escape_controls("\n".join(lines)))


def _states(actual: str, expected: str, scorer: object) -> bool:
    """Ask the model that compared them, since `check` may have another to download."""
    if not isinstance(scorer, Scorer):
        return False
    try:
        return Scorer(method_of(scorer)).check(actual, expected).verdict == "supported"
    except SamesenseError:  # the method cannot check, or there are too many claims
        return False


def _failure(result: Comparison, actual: str, expected: str) -> str:
    doubt = ", unsure" if result.unsure else ""
    lines = [
        f"Expected the same meaning, but the verdict is {result.verdict} "
        f"(probability {result.probability:.2f}{doubt}). {result.reason}",
        f"  actual:   {_short(actual)}",
        f"  expected: {_short(expected)}",
    ]
    if result.evidence:
        lines.append("  deciding words:")
    for span in result.evidence[:_SHOWN_SPANS]:
        where = f"{'actual' if span.side == 'a' else 'expected'}[{span.start}:{span.end}]"
        lines.append(f"    {_short(span.text)} at {where} ({span.kind})")
    return "\n".join(lines)


def _short(text: str) -> str:
    return repr(text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "…")
