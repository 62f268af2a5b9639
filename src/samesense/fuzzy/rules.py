"""A parsed rule file, and Mamdani inference over many rows at once."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from samesense.errors import SamesenseError
from samesense.fuzzy.centroid import centroid
from samesense.fuzzy.terms import Floats, Term, Variable
from samesense.results import FiredRule


class Condition(NamedTuple):
    """`input IS term`, or `input IS NOT term`."""

    input: str
    term: Term
    negated: bool

    def degree(self, x: Floats) -> Floats:
        """Return how far the condition holds at each value, from 0 to 1."""
        return self.term.complement(x) if self.negated else self.term.membership(x)


@dataclass(frozen=True, slots=True)
class Rule:
    """One IF line. `alternatives` are joined by OR, the conditions within each by AND."""

    text: str
    line: int
    alternatives: tuple[tuple[Condition, ...], ...]
    conclusion: str
    weight: float


class Inference(NamedTuple):
    """A score for each row, and each rule's weighted strength there (rows by rules)."""

    score: Floats
    strengths: Floats


@dataclass(frozen=True, slots=True)
class RuleSet:
    """Immutable, so threads may share one. `digest` ignores comments and spacing."""

    variables: tuple[Variable, ...]
    output: Variable
    rules: tuple[Rule, ...]
    text: str
    digest: str

    @property
    def inputs(self) -> dict[str, Variable]:
        """The input variables by name, in the file's order."""
        return {variable.name: variable for variable in self.variables}

    def infer(self, signals: Mapping[str, ArrayLike]) -> Inference:
        """Apply the rules to one array of values for each input. Other signals are ignored."""
        values = self._read(signals)
        used = {c for rule in self.rules for group in rule.alternatives for c in group}
        degrees = {condition: condition.degree(values[condition.input]) for condition in used}
        count = len(values[self.variables[0].name])
        strengths = np.empty((count, len(self.rules)))
        levels = {name: np.zeros(count) for name in self.output.terms}
        for column, rule in enumerate(self.rules):
            groups = (reduce(np.minimum, map(degrees.__getitem__, g)) for g in rule.alternatives)
            strengths[:, column] = strength = reduce(np.maximum, groups) * rule.weight
            levels[rule.conclusion] = np.maximum(levels[rule.conclusion], strength)
        return Inference(centroid(self.output, np.column_stack([*levels.values()])), strengths)

    def trace(self, strengths: Floats) -> tuple[FiredRule, ...]:
        """Return the rules that fired in one row, strongest first; ties keep the file's order."""
        pairs = zip(self.rules, strengths.tolist(), strict=True)
        fired = [FiredRule(rule.text, strength) for rule, strength in pairs if strength > 0]
        return tuple(sorted(fired, key=lambda rule: -rule.strength))

    def _read(self, signals: Mapping[str, ArrayLike]) -> dict[str, Floats]:
        values = {}
        for name, variable in self.inputs.items():
            if name not in signals:
                raise SamesenseError(
                    f"The rules need the signal {name!r}, but got only: {', '.join(signals)}. "
                    "Supply it, or take that input out of the rule file.",
                    code="bad-signal",
                )
            column = np.asarray(signals[name], dtype=np.float64)
            if np.isnan(column).any():
                raise SamesenseError(
                    f"The signal {name!r} is NaN at index {np.isnan(column).argmax()}. "
                    "Give the rules a number for every row.",
                    code="bad-signal",
                )
            values[name] = column.clip(*variable.span)
        shapes = {column.shape for column in values.values()}
        if len(shapes) > 1 or len(shapes.pop()) != 1:
            found = ", ".join(f"{name} {column.shape}" for name, column in values.items())
            raise SamesenseError(
                f"The signals have the shapes {found}. Give flat arrays of one length.",
                code="bad-signal",
            )
        return values
