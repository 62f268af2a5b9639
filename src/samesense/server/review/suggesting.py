"""The model's suggestions, worked out in the background so that the page never waits."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from samesense.errors import SamesenseError
from samesense.grading.key import Key
from samesense.grading.result import Grade

if TYPE_CHECKING:
    from samesense.grading.marker import Marker

_AT_ONCE = 32  # answers, between looks at which question the teacher has open

log = logging.getLogger(__name__)


class Task(NamedTuple):
    """One question. The key is without its points, which change no reading."""

    texts: tuple[str, ...]
    key: Key
    points: float
    step: float | None


class Suggestions:
    """A question's grades before any teaching, and its groups, by index."""

    def __init__(self, marker: "Marker", task: Task, read: Mapping[str, Grade]) -> None:
        self._marker, self._task = marker, task
        self.grades = [read[text] for text in task.texts]
        self.grades = self._revise({})  # which sets the marks by the points and the step
        self.groups = marker.groups(task.texts, self.grades)
        self._last: tuple[Mapping[int, float], list[Grade]] = ({}, self.grades)

    def revised(self, credits: Mapping[int, float]) -> list[Grade]:
        last = self._last
        if last[0] != credits:
            last = self._last = (credits, self._revise(credits))
        return last[1]

    def _revise(self, credits: Mapping[int, float]) -> list[Grade]:
        texts, key, points, step = self._task
        priced = replace(key, points=points)
        return self._marker.revise(texts, self.grades, credits, priced, step=step)


class Suggester:
    """`load` is called when the first answers need it, and may take minutes or fail."""

    def __init__(self, load: Callable[[], "Marker"]) -> None:
        self._load = load
        self._marker: Marker | None = None
        self._read: dict[Key, dict[str, Grade]] = defaultdict(dict)
        self._results: dict[Task, Suggestions | str] = {}
        self._wanted: Sequence[Task] = ()
        self._lock = threading.Lock()
        self._worker: threading.Thread | None = None
        self.changes = 0  # grows whenever there is more to show

    def want(self, tasks: Sequence[Task]) -> None:
        """Work on these, in this order, in place of what was wanted before."""
        with self._lock:
            self._wanted = tasks
            if self._worker is None and self._next():
                self._worker = threading.Thread(target=self._work, daemon=True)
                self._worker.start()

    def result(self, task: Task) -> Suggestions | str | None:
        """Return the suggestions, or why they failed, or None while they are to come."""
        return self._results.get(task)

    def progress(self, task: Task) -> tuple[int, int]:
        """Return the answers read and their number. Both are 0 while the model loads."""
        if self._marker is None:
            return 0, 0
        read = self._read.get(task.key, {})
        return sum(text in read for text in task.texts), len(task.texts)

    def retry(self) -> None:
        with self._lock:
            self._results = {t: r for t, r in self._results.items() if not isinstance(r, str)}
            self.changes += 1

    def stop(self) -> None:
        """Let a pass through the model end, since exiting during one can crash."""
        self.want(())
        if (worker := self._worker) and self._marker:
            worker.join(timeout=10)

    def _next(self) -> Task | None:
        return next((task for task in self._wanted if task not in self._results), None)

    def _work(self) -> None:
        while True:
            with self._lock:
                if (task := self._next()) is None:
                    self._worker = None
                    return
            result: Suggestions | str | None
            try:
                result = self._advance(task)
            except SamesenseError as error:
                result = str(error)
            except Exception as error:  # the page would otherwise wait for ever
                log.exception("Marking failed")
                result = f"Marking failed ({type(error).__name__}: {error})."
            with self._lock:
                if result is not None:
                    # A model that does not load fails every question, and is tried once.
                    for each in [task] if self._marker else self._wanted:
                        self._results[each] = result
                self.changes += 1

    def _advance(self, task: Task) -> Suggestions | None:
        if self._marker is None:
            self._marker = self._load()
            return None
        read = self._read[task.key]
        unread = [text for text in dict.fromkeys(task.texts) if text not in read][:_AT_ONCE]
        if not unread:
            return Suggestions(self._marker, task, read)
        read.update(zip(unread, self._marker.grade(unread, task.key), strict=True))
        return None
