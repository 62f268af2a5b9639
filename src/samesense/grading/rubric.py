"""A key with its texts read as words, and what is found when an answer is set against one."""

from typing import NamedTuple

from samesense.grading import feedback
from samesense.grading.feedback import Remark, quote
from samesense.grading.key import Key
from samesense.grading.result import Grade
from samesense.grading.scale import REVIEW_FROM, Standing, verdict_for
from samesense.grading.words import Words, words_of


class Finding(NamedTuple):
    """How an answer stands against `model`, one text of the key."""

    model: Words
    standing: Standing
    chance: float  # that it says what that text says
    proof: Remark | None = None  # of a conflict that the words prove

    @property
    def passes(self) -> bool:
        return self.standing.verdict == "correct"

    def doubted(self, doubt: float) -> "Finding":
        """Return it with at least that doubt."""
        return self._replace(standing=self.standing._replace(doubt=max(self.standing.doubt, doubt)))


class Rubric:
    """Its grades have no mark or signature yet."""

    def __init__(self, key: Key) -> None:
        self.question = words_of(key.question or "")
        self.points = [words_of(point.text) for point in key.key_points]
        self.weights = [point.weight for point in key.key_points]
        whole = key.references or ("; ".join(point.text.rstrip(". ") for point in key.key_points),)
        self.references = [words_of(text) for text in dict.fromkeys(whole)]
        self._wrong = {each.text: each for each in key.wrong_answers}
        self.mistakes = [words_of(text) for text in self._wrong]

    def grade(self, standing: Standing, said: Remark, reference: Words | None = None) -> Grade:
        return Grade(
            mark=0.0,
            credit=standing.credit,
            verdict=standing.verdict,
            review=standing.doubt >= REVIEW_FROM,
            feedback=said.feedback,
            evidence=said.evidence,
            reference=(reference or self.references[0]).text,
            doubt=float(standing.doubt),
        )

    def by_reference(self, answer: Words, found: Finding) -> Grade:
        verdict = found.standing.verdict
        said = found.proof or feedback.remark(verdict, answer, found.model, self.question)
        return self.grade(found.standing, said, found.model)

    def by_mistake(self, answer: Words, mistake: Words, doubt: float) -> Grade:
        wrong = self._wrong[mistake.text]
        spans = [(span.start, span.end) for span in feedback.shared(answer, mistake)]
        said = Remark(
            wrong.feedback.strip() or f"It gives the known wrong answer {quote(wrong.text)}.",
            answer.evidence("mistake", "a", spans or [(0, len(answer.text))]),
        )
        return self.grade(Standing(verdict_for(wrong.credit), float(wrong.credit), doubt), said)
