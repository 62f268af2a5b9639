"""Judging pieces of text short enough for the model, and ranking their edits by effect."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from samesense.methods.base import Encoder, PairModel
from samesense.probability import logit
from samesense.results import Pair
from samesense.sense.decision import Decider, Decision
from samesense.sense.edits import Edit, word_edits
from samesense.sense.signals import measure
from samesense.text.pair import ReadPair, read_pair
from samesense.text.scripts import word_count

MOST_UNDONE = 24  # edits a pair; any others keep the order of their weights
LEAST_GAIN = 2.0  # in logits: below it, an edit decides nothing
SUREST = 4.6  # in logits. Equal texts score more, but only because no model is asked about them
LENGTH_COST = 0.7  # a run of n words must gain n to this power times what one word does


@dataclass(frozen=True, slots=True)
class Judgement:
    pair: ReadPair
    signals: dict[str, float]
    decision: Decision

    @property
    def score(self) -> float:
        """Rises with sameness, also where a guard has pinned the rules' score to its floor."""
        return min(self.decision.odds, SUREST) + min(float(logit(self.signals["sameness"])), SUREST)


@dataclass(frozen=True)
class Judge:
    model: PairModel
    encoder: Encoder
    decider: Decider

    def judge(self, pairs: Sequence[Pair]) -> list[Judgement]:
        if not pairs:
            return []
        position = {pair: at for at, pair in enumerate(dict.fromkeys(pairs))}
        read = [read_pair(*pair) for pair in position]
        signals = measure(read, self.model, self.encoder)
        rows = zip(*(column.tolist() for column in signals.values()), strict=True)
        judged = [
            Judgement(pair, dict(zip(signals, row, strict=True)), decision)
            for pair, row, decision in zip(read, rows, self.decider.decide(signals), strict=True)
        ]
        return [judged[position[pair]] for pair in pairs]

    def by_effect(self, cases: Sequence[tuple[Judgement, list[Edit]]]) -> list[list[Edit]]:
        """Undo each edit in turn, and put first the one whose undoing raises the score most."""
        trials = [
            [edit for edit in edits[:MOST_UNDONE] if edit.undo]
            + word_edits(case.pair, self.encoder)
            for case, edits in cases
        ]
        together = list(zip(cases, trials, strict=True))
        outcomes = iter(
            self.judge([e.undone(case.pair) for (case, _), some in together for e in some])
        )
        return [
            _ranked(case, edits, {edit: next(outcomes) for edit in some})
            for (case, edits), some in together
        ]


def _ranked(case: Judgement, edits: list[Edit], undone: dict[Edit, Judgement]) -> list[Edit]:
    if not undone:
        return edits
    gain = {edit: outcome.score - case.score for edit, outcome in undone.items()}
    ranked = sorted(edits, key=lambda edit: -gain.get(edit, -math.inf))
    # Undoing a long run helps by making the texts alike, whether or not it held the cause.
    first = max(gain, key=lambda edit: gain[edit] / _words(edit, case.pair) ** LENGTH_COST)
    changed = undone[first].decision.verdict != case.decision.verdict
    decides = gain[first] > (LEAST_GAIN / 2 if changed else LEAST_GAIN)
    first = first if gain[first] > LEAST_GAIN / 4 else ranked[0]
    return [replace(first, decides=decides), *(edit for edit in ranked if not _within(edit, first))]


def _words(edit: Edit, pair: ReadPair) -> int:
    """Count the words that undoing it touches, in the text where they are more."""
    texts = pair.a.text, pair.b.text
    return max(
        word_count(text[slice(*span)]) or 1
        for step in edit.undo
        for text, span in zip(texts, step, strict=True)
    )


def _within(edit: Edit, other: Edit) -> bool:
    return set(edit.a) <= set(other.a) and set(edit.b) <= set(other.b)
