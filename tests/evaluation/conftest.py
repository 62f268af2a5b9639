import numpy as np
import pytest

from samesense.results import Comparison


class Told:
    """A scorer whose pairs carry their own score: the second text is a number."""

    signature = "told:1"

    def __init__(self, threshold=0.5):
        self.threshold = threshold

    def compare_many(self, pairs):
        return [
            Comparison(
                similarity=float(b),
                probability=float(b) ** 2,
                verdict="same" if float(b) >= self.threshold else "different",
                reason=f"Because {a}",
            )
            for a, b in pairs
        ]


@pytest.fixture(scope="session")
def told():
    return Told


@pytest.fixture(scope="session")
def noisy():
    """Pairs for `Told`, their scores, and grades from 0 to 5 that the scores roughly follow."""
    generator = np.random.default_rng(0)
    grades = generator.integers(0, 26, 300) / 5
    scores = (grades / 5 + generator.normal(0.05, 0.2, 300)).clip(0, 1).round(2)
    return [(f"text {i}", str(score)) for i, score in enumerate(scores)], scores, grades
