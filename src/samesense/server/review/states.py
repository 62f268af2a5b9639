"""Each question as it stands: its answers with their marks, its groups and its proposals."""

from collections import defaultdict
from dataclasses import replace
from typing import Literal, NamedTuple

from samesense.classroom.classwork import Question
from samesense.classroom.closed import parts_of
from samesense.classroom.marking import (
    Marked,
    by_rule,
    credits_given,
    in_order,
    texts_to_read,
    with_grades,
)
from samesense.grading.result import Grade
from samesense.server.review.quiz import MarkScheme, Quiz
from samesense.server.review.suggesting import Lesson, Suggester, Task

Status = Literal["ready", "working", "failed", "no-key", "left-out"]


class QuestionState(NamedTuple):
    """`groups` and `proposals` index `marked`. No proposal counts until the teacher accepts it."""

    question: Question
    scheme: MarkScheme
    status: Status
    marked: list[Marked]
    groups: list[list[int]]
    proposals: dict[int, Grade]
    task: Task | None = None
    lesson: Lesson | None = None  # that the proposals do not yet follow
    error: str = ""
    absent: frozenset[str] = frozenset()  # the students who made no attempt

    def is_doubtful(self, each: Marked) -> bool:
        waits = each.mark is None and bool(each.answer.text) and not each.answer.final
        return bool(self.scheme.points) and (each.review or waits)

    def in_checking_order(self) -> list[list[int]]:
        """The model's groups, then the rest by their text: the most doubtful first.

        Those who made no attempt come last, so that no mark for the blank answers reaches them.
        """
        if self.status == "working":
            return []
        grouped, rest = {at for group in self.groups for at in group}, defaultdict(list)
        for at, each in enumerate(self.marked):
            if at not in grouped:
                text = each.answer.text
                words = sorted(parts_of(text)) if self.question.kind else text.split()
                # One with an error stays alone: "[picture]" is not the answer.
                rest[at if each.answer.error else (each.answer.final, *words)].append(at)

        def urgency(each: Marked) -> tuple[bool, bool, float]:
            doubt = each.grade.doubt if each.grade else 1.0
            return not self.is_doubtful(each), each.own_mark is not None, -doubt

        away = {at for at, each in enumerate(self.marked) if each.answer.student in self.absent}
        groups = [*self.groups, *sorted(rest.values(), key=len, reverse=True)]
        groups = [left for group in groups if (left := [at for at in group if at not in away])]
        groups.sort(key=lambda group: min(urgency(self.marked[at]) for at in group))
        return [*groups, sorted(away)] if away else groups


def question_states(quiz: Quiz, suggester: Suggester, first: int = 0) -> list[QuestionState]:
    """Also set the model to work on what is missing, from the question at `first` on."""
    states = [_state(quiz, question, suggester) for question in quiz.work.questions]
    current, *others = states[first:] + states[:first]
    jobs = [current.task, current.lesson, *(x.task for x in others), *(x.lesson for x in others)]
    suggester.want([job for job in jobs if job])
    return states


def all_marks(quiz: Quiz, states: list[QuestionState]) -> list[Marked]:
    return in_order({each.question.id: each.marked for each in states}, quiz.work.answers)


def _state(quiz: Quiz, question: Question, suggester: Suggester) -> QuestionState:
    scheme, marked, settings = quiz.scheme(question.id), quiz.marked(question.id), quiz.settings
    absent = frozenset(each.id for each in quiz.work.students if not each.attempted)
    state = QuestionState(question, scheme, "ready", marked, [], {}, absent=absent)
    if not scheme.key:
        return state._replace(status="no-key" if scheme.points else "left-out")
    strictness = scheme.key.strictness or settings.strictness
    key = replace(scheme.key, points=scheme.points, strictness=strictness)
    if question.kind:
        return state._replace(marked=by_rule(question, key, marked))
    texts = texts_to_read(each.answer for each in marked)
    task = Task(texts, key, settings.step, settings.edition, settings.multilingual)
    grades, groups, error = suggester.result(task)
    if grades is not None:
        marked = with_grades(marked, grades, key)
    state = state._replace(marked=marked, task=task, error=error)
    if grades is None or groups is None:
        return state._replace(status="failed" if error else "working")
    read = [at for at, each in enumerate(marked) if not each.answer.error]
    state = state._replace(groups=[[read[at] for at in group] for group in groups])
    if not (credits := credits_given(marked, key.points)):
        return state
    lesson = Lesson(task, tuple(credits.items()))
    revised = suggester.revised(lesson)
    # Meanwhile the earlier proposals stay, so that the list does not flicker at every key.
    latest = suggester.last_revised(task) if revised is None else revised
    proposals = {
        at: new
        for at, old, new in zip(read, grades, latest, strict=False)
        if new.cause and marked[at].own_mark is None and old.mark == marked[at].mark != new.mark
        if marked[at].answer.student not in absent
    }
    return state._replace(proposals=proposals, lesson=lesson if revised is None else None)
