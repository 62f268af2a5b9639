"""Marking a whole class, question by question."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from samesense.grading.checks import LONGEST_TEXT
from samesense.grading.classwork import Answer, Classwork, Marked
from samesense.grading.corrections import Correction
from samesense.grading.key import Key
from samesense.grading.marker import Marker
from samesense.grading.result import Grade


def mark_class(
    marker: Marker,
    classwork: Classwork,
    keys: Mapping[str, Key],
    corrections: Mapping[int, Correction],
    *,
    step: float | None = None,
    advance: Callable[[int], object] = lambda count: None,
) -> list[Marked]:
    """Return an item for every answer, in order. `advance` hears how many more are done."""
    marked, places = [], defaultdict(list)
    for at, answer in enumerate(map(_within_limit, classwork.answers)):
        marked.append(Marked(answer, None, *corrections.get(at, ())))
        if answer.question in keys and not answer.error:
            places[answer.question].append(at)
    for question, own in places.items():
        grades = _grades(marker, [marked[at] for at in own], keys[question], step)
        for at, grade in zip(own, grades, strict=True):
            marked[at] = replace(marked[at], grade=_beside_platform(grade, marked[at].answer))
        advance(len(own))
    return marked


def _within_limit(answer: Answer) -> Answer:
    if len(answer.text) <= LONGEST_TEXT:
        return answer
    return replace(
        answer,
        error=f"The answer has {len(answer.text):,} characters, and the limit is "
        f"{LONGEST_TEXT:,}. Mark it yourself.",
    )


def _grades(marker: Marker, own: Sequence[Marked], key: Key, step: float | None) -> list[Grade]:
    """An answer that the teacher marked keeps its first suggestion, for comparison."""
    texts = [each.answer.text for each in own]
    grades = marker.grade(texts, key, step=step)
    credits = {
        at: min(max(each.own_mark / key.points, 0), 1)
        for at, each in enumerate(own)
        if each.own_mark is not None and key.points
    }
    if not credits:
        return grades
    revised = marker.revise(texts, grades, credits, key, step=step)
    return [grades[at] if at in credits else grade for at, grade in enumerate(revised)]


def _beside_platform(grade: Grade, answer: Answer) -> Grade:
    """Points that the platform has given are not taken away unseen."""
    if answer.by_teacher or (answer.platform_mark or 0) <= grade.mark + 0.005:
        return grade
    said = f"{grade.feedback} The platform gave it {answer.platform_mark:g}."
    return replace(grade, review=True, feedback=said)
