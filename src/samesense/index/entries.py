"""What an index stores, and the scopes that keep its entries apart."""

import hashlib
import json
import re
import uuid
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

from samesense.errors import SamesenseError
from samesense.limits import is_missing

_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,99}")


class Entry(NamedTuple):
    id: str | int  # 7 and "7" are one id, which comes back as it was given
    scope: str  # the digest of `within`
    text: str
    value: Any = None
    fields: Sequence[str] = ()  # the columns of a table's row, if it had several
    embedded: str | None = None  # what the encoder was given, if not `text`


class NewEntry(NamedTuple):
    entry: Entry
    labels: Sequence[str]  # what finds it besides its vector and its text
    ttl: float | None = None


class Duplicate(NamedTuple):
    """What `dedupe` said of a row, so that it says the same when it meets the row again."""

    id: str | int
    digest: str  # of all that the verdict rests on: both rows, and how they were judged
    representative: str | int
    comparison: dict[str, Any]


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def scope_of(key: object) -> str:
    """Only this digest of a key is stored, so a key may be a whole system prompt."""
    return digest(_spelt(key))


def _spelt(key: object) -> object:
    if isinstance(key, str):  # a table's cell is text, and must find what was stored under 7
        return int(key) if _WHOLE_NUMBER.fullmatch(key) else key
    if isinstance(key, tuple | list):
        return [*map(_spelt, key)]
    if isinstance(key, dict):
        return {"dict": sorted(json.dumps(_spelt(item)) for item in key.items())}
    if is_missing(key):
        return None
    if isinstance(key, Real):
        return int(key) if isinstance(key, Integral) or float(key).is_integer() else float(key)  # type: ignore[call-overload]
    if isinstance(key, uuid.UUID):
        return str(key)
    raise SamesenseError(
        f"within cannot be a {type(key).__name__}. Give a text, a number, or a tuple of those.",
        code="bad-option",
    )


def copy_label(text: str) -> str:
    return f"text {text}"


def by_scope(scopes: Iterable[str]) -> dict[str, list[int]]:
    places: dict[str, list[int]] = {}
    for at, scope in enumerate(scopes):
        places.setdefault(scope, []).append(at)
    return places
