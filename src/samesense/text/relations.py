"""Whether two unequal quantities could be one fact, cannot be, or are about different things."""

import re
from enum import IntEnum

from samesense.text.lexicon import words
from samesense.text.quantity import Parts, Quantity, Value

_LETTERS, _DIGITS = re.compile("[a-z]"), re.compile("[0-9]")
_MOST_ROUNDING = 0.25  # of the value: a year is not 200 days, rounded
_ROUGHLY = 0.1


class Relation(IntEnum):
    UNRELATED = 0
    CLASH = 1
    COMPATIBLE = 2


def relate(a: Quantity, b: Quantity) -> Relation:
    """Symmetric. Ambiguous quantities are compatible if any of their readings are."""
    relation = max(_relate(a, x, b, y) for x in a.values for y in b.values)
    return Relation.UNRELATED if relation is Relation.CLASH and (a.weak or b.weak) else relation


def _fits(fits: bool) -> Relation:
    return Relation.COMPATIBLE if fits else Relation.CLASH


def _relate(a: Quantity, x: Value, b: Quantity, y: Value) -> Relation:
    if x.unit != y.unit:
        return max(_across(a, x, b, y), _across(b, y, a, x))
    if isinstance(x.amount, str) and isinstance(y.amount, str):
        return _spellings(x.unit, x.amount, y.amount)
    if isinstance(x.amount, tuple) and isinstance(y.amount, tuple):
        return _fits(_parts_fit(x.amount, y.amount))
    if not (isinstance(x.amount, float) and isinstance(y.amount, float)):
        return Relation.UNRELATED
    if x.amount == y.amount:
        return Relation.COMPATIBLE
    if x.unit == "time":
        return _fits(a.qualifier != b.qualifier and bool(a.qualifier and b.qualifier))
    if a.year != b.year and min(x.amount, y.amount) < 100:
        return Relation.UNRELATED  # a year against a count
    return _fits(_admits(a, x, x.amount, b, y, y.amount) or _admits(b, y, y.amount, a, x, x.amount))


def _parts_fit(a: Parts, b: Parts) -> bool:
    return all(x is None or y is None or x == y for x, y in zip(a, b, strict=False))


def _admits(a: Quantity, x: Value, mine: float, b: Quantity, y: Value, theirs: float) -> bool:
    """Say whether `a` could be a looser way to put `b`."""
    gap, half_step = abs(mine - theirs), a.step * x.factor / 2 * (1 + 1e-9)
    if x.system != y.system and a.face is not None:
        if a.face % 10 == 0 and x.unit != "temperature":  # 160 km may be rounded to tens
            half_step = max(half_step, abs(mine) * 0.05)
        limit = half_step if x.unit == "temperature" else abs(mine) * _MOST_ROUNDING
        if gap <= min(half_step, limit):
            return True
    is_rounded = a.scaled or a.step < 1 or (x.unit == "count" and x.factor > 1)
    if is_rounded and b.step * y.factor < a.step * x.factor and gap <= min(half_step, mine * 0.05):
        return True
    if not a.qualifier:
        return False
    if a.qualifier in words("numbers", "about"):
        return gap <= abs(mine) * _ROUGHLY and not a.year
    if a.qualifier == "ratio":
        return 0 < theirs < 1
    if a.qualifier == "fall":
        return mine == -theirs
    for side, holds in (("above", theirs > mine), ("below", theirs < mine)):
        bounds = words("numbers", side)
        if a.qualifier in bounds:
            if b.qualifier in bounds:  # "more than 5" is "at least 6"
                return a.qualifier != b.qualifier and gap <= x.factor
            return holds
    return False


def _across(a: Quantity, x: Value, b: Quantity, y: Value) -> Relation:
    """Relate values of different sorts, looking from `a`."""
    same_face = a.face is not None and a.face == b.face
    if y.unit == "date" and isinstance(y.amount, tuple):
        year, _, day = y.amount
        if a.year and year:
            return _fits(x.amount == year or bool(a.qualifier))
        if x.unit in ("count", "ordinal") and x.amount == day:
            return Relation.COMPATIBLE
    elif x.unit == "count" and x.factor == 1:
        if same_face or (y.unit == "percent" and abs((a.face or 0) * 100 - (b.face or 0)) < 1):
            return Relation.COMPATIBLE
    elif same_face and {a.kind, b.kind} <= {"measure", "money"}:
        if x.unit.isupper() != y.unit.isupper():
            return Relation.UNRELATED
        if {x.unit, y.unit} == {"degrees", "temperature"}:
            return Relation.COMPATIBLE
        # "$" is read as US dollars, but may be anyone's.
        return _fits("USD" in (x.unit, y.unit) and x.system == y.system and x.factor == y.factor)
    return Relation.UNRELATED


def _spellings(sort: str, a: str, b: str) -> Relation:
    if sort == "phone":  # with and without the country's code
        return _fits(a.endswith(b.lstrip("0")) or b.endswith(a.lstrip("0")))
    if sort == "url":
        short, long = sorted((url.split("://", 1)[-1] for url in (a, b)), key=len)
        return _fits(short == long or ("/" not in short and long.startswith(f"{short}/")))
    if sort != "code":
        return Relation.CLASH
    if a.replace("-", "") == b.replace("-", ""):
        return Relation.COMPATIBLE
    # Codes of one series share their letters, their digits or their pattern.
    is_series = (
        _DIGITS.sub("", a) == _DIGITS.sub("", b)
        or (_LETTERS.sub("", a) == _LETTERS.sub("", b) and a not in b and b not in a)
        or (len(a) == len(b) and (_shape(a) == _shape(b) or len(a) >= 6))
    )
    return Relation.CLASH if is_series else Relation.UNRELATED


def _shape(code: str) -> str:
    return _DIGITS.sub("0", _LETTERS.sub("a", code))
