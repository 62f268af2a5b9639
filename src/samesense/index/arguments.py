"""Checks on what a caller gives to an index: ids, values, times to live and sizes."""

import json
import math
import uuid
from collections.abc import Iterable
from datetime import timedelta
from numbers import Integral, Real
from typing import Any

from samesense.errors import SamesenseError
from samesense.limits import is_missing, items_of

LONGEST_ID = 500  # characters; PostgreSQL indexes no more than some 2,700 bytes
LONGEST_VALUE = 10_000_000  # characters of JSON


def check_id(given: object) -> str | int:
    if isinstance(given, Integral) and not isinstance(given, bool) and abs(int(given)) < 2**256:
        return int(given)
    name = str(given) if isinstance(given, uuid.UUID) else given
    is_fit = isinstance(name, str) and 0 < len(name) <= LONGEST_ID
    if not is_fit or any(c == "\0" or "\ud800" <= c <= "\udfff" for c in str(name)):
        raise SamesenseError(
            f"{name!r:.60} cannot be an id. Give a whole number, or a text of 1 to {LONGEST_ID} "
            "characters with no NUL.",
            code="bad-id",
        )
    return str(name)


def one_each(name: str, given: object, count: int) -> list[Any]:
    items = list(items_of(given, name))
    if len(items) != count:
        raise SamesenseError(
            f"{name} has {len(items):,} items for {count:,} texts. Give one for each.",
            code="bad-lengths",
        )
    return items


def spread(name: str, given: object, count: int) -> list[Any]:
    """A tuple is one key of several parts, and any other collection has one for each text."""
    is_many = isinstance(given, Iterable) and not isinstance(given, str | bytes | tuple | dict)
    return one_each(name, given, count) if is_many else [given] * count


def check_ttl(ttl: object) -> float | None:
    if ttl is None:
        return None
    seconds = ttl.total_seconds() if isinstance(ttl, timedelta) else ttl
    if isinstance(seconds, bool) or not isinstance(seconds, Real) or not float(seconds) > 0:
        raise SamesenseError(f"ttl is {ttl!r:.60}. Give a number of seconds above 0.", "bad-option")
    return min(float(seconds), 1e15)


def check_whole(name: str, given: object, least: int, most: float) -> int:
    if (
        isinstance(given, bool)
        or not isinstance(given, Integral)
        or not least <= int(given) <= most
    ):
        span = f"{least} or more" if most == math.inf else f"from {least} to {most:,}"
        raise SamesenseError(f"{name} is {given!r}. Give a whole number, {span}.", "bad-option")
    return int(given)


def check_value(value: object) -> Any:
    """Return the value as it will come back."""
    if value is None or (isinstance(value, float) and is_missing(value)):
        return None
    try:
        written = json.dumps(value, allow_nan=False, default=lambda number: number.tolist())
        if len(written) <= LONGEST_VALUE:
            return json.loads(written)
    except (TypeError, ValueError, AttributeError, RecursionError):
        pass
    raise SamesenseError(
        f"A value of the type {type(value).__name__} cannot be stored. Give what JSON can hold in "
        f"{LONGEST_VALUE:,} characters: texts, finite numbers, lists and dicts.",
        code="bad-value",
    )
