"""`sense`, from texts to comparisons: cut into pieces, judge each, let the worst decide."""

import copy
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, pairwise, product
from pathlib import Path

import numpy as np

from samesense.batches import batched, overlapped
from samesense.fuzzy import RuleSet, load_rules
from samesense.methods.base import BaseMethod, check_threshold
from samesense.methods.languages import reads
from samesense.results import Comparison, Evidence, Pair, Side
from samesense.runtime import Encoder, Settings, available_cores
from samesense.sense import folder
from samesense.sense.decision import Decider, similarity_of
from samesense.sense.edits import Edit, find_edits
from samesense.sense.guard import differences
from samesense.sense.heads import CrossEncoder
from samesense.sense.judge import Judge, Judgement
from samesense.sense.pieces import Piece, aligned_pieces
from samesense.sense.reasons import reason
from samesense.sense.signals import AGAINST, SIGNALS
from samesense.text import lexicon_digest
from samesense.text.normalise import normalise
from samesense.version import __version__

MOSTLY_SHARED = 0.5  # the closeness above which long texts have one subject, and can contradict
_SMALL_JOB = 1000  # texts
_PART = 128  # pairs


@dataclass(frozen=True)
class _Case:
    """A pair in canonical order, which makes every result exactly symmetric."""

    texts: Pair
    swapped: bool
    pieces: list[Piece]

    def piece_texts(self) -> list[Pair]:
        return [(self.texts[0][slice(*a)], self.texts[1][slice(*b)]) for a, b in self.pieces]


@dataclass(frozen=True)
class _Finding:
    case: _Case
    closeness: float
    judged: list[tuple[Piece, Judgement]]  # the deciding piece first


class Sense(BaseMethod):
    finds_contradictions = True
    rules: RuleSet
    encoder: Encoder
    pair_model: CrossEncoder

    def __init__(
        self,
        *,
        model: str | Path = folder.SMALL,
        rules: str | Path | None = None,
        threshold: float | None = None,
        precision: str | None = None,
        threads: int | None = None,
        device: str = "cpu",
    ) -> None:
        self.folder = Path(model)
        settings = folder.read_settings(self.folder)
        self.settings = settings = replace(
            settings,
            threshold=check_threshold(settings.threshold if threshold is None else threshold),
        )
        self.languages, self.checking = settings.languages, settings.checking
        if threshold is not None:
            self.checking = replace(self.checking, threshold=settings.threshold)
        self.rules = load_rules(rules or self.folder / folder.RULES, signals=SIGNALS)
        self.decider = Decider(self.rules, settings)
        runtime, self.threads = Settings(precision, threads, device), threads
        self.pair_model = CrossEncoder(
            settings.cross_encoder, self.folder / folder.ADAPTER, settings.heads, runtime
        )
        self.encoder, self.marking = Encoder(settings.encoder, runtime), settings.marking
        self._judge = Judge(self.pair_model, self.encoder, self.decider)
        calibration = hashlib.sha256(settings.to_json().encode()).hexdigest()[:8]
        self.signature = (
            f"samesense:{__version__}|method:sense|model:{self.pair_model.signature}"
            f"|encoder:{self.encoder.signature}|rules:{self.rules.digest}|lexicon:{lexicon_digest()}"
            f"|calibration:{calibration}|threshold:{settings.threshold:g}"
        )

    def compare(self, pairs: Sequence[Pair], *, explain: bool = False) -> list[Comparison]:
        # Overlapping would pass a limit on threads.
        if self.threads or len(pairs) < 2 * _PART or available_cores() == 1:
            return self._compare(pairs, explain)
        by_length = sorted(dict.fromkeys((a, b) for a, b in pairs), key=lambda x: sum(map(len, x)))
        parts = overlapped(
            lambda part: self._compare(part, explain), batched(by_length, _PART, lambda _: 0)
        )
        results = dict(zip(by_length, chain.from_iterable(parts), strict=True))
        return [results[a, b] for a, b in pairs]

    def _compare(self, pairs: Sequence[Pair], explain: bool) -> list[Comparison]:
        findings = self._find(pairs)
        deciding = [finding.judged[0][1] for finding in findings]
        edits = [_edits(each) for each in deciding]
        if explain:
            edits = self._judge.by_effect(list(zip(deciding, edits, strict=True)))
        edits = [*map(self._with_known_cause, deciding, edits)]
        return [self._comparison(*each) for each in zip(findings, edits, strict=True)]

    def deciding_pieces(self, pairs: Sequence[Pair]) -> list[Judgement]:
        """Return what decided each pair, for fitting and training on."""
        return [finding.judged[0][1] for finding in self._find(pairs)]

    @cached_property
    def refuses_clashes(self) -> bool:
        """Whether the rules keep apart even texts that are alike in all but a value."""
        signals = {name: np.array([float(name not in AGAINST)]) for name in SIGNALS}
        return self.decider.decide(signals)[0].verdict != "same"

    def candidate_floor(self, texts: int) -> float:
        """Most pairs between the two floors differ, so only a small job tries them."""
        return self.settings.candidate_floors[texts > _SMALL_JOB]

    def without_margin(self) -> "Sense":
        other = copy.copy(self)
        other.decider = Decider(self.rules, replace(self.settings, unsure_within=0.0))
        other._judge = Judge(self.pair_model, self.encoder, other.decider)
        return other

    def as_encoded(self, text: str) -> str:
        return normalise(text)

    def _with_known_cause(self, judgement: Judgement, edits: list[Edit]) -> list[Edit]:
        """No pass is needed to know that the only edit decides, or one that a rule acts on."""
        if not edits or edits[0].decides:
            return edits
        by_rule = {
            "value": self.refuses_clashes,
            "negation": judgement.signals["negation"]
            and judgement.decision.verdict == "contradiction",
        }
        if edits[-1].kind == "language":  # no pass can tell, and a lone negation is the likeliest
            by_rule["negation"] = judgement.decision.verdict == "contradiction"
        cause = next((edit for edit in edits if len(edits) == 1 or by_rule.get(edit.kind)), None)
        if cause is None:
            return edits
        return [replace(cause, decides=True), *(edit for edit in edits if edit is not cause)]

    def _find(self, pairs: Sequence[Pair]) -> list[_Finding]:
        cases = []
        for a, b in pairs:
            swapped = (normalise(b).casefold(), b) < (normalise(a).casefold(), a)
            texts = (b, a) if swapped else (a, b)
            cases.append(_Case(texts, swapped, aligned_pieces(*texts, self.encoder.encode)))
        judgements = iter(
            self._judge.judge([pair for case in cases for pair in case.piece_texts()])
        )
        return [
            self._weigh(case, [(piece, next(judgements)) for piece in case.pieces])
            for case in cases
        ]

    def _weigh(self, case: _Case, judged: list[tuple[Piece, Judgement]]) -> _Finding:
        share = self.settings.cosine_share
        lengths = [a[1] - a[0] + b[1] - b[0] for (a, b), _ in judged]
        closeness = sum(
            length * ((1 - share) * each.signals["closeness"] + share * each.signals["cosine"])
            for length, (_, each) in zip(lengths, judged, strict=True)
        ) / sum(lengths)
        gravest = "contradiction" if closeness > MOSTLY_SHARED else "different"
        if len(judged) > 1:
            judged.sort(key=lambda each: _rank(each[1], gravest))
        return _Finding(case, closeness, judged)

    def _guarded(self, finding: _Finding) -> list[Edit]:
        """What the guard finds in any piece. It decides only where the rules read it."""
        decided = finding.judged[0][1]
        edits = []
        for piece, judgement in finding.judged:
            is_read = judgement is decided and "symbols" in self.rules.inputs
            if judgement.signals["symbols"]:
                for kind, a, b, decisive in differences(judgement.pair, self.pair_model):
                    edit = Edit(kind, a, b, (), 1.0, decides=(decisive and is_read) or None)
                    edits.append(_in_callers_terms(edit, piece, finding.case.swapped))
        return edits

    def _comparison(self, finding: _Finding, edits: list[Edit]) -> Comparison:
        case, (piece, judgement) = finding.case, finding.judged[0]
        decision, signals = judgement.decision, judgement.signals
        placed = [_in_callers_terms(edit, piece, case.swapped) for edit in edits] + [
            _in_callers_terms(edit, other_piece, case.swapped)
            for other_piece, other in finding.judged[1:]
            if other.pair.a.text != other.pair.b.text
            for edit in _edits(other)
        ]
        guarded = self._guarded(finding)
        is_ambiguous = any(each.kind == "ambiguous" for each in guarded)
        if decision.verdict == "same":
            guarded += _moves(case)
        placed = _with_guarded(placed, guarded, decision.verdict == "same")
        texts = (case.texts[1], case.texts[0]) if case.swapped else case.texts
        similarity = similarity_of(finding.closeness, decision.leaning)
        english = not placed or reads(self.languages, *texts)
        at_odds = signals["sameness"] > 0.5 if decision.leaning != "same" else bool(guarded)
        return Comparison(
            similarity=similarity,
            probability=decision.probability,
            verdict=decision.verdict,
            unsure=decision.borderline or at_odds or is_ambiguous or not english,
            reason=reason(
                decision.verdict, similarity, placed[0] if placed else None, texts, english
            ),
            evidence=tuple(dict.fromkeys(_evidence(placed, texts))),
            signals=dict(signals),
            rules=self.rules.trace(decision.strengths),
            signature=self.signature,
        )


def _edits(judgement: Judgement) -> list[Edit]:
    """Punctuation is named only where nothing else can have parted the texts."""
    edits = find_edits(judgement.pair)
    if edits or judgement.signals["symbols"] or judgement.decision.verdict == "same":
        return edits
    return find_edits(judgement.pair, marks=True)


def _with_guarded(edits: list[Edit], guarded: list[Edit], is_same: bool) -> list[Edit]:
    """The guard's come first where they are why a result is unsure, or are what parts the texts."""
    if not guarded:
        return edits
    if ambiguous := [each for each in guarded if each.kind == "ambiguous"]:
        guarded = ambiguous + [each for each in guarded if each.kind != "ambiguous"]
    marked = [{span for each in guarded for span in getattr(each, side)} for side in "ab"]
    others = [x for x in edits if not (marked[0].issuperset(x.a) and marked[1].issuperset(x.b))]
    if edits and edits[0].decides and not is_same and not ambiguous:
        if others[:1] == edits[:1] and not (guarded[0].decides and _overlap(edits[0], guarded[0])):
            return others + guarded
        guarded[0] = replace(
            guarded[0], decides=guarded[0].decides or _overlap(edits[0], guarded[0])
        )
    return guarded + others if is_same or ambiguous or guarded[0].decides else others + guarded


def _overlap(x: Edit, y: Edit) -> bool:
    spans = chain(product(x.a, y.a), product(x.b, y.b))
    return any(p[0] < q[1] and q[0] < p[1] for p, q in spans)


def _rank(judgement: Judgement, gravest: str) -> tuple[bool, float, float]:
    return judgement.decision.leaning != gravest, judgement.decision.odds, judgement.score


def _moves(case: _Case) -> list[Edit]:
    """Pieces are judged one by one, so no judgement sees that one has moved."""
    moved = [piece for before, piece in pairwise(case.pieces) if piece.b[1] <= before.b[0]]
    sides = (piece[::-1] if case.swapped else piece for piece in moved)
    return [Edit("order", (a,), (b,), (), 1.0) for a, b in sides]


def _in_callers_terms(edit: Edit, piece: Piece, swapped: bool) -> Edit:
    """Move an edit's spans from the piece to the whole texts, and back to their own sides."""
    a = tuple((start + piece.a[0], end + piece.a[0]) for start, end in edit.a)
    b = tuple((start + piece.b[0], end + piece.b[0]) for start, end in edit.b)
    shift = piece.a[0] if a else piece.b[0]
    focus = edit.focus and (edit.focus[0] + shift, edit.focus[1] + shift)
    return Edit(
        edit.kind, b if swapped else a, a if swapped else b, (), edit.weight, focus, edit.decides
    )


def _evidence(edits: list[Edit], texts: Pair) -> Iterator[Evidence]:
    sides: tuple[Side, Side] = ("a", "b")
    for edit in edits:
        for side, text, spans in zip(sides, texts, (edit.a, edit.b), strict=True):
            yield from (
                Evidence(edit.kind, side, start, end, text[start:end]) for start, end in spans
            )
