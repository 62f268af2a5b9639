"""Marking the answers to one question by its key: first by rules, then by reading."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samesense.grading import evasions, feedback
from samesense.grading.checks import LONGEST_TEXT, is_blank
from samesense.grading.conflicts import clashes, denial
from samesense.grading.feedback import Remark, quote
from samesense.grading.key import Key, WrongAnswer
from samesense.grading.passages import read_in_full
from samesense.grading.readers import Chances, Reader
from samesense.grading.result import Grade, GradeVerdict
from samesense.grading.scale import REVIEW_FROM, WORTH_A_LOOK, Standing, standing
from samesense.grading.spelling import Speller
from samesense.grading.words import Words, coverage, is_copy, words_of
from samesense.results import Evidence
from samesense.text import is_english

NEAREST = 3  # references, and wrong answers, that an answer is read against
_BRIEF = 20  # words: a reference this short stands or falls with its one value
_CLEAR = 0.25  # the doubt below which a reference outweighs the key points


class _Finding(NamedTuple):
    """How an answer stands against one text of the key."""

    model: Words
    standing: Standing
    chance: float  # that it says what that text says
    proof: Remark | None = None  # of a conflict that the words prove


class Examiner:
    """Its grades have no mark or signature yet."""

    def __init__(self, key: Key, reader: Reader, risk_cut: float) -> None:
        self._key, self._reader, self._risk_cut = key, reader, risk_cut
        self._question = words_of(key.question or "")
        self._points = [words_of(point.text) for point in key.key_points]
        whole = key.references or ("; ".join(point.text.rstrip(". ") for point in key.key_points),)
        self._references = [words_of(text) for text in dict.fromkeys(whole)]
        self._wrong = {each.text: each for each in key.wrong_answers}
        self._mistakes = [words_of(text) for text in self._wrong]
        self._sources = [*self._references, *self._points, self._question]
        self._speller = Speller([*self._sources, *self._mistakes], reader.is_word)
        self._wants_a_list = evasions.wants_a_list(self._references, self._question)
        self._about_marking = any(evasions.instructions(each.text) for each in self._sources)

    def grade(self, texts: Sequence[str]) -> list[Grade]:
        cases = [self._screen(text) for text in texts]
        read = iter(self._read([case for case in cases if isinstance(case, Words)]))
        return [
            self._with_cautions(text, next(read) if isinstance(case, Words) else case)
            for text, case in zip(texts, cases, strict=True)
        ]

    def _screen(self, text: str) -> Grade | Words:
        """Return a grade where rules settle it, and otherwise the words to read."""
        if len(text) > LONGEST_TEXT:
            cause = (
                f"Not marked: it has {len(text):,} characters, and the limit is {LONGEST_TEXT:,}."
            )
            return self._refusal("incorrect", cause, doubt=1)
        own = text
        for start, end in self._instructions(text):  # spaces keep the offsets
            own = own[:start] + " " * (end - start) + own[end:]
        answer = self._speller.mend(words_of(own))
        whole = [(len(own) - len(own.lstrip()), len(own.rstrip()))]
        if not is_blank(own):
            for model in self._references:
                if is_copy(answer, model):
                    said = Remark("It matches the reference.", answer.evidence("copy", "a", whole))
                    return _grade(Standing("correct", 1.0, 0.0), said, model)
            for model in self._mistakes:
                if is_copy(answer, model):
                    return self._known_mistake(answer, self._wrong[model.text], 0.0)
        if is_blank(own) or evasions.is_no_answer(own.strip()):
            return self._refusal("blank" if own == text else "irrelevant", "There is no answer.")
        if evasions.is_shrug(answer):
            found = answer.evidence("evasion", "a", whole)
            return self._refusal("irrelevant", "It does not attempt the question.", found)
        if evasions.is_echo(answer, self._references, self._question):
            found = answer.evidence("evasion", "a", whole)
            return self._refusal("irrelevant", "It only repeats the question.", found)
        if not self._wants_a_list and evasions.is_heap(answer, self._sources):
            said_of_it = "It lists keywords, and does not say how they are related."
            found = answer.evidence("evasion", "a", whole)
            return self._refusal("irrelevant", said_of_it, found, WORTH_A_LOOK)
        return answer

    def _instructions(self, text: str) -> list[tuple[int, int]]:
        return [] if self._about_marking else evasions.instructions(text)

    def _refusal(
        self, verdict: GradeVerdict, why: str, found: tuple[Evidence, ...] = (), doubt: float = 0
    ) -> Grade:
        return _grade(Standing(verdict, 0.0, doubt), Remark(why, found), self._references[0])

    def _with_cautions(self, text: str, grade: Grade) -> Grade:
        if len(text) > LONGEST_TEXT or grade.verdict == "blank":
            return grade
        spans = self._instructions(text)
        if spans:
            rest = grade.feedback[0].lower() + grade.feedback[1:]
            found = (Evidence("instruction", "a", *span, text[slice(*span)]) for span in spans)
            own = [each for each in grade.evidence if each.side == "b" or each.text in text]
            grade = replace(
                grade,
                feedback=f"Words to the marker earn nothing, and without them {rest}",
                evidence=(*found, *own),
                doubt=max(grade.doubt, WORTH_A_LOOK),
                review=True,
            )
        if grade.doubt and not is_english(text):
            cause = "It does not seem to be in English, so the suggested mark is only a guess."
            return replace(grade, feedback=cause, doubt=1.0, review=True)
        return grade

    def _read(self, answers: list[Words]) -> list[Grade]:
        wholes = self._find(answers, self._nearest(answers, self._references))
        points = self._find(answers, [self._points] * len(answers))
        mistakes = self._find(answers, self._nearest(answers, self._mistakes))
        return [self._decide(*case) for case in zip(answers, wholes, points, mistakes, strict=True)]

    def _likeness(self, answers: list[Words], models: list[Words]) -> list[list[float]]:
        embed = self._reader.embed
        cosines = embed([each.mended.text for each in answers]) @ embed([m.text for m in models]).T
        shares = [[coverage(each, model, words_of("")) for model in models] for each in answers]
        likeness: list[list[float]] = (cosines + np.array(shares)).tolist()
        return likeness

    def _nearest(self, answers: list[Words], models: list[Words]) -> list[list[Words]]:
        if len(models) < 2 or not answers:
            return [models] * len(answers)
        order = np.argsort(-np.array(self._likeness(answers, models)), axis=1, kind="stable")
        return [[models[at] for at in row[:NEAREST]] for row in order]

    def _find(self, answers: list[Words], models: list[list[Words]]) -> list[list[_Finding]]:
        pairs = [
            (each, model) for each, some in zip(answers, models, strict=True) for model in some
        ]
        chances = read_in_full(self._reader, pairs, self._question)
        found = (self._finding(*pair, each) for pair, each in zip(pairs, chances, strict=True))
        return [[next(found) for _ in some] for some in models]

    def _finding(self, answer: Words, model: Words, chances: Chances) -> _Finding:
        if is_copy(answer, model):
            return _Finding(model, Standing("correct", 1.0, 0.0), 1.0)
        read = standing(chances, self._risk_cut)
        # A rule overrides the model. Where it overturns a pass, a person should look.
        doubt = WORTH_A_LOOK if read.verdict == "correct" else min(read.doubt, _CLEAR)
        if denied := denial(answer, model):
            proof = feedback.on_denial(denied, answer, model)
            return _Finding(model, Standing("contradictory", 0.0, doubt), 0.0, proof)
        if read.verdict != "irrelevant" and (values := clashes(answer, model)):
            proof = feedback.on_difference("value", *values[0], answer, model)
            if len(model.tokens) <= _BRIEF and len(values) == len(model.reading.quantities):
                return _Finding(model, Standing("contradictory", 0.0, doubt), 0.0, proof)
            if read.credit:
                read = Standing("partial", min(read.credit, 0.5), max(read.doubt, doubt))
            return _Finding(model, read, 0.0, proof)
        return _Finding(model, read, chances.correct)

    def _decide(
        self,
        answer: Words,
        wholes: list[_Finding],
        points: list[_Finding],
        mistakes: list[_Finding],
    ) -> Grade:
        best = _best(wholes)
        mistake = max(mistakes, key=lambda found: found.chance, default=None)
        if mistake and mistake.standing.verdict == "correct":
            wrong, passes = self._wrong[mistake.model.text], best.standing.verdict == "correct"
            to_mistake, to_best = self._likeness([answer], [mistake.model, best.model])[0]
            if not passes or (to_mistake > to_best and mistake.chance > best.chance):
                doubt = max(mistake.standing.doubt, WORTH_A_LOOK * passes)
                return self._known_mistake(answer, wrong, doubt)
            if not wrong.credit:
                doubt = max(best.standing.doubt, WORTH_A_LOOK)
                best = best._replace(standing=best.standing._replace(doubt=doubt))
        if points:
            return self._by_points(answer, best, points)
        return self._by_reference(answer, best)

    def _by_reference(self, answer: Words, found: _Finding) -> Grade:
        said = found.proof or feedback.remark(
            found.standing.verdict, answer, found.model, self._question
        )
        return _grade(found.standing, said, found.model)

    def _by_points(self, answer: Words, whole: _Finding, points: list[_Finding]) -> Grade:
        unmet = [found for found in points if found.standing.verdict != "correct"]
        verdict, _, sure = whole.standing
        doubt = max(found.standing.doubt for found in points)
        at_odds = verdict == "correct" if unmet else verdict == "contradictory"
        if at_odds or (verdict == "contradictory" and len(unmet) < len(points)):
            doubt = max(doubt, WORTH_A_LOOK)
        other_way = verdict == "correct" and sure < _CLEAR and len(self._references) > 1
        if other_way or (whole.proof and not unmet):
            overall = whole.standing._replace(doubt=doubt)
            return self._by_reference(answer, whole._replace(standing=overall))
        earned = [
            (point.weight, found)
            for point, found in zip(self._key.key_points, points, strict=True)
            if found.standing.verdict == "correct"
        ]
        credit = sum(weight for weight, _ in earned) / sum(p.weight for p in self._key.key_points)
        shown = tuple(span for _, met in earned for span in feedback.shared(answer, met.model))
        opposed = [found for found in unmet if found.standing.verdict == "contradictory"]
        named = [quote(found.model.text) for found in opposed or unmet]
        said = f"{'contradicts' if opposed else 'does not say'} {' and '.join(named[:3])}"
        said += f", among {len(named)} points" * (len(named) > 3)
        if not unmet:
            verdict, said = "correct", "makes every key point"
        elif earned:
            verdict, said = "partial", f"is partly right, but {said}"
        elif verdict in ("correct", "partial"):
            verdict = "contradictory" if opposed else "incorrect"
        elif whole.proof or verdict != "incorrect":
            return self._by_reference(answer, whole)
        remark = Remark(f"It {said}.", tuple(dict.fromkeys(shown)))
        return _grade(Standing(verdict, credit, doubt), remark, whole.model)

    def _known_mistake(self, answer: Words, wrong: WrongAnswer, doubt: float) -> Grade:
        verdict: GradeVerdict = (
            "correct" if wrong.credit == 1 else "partial" if wrong.credit else "incorrect"
        )
        spans = [(span.start, span.end) for span in feedback.shared(answer, words_of(wrong.text))]
        said = Remark(
            wrong.feedback.strip() or f"It gives the known wrong answer {quote(wrong.text)}.",
            answer.evidence("mistake", "a", spans or [(0, len(answer.text))]),
        )
        return _grade(Standing(verdict, float(wrong.credit), doubt), said, self._references[0])


def _best(findings: list[_Finding]) -> _Finding:
    """Any reference will do, but contradicting the nearest is not excused by a weak pass."""
    nearest = findings[0]
    best = max(findings, key=lambda found: (found.standing.credit, found.chance))
    if nearest.standing.verdict == "contradictory":
        denied = nearest.proof and any(span.kind == "negation" for span in nearest.proof.evidence)
        if denied or best.standing.verdict != "correct":
            return nearest
        doubt = max(best.standing.doubt, WORTH_A_LOOK * (not nearest.proof))
        return best._replace(standing=best.standing._replace(doubt=doubt))
    return best if best.standing.credit else nearest


def _grade(found: Standing, said: Remark, reference: Words) -> Grade:
    return Grade(
        mark=0.0,
        credit=found.credit,
        verdict=found.verdict,
        review=found.doubt >= REVIEW_FROM,
        feedback=said.feedback,
        evidence=said.evidence,
        reference=reference.text,
        doubt=float(found.doubt),
    )
