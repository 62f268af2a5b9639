"""What the parsers of values read, and what they return."""

import re
import string
import unicodedata
from dataclasses import dataclass
from typing import Literal, NamedTuple

Kind = Literal["number", "measure", "money", "date", "time", "version", "identifier", "formula"]
Bound = Literal["about", "above", "below"]
Parts = tuple[int | None, ...]

_PLAIN = str.maketrans(
    dict.fromkeys("−‐‑‒–﹣", "-")
    | dict.fromkeys("\u00a0\t\n\r", " ")
    | {"\u2009": "\u202f", "’": "'", "μ": "µ", "º": "°", "⁄": "/"}
    | {"\u2126": "Ω", "٫": ".", "٬": ",", "٪": "%", "”": '"', "“": '"', "‘": "'"}
    | {chr(0xFEE0 + code): chr(code) for code in range(0x21, 0x7F)}  # full-width forms
)
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_NEXT_WORD = re.compile(r"(?: {1,3}|-)([a-z]{1,20})(?!\w)")
_WORD = re.compile(r"[a-z]{1,20}(?![\w'])")
_FLAT_POWER = re.compile(r"([0-9] ?[A-Za-zµ]{1,3}/[cdkm]?[ms])([23])(?!\w)")  # as in 9.8 m/s2
_LOOK_BACK = 40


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
    bound: Bound | None = None  # what a qualifier such as "at least" means, in any language
    unlikely: tuple[Value, ...] = ()  # 1500 for "1.500": too unlikely to match, so only a doubt


class Source:
    """`plain` has ordinary digits, dashes and spaces; `lower` has no ASCII capitals either."""

    def __init__(self, text: str) -> None:
        self.plain = text.translate(_PLAIN)
        if not self.plain.isascii():
            self.plain = _OTHER_DIGIT.sub(lambda x: str(unicodedata.digit(x[0])), self.plain)
        if "/" in self.plain:
            self.plain = _FLAT_POWER.sub(lambda x: x[1] + "²³"[int(x[2]) - 2], self.plain)
        self.lower = self.plain.translate(_LOWER)  # str.lower can change the length

    def word_at(self, at: int) -> tuple[str, int]:
        """Return the word that starts at `at`, and its end; or "" and `at`."""
        found = _WORD.match(self.lower, at)
        return (found[0], found.end()) if found else ("", at)

    def word_after(self, at: int) -> tuple[str, int]:
        """Return the word after a space or hyphen at `at`, and its end; or "" and `at`."""
        found = _NEXT_WORD.match(self.lower, at)
        return (found[1], found.end()) if found else ("", at)

    def words_before(self, at: int) -> list[str]:
        """Return the three space-separated pieces before `at`, the nearest last."""
        return ["", "", "", *self.lower[max(0, at - _LOOK_BACK) : at].split()][-3:]

    def ends_word(self, at: int) -> bool:
        return not self.lower[at : at + 1].isalnum()
