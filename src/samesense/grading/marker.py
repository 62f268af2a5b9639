"""`Marker`: suggests marks, groups like answers, and learns from the teacher's marks."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from samesense.errors import SamesenseError
from samesense.grading import learning, likeness
from samesense.grading.checks import check_number
from samesense.grading.decision import Weights, mark_for, weights_for
from samesense.grading.examiner import Examiner
from samesense.grading.features import Reader
from samesense.grading.key import Key
from samesense.grading.result import Grade
from samesense.grading.scheme import Scheme
from samesense.limits import replace_surrogates
from samesense.methods.base import BaseMethod

_ANSWERS_AT_ONCE = 512  # enough to batch well, and few enough to bound the working memory


class Marker:
    """Each call is about the answers to one question. Threads may share it."""

    def __init__(self, method: BaseMethod, weights: Weights | None = None) -> None:
        self._weights = weights or weights_for(method)
        self._reader = Reader(method)
        self.signature = f"{method.signature}|grading:{self._weights.digest}"

    def grade(self, answers: Sequence[str], key: Key, *, step: float | None = None) -> list[Grade]:
        """Return a grade for each answer, in order. One that cannot be marked goes to review."""
        _check_step(step)
        answers = [replace_surrogates(answer) for answer in answers]
        examiner = Examiner(key, self._reader, self._weights)
        texts, grades = list(dict.fromkeys(answers)), {}
        for start in range(0, len(texts), _ANSWERS_AT_ONCE):
            some = texts[start : start + _ANSWERS_AT_ONCE]
            for text, grade in zip(some, examiner.grade(some), strict=True):
                mark = mark_for(grade.credit, key.points, step)
                grades[text] = replace(grade, mark=mark, signature=self.signature)
        return [grades[text] for text in answers]

    def revise(
        self,
        answers: Sequence[str],
        grades: Sequence[Grade],
        marked: Mapping[int, float],
        key: Key,
        *,
        step: float | None = None,
    ) -> list[Grade]:
        """Return the grades in the light of `marked`: the teacher's credit (0 to 1) by index.

        Any other answer whose credit moves is a proposal: it has a `cause`, and goes to review.
        Always pass the grades that `grade` gave, never revised ones, with all the marks so far.
        """
        _check_step(step)
        answers = _checked(answers, grades)
        credits = {}
        for index, credit in sorted(marked.items()):
            if index not in range(len(answers)):
                raise SamesenseError(
                    f"There is no answer at index {index!r}. Give marks for the "
                    f"{len(answers)} answers only, counting from 0.",
                    code="bad-index",
                )
            credits[index] = check_number(credit, f"The credit at index {index}", most=1)
        revised = learning.revise(
            answers, grades, credits, Scheme(key), self._reader, self._weights
        )
        return [
            replace(grade, mark=mark_for(grade.credit, key.points, None if at in marked else step))
            for at, grade in enumerate(revised)
        ]

    def groups(self, answers: Sequence[str], grades: Sequence[Grade]) -> list[list[int]]:
        """Return every index once: like answers with one mark together, the doubtful first."""
        answers = _checked(answers, grades)
        return likeness.groups(answers, grades, self._reader)


def _check_step(step: float | None) -> None:
    if step is not None:
        check_number(step, "The step", zero=False)


def _checked(answers: Sequence[str], grades: Sequence[Grade]) -> list[str]:
    if len(answers) != len(grades):
        raise SamesenseError(
            f"There are {len(answers)} answers and {len(grades)} grades. Give a grade for each.",
            code="bad-lengths",
        )
    return [replace_surrogates(answer) for answer in answers]
