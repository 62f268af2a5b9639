"""Checks on the options that several methods take."""

from numbers import Real

from samesense.errors import SamesenseError


def check_threshold(threshold: object) -> float:
    if not isinstance(threshold, Real) or not 0 <= float(threshold) <= 1:
        raise SamesenseError(
            f"The threshold {threshold!r} is not a probability. Give a number from 0 to 1.",
            code="bad-option",
        )
    return float(threshold)
