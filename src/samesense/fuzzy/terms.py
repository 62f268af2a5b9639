"""Fuzzy terms, such as "high", and the variables that own them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Term:
    """A trapezoid: 0 outside its first and last corner, 1 between the middle two."""

    name: str
    corners: tuple[float, float, float, float]

    def membership(self, x: Floats) -> Floats:
        """Return how far each value is this term, from 0 to 1."""
        a, b, c, d = self.corners
        rising = (x - a) / (b - a) if b > a else x >= a
        falling = (d - x) / (d - c) if d > c else x <= d
        return _unit(np.minimum(rising, falling, dtype=np.float64))

    def complement(self, x: Floats) -> Floats:
        """Return 1 - membership, without rounding to 0 just outside the plateau."""
        a, b, c, d = self.corners
        before = (b - x) / (b - a) if b > a else x < a
        after = (x - c) / (d - c) if d > c else x > d
        return _unit(np.maximum(before, after, dtype=np.float64))


def _unit(values: Floats) -> Floats:
    clipped: Floats = np.minimum(np.maximum(values, 0.0), 1.0)  # np.clip is slower on one row
    return clipped


@dataclass(frozen=True, slots=True)
class Variable:
    """An input or the output."""

    name: str
    shapes: tuple[Term, ...]

    @property
    def terms(self) -> dict[str, Term]:
        """The terms by name, in the file's order."""
        return {term.name: term for term in self.shapes}

    @property
    def span(self) -> tuple[float, float]:
        """The lowest and highest value that any term reaches."""
        return min(t.corners[0] for t in self.shapes), max(t.corners[3] for t in self.shapes)
