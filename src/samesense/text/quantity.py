"""A value found in a text, in a form that can be compared."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Kind = Literal["number", "measure", "money", "date", "time", "version", "identifier"]
Parts = tuple[int | None, ...]


class Value(NamedTuple):
    """One way to read a quantity.

    `unit` is a dimension ("mass"), a currency ("USD") or a sort ("count", "date", "email").
    `amount` is a number in that dimension's base unit, the parts of a date or version, or a code.
    """

    unit: str
    amount: float | Parts | str
    factor: float = 1.0  # base units in one of the unit as written
    system: str = ""  # conversions are exact inside a system, and rounded between two


@dataclass(frozen=True, slots=True)
class Quantity:
    """A span and its values: several where it is ambiguous, as "5 pounds" and 03/04/2027 are."""

    kind: Kind
    start: int
    end: int
    values: tuple[Value, ...]
    face: float | None = None  # the number as written, before any unit
    step: float = 0.0  # what its last written digit is worth
    scaled: bool = False  # "1.5 million", which may be rounded
    year: bool = False  # four bare digits that could name one
    qualifier: str = ""  # "about", "at least", a time zone: outside the span
    weak: bool = False  # perhaps no quantity at all, so it never clashes
