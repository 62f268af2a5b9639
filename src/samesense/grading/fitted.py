"""The few constants that `benchmarks/grading.py --fit` fits, kept in fitted.json."""

import json
import zlib
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

PATH = Path(__file__).with_name("fitted.json")


@dataclass(frozen=True)
class Fitted:
    """The first three weigh a reader's features into log-odds."""

    correct: dict[str, float]  # against an answer that is neither correct nor contradictory
    contradictory: dict[str, float]  # likewise
    worth: dict[str, float]  # the credit that such an answer earns
    risk_cut: float  # the risk at which an answer goes to review
    leniency: float  # how far a teacher's marks may lie from ours, over a whole question
    locality: float  # and among like answers
    reach: float  # the distance between embeddings over which a mark carries

    def to_json(self) -> str:
        return json.dumps({"format": 1, **asdict(self)}, indent=2) + "\n"

    @property
    def digest(self) -> str:
        return f"{zlib.crc32(self.to_json().encode()):08x}"


@cache
def shipped() -> Fitted:
    fields = json.loads(PATH.read_bytes())
    return Fitted(**{name: value for name, value in fields.items() if name != "format"})
