"""Suggestions and proposals, worked out in the background so that the page never waits."""

import json
import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from samesense.classroom.classwork import short_id
from samesense.errors import SamesenseError
from samesense.grading.decision import mark_for
from samesense.grading.key import Key
from samesense.grading.result import Grade
from samesense.server.review.session import Session

if TYPE_CHECKING:
    from samesense.grading.marker import Marker

Load = Callable[[], "Marker"]

_AT_ONCE = 32  # answers, between looks at which question the teacher has open

log = logging.getLogger(__name__)


class Task(NamedTuple):
    """All that a question's suggestions depend on."""

    texts: tuple[str, ...]
    key: Key
    step: float | None
    edition: int
    multilingual: bool  # changes only with the edition

    @property
    def reading(self) -> str:
        """Names what a text's credit depends on. Sessions store it, so it must never change."""
        key = self.key
        parts = [(each.text, float(each.weight)) for each in key.key_points]
        wrong = [(each.text, each.feedback, float(each.credit)) for each in key.wrong_answers]
        fields = key.references, key.question, parts, wrong, key.strictness or "normal"
        return short_id(json.dumps([*fields, self.edition]))

    @property
    def id(self) -> str:
        return short_id(self.reading, str(self.key.points), str(self.step), *self.texts)


class Lesson(NamedTuple):
    """The teacher's credits for some of a task's texts, from which proposals are made."""

    task: Task
    credits: tuple[tuple[int, float], ...]


class Suggested(NamedTuple):
    """Each is None until it is known. `groups` index the task's texts."""

    grades: list[Grade] | None = None
    groups: list[list[int]] | None = None
    error: str = ""


class Suggester:
    """A model is loaded when something first needs it, which may take minutes or fail."""

    def __init__(self, load: Load, session: Session, multilingual: Load | None = None) -> None:
        self._usual, self._multilingual, self._session = load, multilingual or load, session
        self._markers: dict[Load, Marker] = {}
        self._is_loading = False
        self._read: dict[str, dict[str, Grade]] = {}
        self._results: dict[Task, Suggested] = {}
        self._learnt: dict[Task, tuple[Lesson, list[Grade]]] = {}
        self._wanted: Sequence[Task | Lesson] = ()
        self._lock = threading.Lock()
        self._worker: threading.Thread | None = None
        self.changes = 0  # grows whenever there is more to show

    def want(self, jobs: Sequence[Task | Lesson]) -> None:
        """Work on these, in this order, in place of what was wanted before."""
        with self._lock:
            self._wanted = jobs
            if self._worker is None and self._next():
                self._worker = threading.Thread(target=self._work, daemon=True)
                self._worker.start()

    def result(self, task: Task) -> Suggested:
        """What the session has saved is there at once, and needs no model."""
        if task not in self._results:
            with self._session.reading() as db:
                groups = db.groups(task.id)
            grades = self._grades(task)
            self._results.setdefault(task, Suggested(grades, None if grades is None else groups))
        return self._results[task]

    def revised(self, lesson: Lesson) -> list[Grade] | None:
        """Return the grades as the teacher's marks revise them, or None while those are to come."""
        learnt, grades = self._learnt.get(lesson.task, (None, None))
        return grades if learnt == lesson else None

    def last_revised(self, task: Task) -> list[Grade]:
        return self._learnt[task][1] if task in self._learnt else []

    def progress(self, task: Task) -> tuple[int, int]:
        """Return the answers read and their number. Both are 0 while the model loads."""
        if self._loader(task) not in self._markers:
            return 0, 0
        return sum(map(self._saved(task).__contains__, task.texts)), len(task.texts)

    def retry(self) -> None:
        with self._lock:
            self._results = {task: each for task, each in self._results.items() if not each.error}
            self._learnt = {}
            self.changes += 1

    def stop(self) -> None:
        """Let a pass through the model end, since exiting during one can crash."""
        self.want(())
        if (worker := self._worker) and not self._is_loading:
            worker.join(timeout=10)

    def _loader(self, job: Task | Lesson) -> Load:
        task = job.task if isinstance(job, Lesson) else job
        return self._multilingual if task.multilingual else self._usual

    def _saved(self, task: Task) -> dict[str, Grade]:
        if (reading := task.reading) not in self._read:
            with self._session.reading() as db:
                self._read.setdefault(reading, db.grades(reading))
        return self._read[reading]

    def _grades(self, task: Task) -> list[Grade] | None:
        saved = self._saved(task)
        if any(text not in saved for text in task.texts):
            return None
        grades = map(saved.__getitem__, task.texts)
        return [replace(x, mark=mark_for(x.credit, task.key.points, task.step)) for x in grades]

    def _is_done(self, job: Task | Lesson) -> bool:
        if isinstance(job, Lesson):
            return self.revised(job) is not None
        result = self._results.get(job, Suggested())
        return result.groups is not None or bool(result.error)

    def _next(self) -> Task | Lesson | None:
        return next((job for job in self._wanted if not self._is_done(job)), None)

    def _work(self) -> None:
        while True:
            with self._lock:
                if (job := self._next()) is None:
                    self._worker = None
                    return
                self._is_loading = self._loader(job) not in self._markers
            try:
                self._advance(job)
            except SamesenseError as error:
                self._fail(job, str(error))
            except Exception as error:  # the page would otherwise wait for ever
                log.exception("Marking failed")
                self._fail(job, f"Marking failed ({type(error).__name__}: {error}).")
            self.changes += 1

    def _fail(self, job: Task | Lesson, why: str) -> None:
        """A model that does not load fails every question, and is tried once."""
        load = self._loader(job)
        with self._lock:
            alike = [each for each in self._wanted if self._loader(each) is load]
            for each in [job] if load in self._markers else alike:
                if isinstance(each, Lesson):
                    self._learnt[each.task] = each, []
                elif not self._is_done(each):
                    self._results[each] = self._results.get(each, Suggested())._replace(error=why)

    def _advance(self, job: Task | Lesson) -> None:
        if (marker := self._markers.get(load := self._loader(job))) is None:
            self._markers[load] = load()
        elif isinstance(job, Lesson):
            (texts, key, step, *_), grades = job.task, self._grades(job.task) or []
            revised = marker.revise(texts, grades, dict(job.credits), key, step=step)
            self._learnt[job.task] = job, revised
        elif (found := self._grades(job)) is not None:
            groups = marker.groups(job.texts, found)
            with self._session.writing() as db:
                db.add_groups(job.id, groups)
            self._results[job] = Suggested(found, groups)
        else:
            saved = self._saved(job)
            unread = [text for text in dict.fromkeys(job.texts) if text not in saved][:_AT_ONCE]
            read = dict(zip(unread, marker.grade(unread, job.key), strict=True))
            with self._session.writing() as db:
                db.add_grades(job.reading, read)
            saved.update(read)
