"""A connection that threads share, on which every change is one transaction.

Writers take turns, and readers see the last commit without waiting. A user's text, id or key
reaches SQL only as a bound parameter.
"""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, ClassVar
from weakref import WeakSet

from samesense.errors import SamesenseError

PATIENCE_SECONDS = 60  # for another writer to finish
_PARAMETERS_AT_ONCE = 500


class Database(ABC):
    name: str  # fit to print
    dialect: ClassVar[Mapping[str, str]]

    def __init__(self) -> None:
        self._link: Any = None
        self._lock = threading.RLock()
        self._is_closed = False
        _OPEN.add(self)

    @abstractmethod
    def _connect(self) -> Any: ...

    @abstractmethod
    def _begin(self, write: bool) -> None: ...

    @abstractmethod
    def _explain(self, error: Exception) -> SamesenseError | None:
        """Word an error of the database, and return None for any other."""

    @abstractmethod
    def _check(self) -> None:
        """Raise if another process has changed it so that this one cannot go on."""

    @property
    def _connection(self) -> Any:
        if self._link is None:
            self._link = self._connect()
        return self._link

    def _disconnect(self) -> None:
        link, self._link = self._link, None
        if link is not None:
            link.close()

    def _before_fork(self) -> None:
        self._disconnect()

    def _bound(self, sql: str) -> str:
        return sql.replace("?", self.dialect["parameter"])

    def run(self, sql: str, *parameters: object) -> list[Any]:
        cursor = self._connection.execute(self._bound(sql), parameters)
        return cursor.fetchall() if cursor.description else []

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        self._connection.cursor().executemany(self._bound(sql), rows)

    def run_among(self, sql: str, items: Sequence[object], *after: object) -> list[Any]:
        """Run a statement whose `IN (...)` stands for these items, however many they are."""
        found = []
        for start in range(0, len(items), _PARAMETERS_AT_ONCE):
            some = items[start : start + _PARAMETERS_AT_ONCE]
            found += self.run(sql.replace("...", ",".join("?" * len(some))), *some, *after)
        return found

    @contextmanager
    def transaction(self, *, write: bool = False, check: bool = True) -> Iterator[None]:
        with self._lock:
            if self._is_closed:
                raise SamesenseError("The index is closed. Open it again.", code="closed")
            try:
                self._begin(write)
                if check:
                    self._check()
                yield
                self.run("COMMIT")
            except BaseException as error:
                with suppress(Exception):  # the database may have undone it already, or be gone
                    self._link.execute("ROLLBACK")
                if isinstance(error, Exception) and (explained := self._explain(error)):
                    raise explained from None
                raise

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._disconnect()

    def busy(self) -> SamesenseError:
        return SamesenseError(
            f"Another writer has held the index {self.name} for {PATIENCE_SECONDS} seconds, and "
            "nothing was changed. Try again when it has finished.",
            code="busy",
        )


_OPEN: WeakSet[Database] = WeakSet()
_held: list[Database] = []


def _hold_all() -> None:
    """A connection must not cross a fork, as a web server's workers make. Each side opens anew."""
    for each in list(_OPEN):
        each._lock.acquire()
        _held.append(each)
        each._before_fork()


def _release_all() -> None:
    while _held:
        _held.pop()._lock.release()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_hold_all, after_in_parent=_release_all, after_in_child=_release_all)
