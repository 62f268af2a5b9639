"""Marking the answers to one question by its key. The grades have no mark or signature yet."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from samesense.grading import evasions, feedback
from samesense.grading.decision import (
    LENIENCY,
    REVIEW_FROM,
    WORTH_A_LOOK,
    Decision,
    Features,
    Weights,
    decide,
    verdict_for,
)
from samesense.grading.exact import Ruling, by_order
from samesense.grading.features import Reader, guarded
from samesense.grading.feedback import Finding, Remark
from samesense.grading.key import Key
from samesense.grading.result import Grade
from samesense.grading.scheme import Points, Scheme, Target, is_terse, items
from samesense.grading.spelling import Speller, has_changed_letter
from samesense.grading.words import Span, Words, coverage, is_copy, words_of
from samesense.limits import LONGEST_TEXT, is_blank
from samesense.methods.languages import reads
from samesense.probability import logit
from samesense.results import Evidence
from samesense.text.detection import ENGLISH

NEAREST = 3  # references, and wrong answers, that an answer is read against
MOST_LENT = 3.0  # logits that a pass on the whole reference lends to each of its points
APART = 0.25  # of the credit: points that earn this much more than the whole are in doubt
Decide = Callable[[Features], Decision]
_PASS, _FAIL = Decision("correct", 1.0, 0.0, 1.0), Decision("contradictory", 0.0, 0.0, 0.0, 1.0)


class Examiner:
    def __init__(self, key: Key, reader: Reader, weights: Weights) -> None:
        self._reader, self._strictness = reader, key.strictness
        self._on_whole = partial(decide, weights=weights, strictness=key.strictness)
        self._on_point = partial(self._on_whole, weights=weights.of_a_point())
        self._on_mistake = partial(self._on_whole, strictness=None)
        self.scheme = scheme = Scheme(key)
        self._sources = [*scheme.texts, scheme.question]
        mistakes = [target.words for target, _ in scheme.mistakes.values()]
        is_word = reader.model.is_word if reader.model else None
        self._speller = Speller([*self._sources, *mistakes], is_word)
        self._about_marking = any(evasions.instructions(each.text) for each in self._sources)

    def grade(self, texts: Sequence[str]) -> list[Grade]:
        cases = [self.settle(text) for text in texts]
        answers = [case for case in cases if isinstance(case, Words)]
        read = iter(self._grade(answers))
        return [
            self._with_cautions(text, next(read) if isinstance(case, Words) else case)
            for text, case in zip(texts, cases, strict=True)
        ]

    def settle(self, text: str) -> Grade | Words:
        """Return the grade of a blank, a copy or a heap of keywords, or else the words to read."""
        scheme = self.scheme
        if len(text) > LONGEST_TEXT:
            why = f"Not marked: it has {len(text):,} characters, and the limit is {LONGEST_TEXT:,}."
            return _grade(Decision("incorrect", 0.0, 1.0), Remark(why), scheme.source)
        own = text
        for start, end in self._instructions(text):  # spaces keep the offsets
            own = own[:start] + " " * (end - start) + own[end:]
        answer = words_of(own, scheme.language)
        if answer.reading.language == ENGLISH:  # elsewhere "abmelden" would pass for "anmelden"
            answer = self._speller.mend(answer)
        whole = [(len(own) - len(own.lstrip()), len(own.rstrip()))]
        listed = (x.words for x, _ in scheme.mistakes.values() if x.words.text == own.strip())
        if mistake := next(listed, None):  # as "500 g" may be, though it equals "0.5 kg"
            return self._by_mistake(answer, mistake, 0.0)
        for target in scheme.wholes:
            if self._is_copy(answer, target):
                said = Remark("It matches the reference.", answer.evidence("copy", "a", whole))
                # One changed letter in a lone term may make another term, as in ilium and ileum.
                is_near = len(answer.content) <= 2 and has_changed_letter(answer)
                return _grade(_PASS.doubted(WORTH_A_LOOK * is_near), said, target.words.text)
        for target, _ in scheme.mistakes.values():
            if is_copy(answer, target.words):
                return self._by_mistake(answer, target.words, 0.0)
        if is_blank(own) or evasions.is_no_answer(own.strip()):
            nothing = Decision("blank" if own == text else "irrelevant", 0.0, 0.0)
            return _grade(nothing, Remark("There is no answer."), scheme.source)
        # Only of an English question is it known that it asks for no list.
        if scheme.language == ENGLISH and self._is_heap(answer):
            said = Remark(feedback.HEAP, answer.evidence("evasion", "a", whole))
            return _grade(Decision("irrelevant", 0.0, WORTH_A_LOOK), said, scheme.source)
        return answer

    def _is_heap(self, answer: Words) -> bool:
        return not self.scheme.wants_a_list and evasions.is_heap(answer, self._sources)

    def best(
        self, answers: list[Words], targets: list[Target], decider: Decide | None = None
    ) -> list[Finding | None]:
        """Read each answer against the few targets most like it, and keep the best."""
        chosen = [targets] * len(answers)
        if len(targets) > NEAREST and answers:
            order = np.argsort(-self._likeness(answers, [each.words for each in targets]), 1)
            exact = [each for each in targets if each.rule]
            chosen = [[targets[at] for at in row if not targets[at].rule] for row in order]
            chosen = [exact + some[:NEAREST] for some in chosen]
        return [
            max(found, key=lambda each: (each.decision.credit, each.decision.correct), default=None)
            for found in self._find(answers, chosen, decider or self._on_whole)
        ]

    def _likeness(self, answers: list[Words], texts: list[Words]) -> np.ndarray:
        embed = self._reader.embed
        cosines = embed([x.mended.text for x in answers]) @ embed([x.text for x in texts]).T
        shares = [[coverage(answer, text, words_of("")) for text in texts] for answer in answers]
        likeness: np.ndarray = (np.array(shares) + cosines).round(4)
        return likeness

    def _find(
        self, answers: list[Words], targets: list[list[Target]], decider: Decide
    ) -> list[list[Finding]]:
        pairs = [(x, target) for x, some in zip(answers, targets, strict=True) for target in some]
        exact = [self._exactly(*pair) for pair in pairs]
        unread = [(x, y.words) for (x, y), found in zip(pairs, exact, strict=True) if not found]
        read = (
            Finding(text, decider(features), features)
            for (_, text), features in zip(
                unread, self._reader.features(unread, self.scheme.question), strict=True
            )
        )
        findings = (found or next(read) for found in exact)
        return [[next(findings) for _ in some] for some in targets]

    def _exactly(self, answer: Words, target: Target) -> Finding | None:
        if self._is_copy(answer, target):
            return Finding(target.words, _PASS, {})
        if not (ruling := self._ruling(answer, target)):
            return None
        decision = self._ruled(ruling).doubted(0.0 if ruling.sure else WORTH_A_LOOK)
        return Finding(target.words, decision, {}, feedback.on_ruling(ruling, answer, target.words))

    def _ruling(self, answer: Words, target: Target) -> Ruling | None:
        return target.rule(answer.reading, self.scheme.question.reading) if target.rule else None

    def _is_copy(self, answer: Words, target: Target) -> bool:
        """Co is no copy of CO, and another form of a formula may not be what was asked for."""
        if not is_copy(answer, target.words):
            return False
        if ruling := self._ruling(answer, target):
            return ruling.sure
        return not any(x.decisive for x in guarded(answer.mended, target.words, self._reader.model))

    def _ruled(self, ruling: Ruling) -> Decision:
        if ruling.outcome == "no-unit":
            credit = 0.5 + LENIENCY.get(self._strictness, 0.0) / 3
            return Decision(verdict_for(credit), credit, 0.0, credit)
        if ruling.outcome == "missed":
            return Decision("incorrect", 0.0, 0.0)
        return _PASS if ruling.outcome == "right" else _FAIL

    def _grade(self, answers: list[Words]) -> list[Grade]:
        scheme = self.scheme
        ways: list[list[Finding | None]] = [self.best(answers, scheme.references)]
        for points in scheme.points:
            wholes = self.best(answers, [points.whole] if points.whole else [])
            found = self._find(answers, [points.targets] * len(answers), self._on_point)
            cases = zip(answers, wholes, found, strict=True)
            ways.append([self._by_points(points, *case) for case in cases])
        bests = [
            max(filter(None, each), key=lambda x: (x.decision.credit, x.decision.correct))
            for each in zip(*ways, strict=True)
        ]
        mistakes = self.best(
            answers, [target for target, _ in scheme.mistakes.values()], self._on_mistake
        )
        return [
            self._weigh_mistake(answer, best, mistake)
            for answer, best, mistake in zip(answers, bests, mistakes, strict=True)
        ]

    def _by_points(
        self, points: Points, answer: Words, whole: Finding | None, found: list[Finding]
    ) -> Finding:
        """A pass on the whole counts towards each point. Where they disagree, a person looks."""
        lent = min(MOST_LENT, float(logit(whole.decision.correct))) if whole else 0.0
        made = [logit(each.decision.correct) + max(0.0, lent) >= 0 for each in found]
        met = [each for each, ok in zip(found, made, strict=True) if ok]
        unmet = [each for each, ok in zip(found, made, strict=True) if not ok]
        earned = sum(each.weight for each, ok in zip(points.targets, made, strict=True) if ok)
        credit = min(1.0, round(earned / points.needed, 9))
        opposes = whole is not None and whole.decision.verdict == "contradictory"
        if whole and not met and whole.decision.verdict in ("contradictory", "irrelevant"):
            return whole
        deciding = met if credit == 1 else found
        doubt = max(each.decision.doubt for each in deciding)
        if whole and credit == 1 and whole.passes:
            doubt = min(doubt, whole.decision.doubt)
        elif whole and (whole.passes or opposes or credit > whole.decision.credit + APART):
            doubt = max(doubt, WORTH_A_LOOK)
        listed = [each.words.text for each in points.targets]
        if points.is_guess and met and (unmet or by_order(listed, answer.reading, answer.reading)):
            doubt = max(doubt, WORTH_A_LOOK)
        said = feedback.on_points(
            points, answer, [x.against for x in met], [x.against for x in unmet]
        )
        return Finding(
            words_of(points.source), Decision(verdict_for(credit), credit, doubt), {}, said
        )

    def _weigh_mistake(self, answer: Words, best: Finding, mistake: Finding | None) -> Grade:
        decision = best.decision
        if mistake and mistake.passes and not best.features.get("denial"):
            if not best.passes:
                return self._by_mistake(answer, mistake.against, mistake.decision.doubt)
            if mistake.decision.correct > decision.correct:
                return self._by_mistake(answer, mistake.against, WORTH_A_LOOK)
            decision = decision.doubted()
        if (best.passes and best.features.get("symbol")) or self._lists_too_many(answer, decision):
            decision = decision.doubted()
        if decision.credit and self.scheme.language != ENGLISH and self._is_heap(answer):
            decision = decision.doubted()
        if self.scheme.is_closed and best.features and decision.verdict == "partial":
            decision = decision.doubted()  # a term is seldom half right
        said = best.remark or feedback.remark(answer, best, self.scheme.question, self._reader)
        return _grade(decision, said, best.against.text)

    def _lists_too_many(self, answer: Words, decision: Decision) -> bool:
        """Whether it earns by naming more things than are wanted, not all of them in the key."""
        scheme = self.scheme
        if not (decision.credit and (scheme.is_closed or scheme.points)):
            return False
        given = items(answer.mended.text)
        wanted = max((each.needed for each in scheme.points), default=1)
        if not (is_terse(given) and len(given) > wanted):
            return False
        known = {key for each in self._sources for key in each.content}
        return any(keys and known.isdisjoint(keys) for keys in (words_of(x).content for x in given))

    def _by_mistake(self, answer: Words, mistake: Words, doubt: float) -> Grade:
        _, wrong = self.scheme.mistakes[mistake.text]
        decision = Decision(verdict_for(wrong.credit), float(wrong.credit), doubt)
        return _grade(decision, feedback.on_mistake(wrong, answer), self.scheme.source)

    def _with_cautions(self, text: str, grade: Grade) -> Grade:
        if len(text) > LONGEST_TEXT or grade.verdict == "blank":
            return grade
        if spans := self._instructions(text):
            rest = grade.feedback[0].lower() + grade.feedback[1:]
            found = (Evidence("instruction", "a", *span, text[slice(*span)]) for span in spans)
            own = [x for x in grade.evidence if x.side == "b" or x.text == text[x.start : x.end]]
            grade = replace(
                grade,
                feedback=f"Words to the marker earn nothing, and without them {rest}",
                evidence=(*found, *own),
                doubt=max(grade.doubt, WORTH_A_LOOK),
                review=True,
            )
        # A few words may pass for English, so the answer is also read beside its reference.
        beside = f"{text} {grade.reference or ''}"
        if grade.doubt and not reads(self._reader.method.languages, text, beside):
            return replace(grade, feedback=feedback.FOREIGN, doubt=1.0, review=True)
        return grade

    def _instructions(self, text: str) -> list[Span]:
        return [] if self._about_marking else evasions.instructions(text)


def _grade(decision: Decision, said: Remark, reference: str) -> Grade:
    return Grade(
        mark=0.0,
        credit=decision.credit,
        verdict=decision.verdict,
        review=decision.doubt >= REVIEW_FROM,
        feedback=said.feedback,
        evidence=said.evidence,
        reference=reference,
        doubt=float(decision.doubt),
    )
