"""Where the models run, and how a long job shows its progress."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from types import SimpleNamespace
from typing import Any, NamedTuple, Protocol, TypeVar

import numpy as np

from samesense.batches import batched, overlapped
from samesense.index.matcher import Batch, Matcher
from samesense.index.neighbours import Vectors
from samesense.results import Comparison

TEXTS_AT_ONCE = 2048

Job = TypeVar("Job")
Result = TypeVar("Result")
# Given a total and the name of what it counts, returns a bar with `update(n)`, as tqdm is.
Progress = Callable[[int, str], AbstractContextManager[Any]]


def no_progress(total: int, unit: str) -> AbstractContextManager[Any]:
    return nullcontext(SimpleNamespace(update=lambda count: None))


class Engine(Protocol):
    """Each gives a result for every batch, in order, and all engines give the same."""

    def embed(self, batches: Iterable[list[str]]) -> Iterator[Vectors]: ...

    def compare(self, batches: Iterable[Batch]) -> Iterator[list[Comparison]]: ...


class LocalEngine(NamedTuple):
    matcher: Matcher

    def embed(self, batches: Iterable[list[str]]) -> Iterator[Vectors]:
        return self._map(self.matcher.embed, batches)

    def compare(self, batches: Iterable[Batch]) -> Iterator[list[Comparison]]:
        return self._map(self.matcher.compare, batches)

    def _map(self, work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        method = self.matcher.method
        is_serial = method.pair_model is None or method.threads is not None
        return map(work, jobs) if is_serial else overlapped(work, jobs)


def embed(
    texts: list[str],
    engine: Engine,
    progress: Progress = no_progress,
    meanwhile: Callable[[int], None] | None = None,
) -> Vectors:
    """Fill one array as the batches come, since joining them would take twice the memory.

    `meanwhile` is told how many are done, while the engine may be at the next batch.
    """
    vectors, done = np.zeros((0, 0), np.float32), 0
    with progress(len(texts), "texts embedded") as bar:
        for some in engine.embed(batched(texts, TEXTS_AT_ONCE, len)):
            if not done:
                vectors = np.empty((len(texts), some.shape[1]), np.float32)
            vectors[done : done + len(some)] = some
            done += len(some)
            if meanwhile:
                meanwhile(done)
            bar.update(len(some))
    return vectors
