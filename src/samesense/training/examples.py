"""A training pair, with whatever is known about it."""

from dataclasses import dataclass, replace

from samesense.results import Verdict

Range = tuple[float, float]

SIMILARITY_OF: dict[Verdict, Range] = {
    "same": (0.88, 1.0),
    "different": (0.0, 0.62),
    "contradiction": (0.1, 0.4),
}


@dataclass(frozen=True, slots=True)
class Example:
    """None means unknown: that head learns nothing from this pair."""

    a: str
    b: str
    same: float | None = None
    conflict: float | None = None
    similarity: Range | None = None  # any value inside the range is right
    inference: tuple[str, ...] = ()  # any of these labels is right
    grade: tuple[str, ...] = ()

    @property
    def is_directional(self) -> bool:
        return bool(self.inference or self.grade)

    def swapped(self) -> "Example":
        return replace(self, a=self.b, b=self.a)


def labelled(a: str, b: str, verdict: Verdict) -> Example:
    """Return the targets that a verdict implies."""
    return Example(
        a,
        b,
        same=float(verdict == "same"),
        conflict=float(verdict == "contradiction"),
        similarity=SIMILARITY_OF[verdict],
    )
