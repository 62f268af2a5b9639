"""Units of measure and currencies, looked up after or before a number."""

import re
from functools import cache
from typing import NamedTuple

from samesense.text.lexicon import sections, words
from samesense.text.quantity import Value
from samesense.text.source import Source

_PIECE = re.compile(r"[ \u202f-]?([a-zµΩ]{1,20}[²³]?|[^\w\s])(?:(?<=m)[23](?![0-9a-z]))?")
_MOST_PIECES = 4
_ZERO = {"fahrenheit": 32.0, "kelvin": 273.15}  # each scale's reading at 0 °C


class Unit(NamedTuple):
    dimension: str
    system: str
    factor: float

    def of(self, number: float) -> Value:
        """Convert to the base unit, rounding away the error of floating point."""
        amount = (number - _ZERO.get(self.system, 0.0)) * self.factor
        digits = 12 if self.system and not self.dimension.isupper() else 15
        return Value(self.dimension, float(f"{amount:.{digits}g}"), self.factor, self.system)


def unit_after(source: Source, at: int) -> tuple[tuple[Unit, ...], int] | None:
    """Return the meanings of the longest unit name at `at`, and its end."""
    names, stems = _names()
    best = None
    start = end = at
    for _ in range(_MOST_PIECES):
        if not (piece := _PIECE.match(source.lower, end)):
            break
        start, end = (piece.start(1) if end == at else start), piece.end()
        written = source.plain[start:end].replace("-", " ")
        name = source.lower[start:end].replace("-", " ")
        units = names.get(written) or names.get(name)
        if units and (source.ends_word(end) or written in ("h", "%")):
            best = units, end
            if start == at and len(name) == 1 and name != written:
                # "5G" and "12C" are more often names than measures.
                best = best if written in words("numbers", "attached capitals") else None
        if name not in stems:
            break
    return best


def currency(name: str) -> tuple[Unit, ...]:
    """Return the meanings of a lower-case currency sign or code."""
    return _names()[0][name]


@cache
def _names() -> tuple[dict[str, tuple[Unit, ...]], set[str]]:
    """Return the units by name, and every beginning of a name that has several pieces."""
    names: dict[str, tuple[Unit, ...]] = {}
    for dimension, lines in sections("units").items():
        for system, size, *spellings in lines:
            top, _, bottom = size.partition("/")
            unit = Unit(dimension, system.strip("-"), float(top) / float(bottom or 1))
            for spelling in spellings:
                for name in {spelling.replace("(s)", ""), spelling.replace("(s)", "s")}:
                    names[name] = (*names.get(name, ()), unit)
    stems = {
        name.lower()[: piece.end()] for name in names for piece in _PIECE.finditer(name.lower())
    }
    return names, stems
