"""What a method says of itself, the models that it may lend to a job, and checks on options."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import TYPE_CHECKING, Any, Protocol

from samesense.errors import SamesenseError
from samesense.results import Comparison, Method, Pair

if TYPE_CHECKING:
    from samesense.fuzzy import RuleSet
    from samesense.probability import Floats
    from samesense.runtime.checkpoint import Array

_UNSURE_WITHIN = 0.15  # of the threshold, for the methods that have one score


class Encoder(Protocol):
    def encode(self, texts: Sequence[str]) -> "Array":
        """Return a unit vector for each text."""

    def remember(self, texts: Sequence[str], vectors: "Array") -> None:
        """Take vectors that it made earlier, or in another process."""


class PairModel(Protocol):
    def logits(self, pairs: Sequence[Pair]) -> "dict[str, Floats]":
        """Return a column for each of its heads, by name."""

    def is_word(self, word: str) -> bool | None:
        """Tell a word of its vocabulary from a typo, or return None if it cannot."""

    def can_read(self, word: str) -> bool:
        """False if its tokenizer drops, folds or does not know a letter, or knows no such words."""


@dataclass(frozen=True)
class Calibration:
    slope: float = 1.0  # with the intercept, turns a model's logit into a probability
    intercept: float = 0.0
    threshold: float = 0.5
    unsure_within: float = 1.0  # of the threshold, in logits


class BaseMethod(ABC):
    """Jobs ask a method these things, and never for its class or its name."""

    signature: str
    finds_contradictions = False  # and changed values, opposites and word order
    languages: Sequence[str] = ("en",)
    rules: "RuleSet | None" = None
    threads: int | None = None
    encoder: Encoder | None = None  # with one, a search compares only near neighbours
    pair_model: PairModel | None = None  # with one, marking reads answers by its heads
    marking: Mapping[str, Any] | None = None  # the calibration of those heads
    checking = Calibration()  # and of its head for claims

    @abstractmethod
    def compare(self, pairs: Sequence[Pair], *, explain: bool = False) -> list[Comparison]:
        """Return one result a pair, in order."""

    @property
    def needs_corpus(self) -> bool:
        """Whether its results depend on the other texts of a job, so that it must see them all."""
        return False

    def with_corpus(self, texts: Iterable[str]) -> "BaseMethod":
        return self

    @property
    def refuses_clashes(self) -> bool:
        """Whether texts whose values clash are never the same."""
        return False

    def candidate_floor(self, texts: int) -> float:
        """Among so many texts, a pair with a lower cosine is not worth comparing."""
        return -1.0

    def without_margin(self) -> "BaseMethod":
        """Return the method, but never unsure merely because a result is near its threshold."""
        return self

    def as_encoded(self, text: str) -> str:
        """Return the text as the method gives it to its encoder."""
        return text


class UsersMethod(BaseMethod):
    """A user's own method, with the shape of what it returns checked."""

    def __init__(self, method: Method) -> None:
        self._method = method

    @property
    def signature(self) -> str:  # type: ignore[override]
        return self._method.signature

    def compare(self, pairs: Sequence[Pair], *, explain: bool = False) -> list[Comparison]:
        found = self._method.compare(pairs, explain=explain) if pairs else []
        if len(found) != len(pairs) or not all(isinstance(each, Comparison) for each in found):
            raise SamesenseError(
                f"{type(self._method).__name__}.compare must return one Comparison for each pair.",
                code="bad-method",
            )
        return [x if x.signature else replace(x, signature=self.signature) for x in found]


def by_threshold(probability: float, threshold: float, *, readable: bool) -> dict[str, Any]:
    """Return the fields of a comparison that follow from one probability."""
    return {
        "probability": probability,
        "verdict": "same" if probability >= threshold else "different",
        "unsure": abs(probability - threshold) < _UNSURE_WITHIN or not readable,
    }


def check_choice(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise SamesenseError(
            f"There is no {name} {value!r}. Use one of: {', '.join(choices)}.", code="bad-option"
        )
    return value


def check_share(name: str, value: object) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) <= 1:
        raise SamesenseError(f"{name} is {value!r}. Give a number from 0 to 1.", "bad-option")
    return float(value)


def check_threshold(threshold: object) -> float:
    return check_share("The threshold, a probability,", threshold)
