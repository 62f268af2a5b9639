"""One fitted function from an answer's features to its verdict, its credit and its doubt."""

import json
import math
import zlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from samesense.errors import SamesenseError
from samesense.grading.key import Strictness
from samesense.grading.result import GradeVerdict
from samesense.methods.base import BaseMethod

Features = dict[str, float]  # one that is absent is 0

REVIEW_FROM = 0.5  # the doubt
WORTH_A_LOOK = 0.6  # the doubt of a mark that a person should see, whatever its risk
LEAST_CREDIT = 0.2  # less is none
MOST_PARTIAL = 0.8
LENIENCY: dict[Strictness | None, float] = {"strict": -1.5, "lenient": 1.5}  # in logits
_DEFAULTS = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Weights:
    """Each `Features` weighs an answer's features into a logit."""

    correct: Features  # against falling short: being neither correct nor contradictory
    contradictory: Features  # likewise
    irrelevant: Features  # of an answer that falls short
    worth: Features  # the credit that such an answer earns
    risk: Features  # of a wrong mark, less the logit of the risk from which it goes to review
    leniency: float  # how far a teacher's marks may lie from ours, over a whole question
    locality: float  # and among like answers
    reach: float  # the distance between embeddings over which a mark carries
    point: Features = field(default_factory=dict)  # as `correct`, for one of several points

    def of_a_point(self) -> "Weights":
        """A point is made by its gist, which would be only part of a whole answer."""
        return replace(self, correct=self.point or self.correct)

    @property
    def digest(self) -> str:
        return f"{zlib.crc32(json.dumps(asdict(self)).encode()):08x}"


def weights_for(method: BaseMethod) -> Weights:
    """Format 1 folders, and methods without heads, have theirs in weights.json."""
    kind = "format 1" if method.pair_model else "comparisons"
    found: Mapping[str, Any] = method.marking or json.loads(_DEFAULTS.read_bytes())[kind]
    try:
        return Weights(**found)
    except TypeError as error:
        raise SamesenseError(
            f"The model folder's marking is damaged ({error}). Restore it, or train it again.",
            code="damaged-model",
        ) from error


class Decision(NamedTuple):
    verdict: GradeVerdict
    credit: float
    doubt: float
    correct: float = 0.0  # a probability
    contradictory: float = 0.0

    def doubted(self, doubt: float = WORTH_A_LOOK) -> "Decision":
        return self._replace(doubt=max(self.doubt, doubt))


def decide(features: Features, weights: Weights, strictness: Strictness | None = None) -> Decision:
    lenient = LENIENCY.get(strictness, 0.0)
    right, against = (_weigh(each, features) for each in (weights.correct, weights.contradictory))
    # Leniency turns an answer that falls short into a pass, and never a contradiction.
    contradictory = _sigmoid(against - math.log1p(math.exp(right)))
    correct = (1 - contradictory) * _sigmoid(right + lenient)
    short = 1 - correct - contradictory
    worth = _sigmoid(_weigh(weights.worth, features) + lenient / 2)
    credit = correct + short * worth - contradictory / 2  # a likely error is worse than a gap
    verdict: GradeVerdict
    if correct >= 0.5:
        verdict, credit = "correct", 1.0
    elif contradictory > max(_sigmoid(-right) * (1 - contradictory), correct):
        verdict, credit = "contradictory", 0.0
    elif _weigh(weights.irrelevant, features) > 0:
        verdict, credit = "irrelevant", 0.0
    elif credit >= LEAST_CREDIT:
        verdict, credit = "partial", min(round(credit, 1), MOST_PARTIAL)
    else:
        verdict, credit = "incorrect", 0.0
    decision = Decision(verdict, credit, 0.0, correct, contradictory)
    risk = _weigh(weights.risk, risk_features(features, decision))
    decision = decision._replace(doubt=min(_sigmoid(risk), 0.99))
    # The risk was fitted at the usual strictness, and another setting is no reason to trust a mark.
    return decision.doubted(decide(features, weights).doubt) if lenient else decision


def risk_features(features: Features, decision: Decision) -> Features:
    """An answer's own features weigh one way in a pass, and another in a fail."""
    passes = decision.verdict == "correct"
    likely = {"correct": decision.correct, "contradictory": decision.contradictory}
    right = likely.get(decision.verdict, 1 - sum(likely.values()))
    return {
        "bias": 1.0,
        "other verdict": _logit(1 - right),
        "other side": _logit(1 - decision.correct if passes else decision.correct),
        decision.verdict: 1.0,
        **{f"{'pass' if passes else 'fail'}: {name}": value for name, value in features.items()},
    }


def _weigh(weights: Features, features: Features) -> float:
    total = sum(weight * features.get(name, 0.0) for name, weight in weights.items())
    return max(-30.0, min(30.0, total))


def _sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))


def _logit(probability: float) -> float:
    return math.log(max(probability, 1e-4) / max(1 - probability, 1e-4))


def verdict_for(credit: float) -> GradeVerdict:
    """Name a credit that the teacher chose."""
    return "correct" if credit == 1 else "partial" if credit else "incorrect"


def mark_for(credit: float, points: float | None, step: float | None) -> float:
    """Halves go up. Full credit is the full points, whatever the step, and no mark is above."""
    full = 1.0 if points is None else points
    if credit == 1:
        return full
    if step is None:
        return round(credit * full, 4)
    return min(full, round(math.floor(credit * full / step + 0.5 + 1e-9) * step, 9))
