"""Checks on the options that several methods take."""

from collections.abc import Collection
from numbers import Real

from samesense.errors import SamesenseError


def check_choice(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise SamesenseError(
            f"There is no {name} {value!r}. Use one of: {', '.join(choices)}.", code="bad-option"
        )
    return value


def check_share(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise SamesenseError(f"{name} is {value!r}. Give a number from 0 to 1.", "bad-option")
    return float(value)


def check_threshold(threshold: object) -> float:
    return check_share("The threshold, a probability,", threshold)
