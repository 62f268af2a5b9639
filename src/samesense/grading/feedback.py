"""One plain sentence on an answer, which names only what has been found to be so."""

import re
from itertools import groupby
from typing import NamedTuple

from samesense.grading.conflicts import denial, wrong_values
from samesense.grading.decision import Decision, Features
from samesense.grading.exact import Ruling
from samesense.grading.features import Reader, guarded
from samesense.grading.key import WrongAnswer
from samesense.grading.scheme import Points
from samesense.grading.words import Span, Words, words_of
from samesense.results import Evidence
from samesense.sense.edits import find_edits
from samesense.text import sentences
from samesense.text.scripts import word_count

HEAP = "It lists keywords, and does not say how they are related."
FOREIGN = "It does not seem to be in English, so the suggested mark is only a guess."

_QUOTED = 100  # characters
_FEW_WORDS = 3
_NAMED = 3  # points in one sentence
_ALIGNED_UP_TO = 60  # words a side: aligning more is slow, and names a difference at random
_ABSENT = -1.0  # the logit of support below which a clause is called missing
_FIRM = 0.7  # the probability from which a contradiction is asserted
_CLAUSE = 3  # words, at least
_CLAUSE_END = re.compile(r"[;:]\s+|,?\s+(?:and|but|while|whereas|because|so)\s+(?=(?:\S+\s+){2})")
_EVASIONS = {"shrug": "It does not attempt the question.", "echo": "It only repeats the question."}
_UNEXPLAINED = {
    "partial": "It says part of what the reference says.",
    "irrelevant": "It does not answer the question.",
}


class Remark(NamedTuple):
    feedback: str
    evidence: tuple[Evidence, ...] = ()


class Finding(NamedTuple):
    """How an answer stands against one text of the key."""

    against: Words
    decision: Decision
    features: Features  # none where no model was needed
    remark: Remark | None = None

    @property
    def passes(self) -> bool:
        return self.decision.verdict == "correct"


def quote(text: str) -> str:
    words = " ".join(text.split()).rstrip(".,;:") or text
    return f'"{words}"' if len(words) <= _QUOTED else f'"{words[:_QUOTED].rsplit(" ", 1)[0]}…"'


def remark(answer: Words, found: Finding, question: Words, reader: Reader) -> Remark:
    reference, verdict = found.against, found.decision.verdict
    if found.passes:
        said = "It says what the reference says."
        for _, a, b, _ in (
            guarded(answer, reference, reader.model) if found.features.get("symbol") else ()
        ):
            places = answer.evidence("symbol", "a", a[:1]) + reference.evidence(
                "symbol", "b", b[:1]
            )
            return Remark(
                f"{said} Check {' against '.join(quote(x.text) for x in places)}.", places
            )
        return Remark(said, _shared(answer, reference))
    if conflict := _conflict(answer, found, question):
        return conflict
    for name, said in _EVASIONS.items():
        if found.features.get(name) and not found.decision.credit:
            return Remark(said, answer.evidence("evasion", "a", [(0, len(answer.text))]))
    if found.decision.credit and (gap := _likeliest_gap(answer, reference, question)):
        clause = reference.text[slice(*gap)]
        if reader.features([(answer, words_of(clause))], question)[0]["supported"] < _ABSENT:
            return Remark(
                f"It is partly right, but does not say {quote(clause)}.",
                _shared(answer, reference) + reference.evidence("missing", "b", [gap]),
            )
    return Remark(_UNEXPLAINED.get(verdict, "It does not say what the reference says."))


def _likeliest_gap(answer: Words, reference: Words, question: Words) -> Span | None:
    """Of several clauses, return the one with the fewest of its words in the answer, if few."""
    clauses, said = [], {*answer.content, *question.content}
    for start, end in sentences(reference.text):
        for joint in _CLAUSE_END.finditer(reference.text, start, end):
            if word_count(reference.text[start : joint.start()]) >= _CLAUSE:
                clauses.append((start, joint.start()))
                start = joint.end()
        clauses.append((start, end))

    def absence(span: Span) -> float:
        keys = {key for token, key in reference.keyed if span[0] <= token.start < span[1]}
        return len(keys - said) / (len(keys) + 1)

    gap = max(clauses, key=absence, default=None)
    return gap if gap and len(clauses) > 1 and absence(gap) >= 0.4 else None


def _conflict(answer: Words, found: Finding, question: Words) -> Remark | None:
    reference, opposes = found.against, found.decision.verdict == "contradictory"
    if opposes and (denied := denial(answer, reference)):
        stated = quote(reference.text[slice(*denied.in_reference)])
        if denied.by_answer:
            return Remark(
                f"It denies {stated}, which the reference states.",
                answer.evidence("negation", "a", [denied.cue])
                + reference.evidence("contradicted", "b", [denied.in_reference]),
            )
        return Remark(
            f"It says the opposite of {stated}.",
            answer.evidence("contradicted", "a", [denied.in_answer])
            + reference.evidence("negation", "b", [denied.cue]),
        )
    if (wrong := wrong_values(answer, reference, question)) and (opposes or wrong.decisive):
        return _on_difference("value", wrong.in_answer, wrong.in_reference, answer, reference)
    if found.decision.contradictory < _FIRM:
        return None
    if max(len(answer.tokens), len(reference.tokens)) <= _ALIGNED_UP_TO:
        swaps = [edit for edit in find_edits(answer.beside(reference)) if edit.kind != "detail"]
        if len(swaps) == 1 and swaps[0].kind == "wording":
            mine, theirs = swaps[0].a[0], swaps[0].b[0]
            texts = answer.text[slice(*mine)], reference.text[slice(*theirs)]
            if all(word_count(text) <= _FEW_WORDS for text in texts):
                return _on_difference("contradicted", mine, theirs, answer, reference)
    return Remark("It contradicts the reference.")


def _on_difference(kind: str, mine: Span, theirs: Span, answer: Words, reference: Words) -> Remark:
    a, b = answer.evidence(kind, "a", [mine]), reference.evidence(kind, "b", [theirs])
    return Remark(f"It has {quote(a[0].text)} where the reference has {quote(b[0].text)}.", a + b)


def on_ruling(ruling: Ruling, answer: Words, reference: Words) -> Remark:
    if ruling.outcome == "wrong":
        return _on_difference("value", ruling.span, (0, len(reference.text)), answer, reference)
    if ruling.outcome == "right" and not ruling.sure:
        places = answer.evidence("symbol", "a", [ruling.span])
        return Remark(f"It may match the reference. Check {quote(places[0].text)}.", places)
    said = {
        "right": "It matches the reference.",
        "missed": "It does not match the reference.",
        "order": "Its items are not in the reference's order.",
        "no-unit": "The number is right, but its unit is missing or is another.",
    }
    kind = {"right": "match", "no-unit": "unit"}.get(ruling.outcome, "value")
    return Remark(said[ruling.outcome], answer.evidence(kind, "a", [ruling.span]))


def on_points(points: Points, answer: Words, met: list[Words], unmet: list[Words]) -> Remark:
    shown = tuple(dict.fromkeys(span for point in met for span in _shared(answer, point)))
    if not points.whole:
        given = min(len(met), int(points.needed))
        return Remark(f"It gives {given} of the {points.needed} that are asked for.", shown)
    if not unmet:
        return Remark("It makes every key point.", shown)
    named = " or ".join(quote(point.text) for point in unmet[:_NAMED])
    named += f", among {len(unmet)} points" * (len(unmet) > _NAMED)
    return Remark(f"It {'is partly right, but ' * bool(met)}does not say {named}.", shown)


def on_mistake(wrong: WrongAnswer, answer: Words) -> Remark:
    spans = [(span.start, span.end) for span in _shared(answer, words_of(wrong.text))]
    return Remark(
        wrong.feedback.strip() or f"It gives the known wrong answer {quote(wrong.text)}.",
        answer.evidence("mistake", "a", spans or [(0, len(answer.text))]),
    )


def _shared(answer: Words, reference: Words) -> tuple[Evidence, ...]:
    groups = groupby(answer.keyed, key=lambda each: each[1] in reference.content)
    runs = [[token for token, _ in run] for is_shared, run in groups if is_shared]
    return answer.evidence("match", "a", [(run[0].start, run[-1].end) for run in runs])
