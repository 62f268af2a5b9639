"""Judging pieces of text short enough for the model, and ranking their edits by effect."""

from collections.abc import Sequence
from dataclasses import dataclass

from samesense.methods.sense.decision import Decider, Decision, log_odds
from samesense.methods.sense.edits import Edit
from samesense.methods.sense.measures import measure
from samesense.results import Pair
from samesense.runtime import Encoder, Network
from samesense.signals.pair import ReadPair, read_pair

MOST_UNDONE = 24  # edits a pair; any others keep the order of their weights


@dataclass(frozen=True, slots=True)
class Judgement:
    pair: ReadPair
    signals: dict[str, float]
    decision: Decision

    @property
    def standing(self) -> float:
        """Rises with sameness, also where a guard has pinned the rules' score to its floor."""
        return self.decision.odds + float(log_odds(self.signals["sameness"]))


@dataclass(frozen=True)
class Judge:
    network: Network
    encoder: Encoder
    decider: Decider

    def judge(self, pairs: Sequence[Pair]) -> list[Judgement]:
        if not pairs:
            return []
        position = {pair: at for at, pair in enumerate(dict.fromkeys(pairs))}
        read = [read_pair(*pair) for pair in position]
        signals = measure(read, self.network, self.encoder)
        rows = zip(*(column.tolist() for column in signals.values()), strict=True)
        judged = [
            Judgement(pair, dict(zip(signals, row, strict=True)), decision)
            for pair, row, decision in zip(read, rows, self.decider.decide(signals), strict=True)
        ]
        return [judged[position[pair]] for pair in pairs]

    def by_effect(self, cases: Sequence[tuple[Judgement, list[Edit]]]) -> list[list[Edit]]:
        """Undo each edit in turn, and put first the one whose undoing raises the score most."""
        tried = [edits[:MOST_UNDONE] if edits[1:] and edits[0].undo else [] for _, edits in cases]
        undone = [
            (case.pair.a.text, edit.undone(case.pair))
            for (case, _), edits in zip(cases, tried, strict=True)
            for edit in edits
        ]
        outcomes = iter(self.judge(undone))
        ranked = []
        for (_, edits), some in zip(cases, tried, strict=True):
            standing = {edit: next(outcomes).standing for edit in some}
            ranked.append(sorted(some, key=standing.__getitem__, reverse=True) + edits[len(some) :])
        return ranked
