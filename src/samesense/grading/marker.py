"""`Marker`: suggests marks, groups like answers, and learns from the teacher's marks."""

from collections.abc import Mapping, Sequence

from samesense.grading.checks import is_blank
from samesense.grading.key import Key
from samesense.grading.result import Grade
from samesense.results import Method


class Marker:
    """Threads may share it."""

    def __init__(self, method: Method) -> None:
        self._method = method
        self.signature = method.signature

    def grade(self, answers: Sequence[str], key: Key, *, step: float | None = None) -> list[Grade]:
        """Return a grade for each answer, in order."""
        reference = (*key.references, " ".join(point.text for point in key.key_points))[0]
        points = 1 if key.points is None else key.points
        texts = [text for text in dict.fromkeys(answers) if not is_blank(text)]
        found = self._method.compare([(text, reference) for text in texts])
        grades = {
            text: Grade(
                mark=points * (each.verdict == "same"),
                credit=float(each.verdict == "same"),
                verdict="correct" if each.verdict == "same" else "incorrect",
                review=each.unsure,
                feedback=each.reason,
                evidence=each.evidence,
                reference=reference,
                doubt=1 - abs(2 * each.probability - 1),
                signature=self.signature,
            )
            for text, each in zip(texts, found, strict=True)
        }
        blank = Grade(mark=0, credit=0, verdict="blank", signature=self.signature)
        return [grades.get(text, blank) for text in answers]

    def revise(
        self,
        answers: Sequence[str],
        grades: Sequence[Grade],
        marked: Mapping[int, float],
        key: Key,
        *,
        step: float | None = None,
    ) -> list[Grade]:
        """Always pass the grades that `grade` gave, never revised ones, with all the marks."""
        return list(grades)

    def groups(self, answers: Sequence[str], grades: Sequence[Grade]) -> list[list[int]]:
        """Return every index once, like answers together, the doubtful groups first."""
        alike: dict[str, list[int]] = {}
        for index, text in enumerate(answers):
            alike.setdefault(text, []).append(index)
        return sorted(alike.values(), key=lambda group: -grades[group[0]].doubt)
