"""Cutting a stream of texts or pairs into batches, and working through them."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def batched(
    items: Iterable[Item], most: int, size: Callable[[Item], int], characters: int = 200_000
) -> Iterator[list[Item]]:
    """Yield lists of `most` items, and of fewer where they are long, so that memory stays flat."""
    batch, total = [], 0
    for item in items:
        batch.append(item)
        total += size(item)
        if len(batch) == most or total >= characters:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def overlapped(work: Callable[[Item], Result], batches: Iterable[Item]) -> Iterator[Result]:
    """Map two batches at a time, so that a model reads one while Python reads the other."""
    with ThreadPoolExecutor(2) as pool:
        running: deque[Future[Result]] = deque()
        for batch in batches:
            running.append(pool.submit(work, batch))
            if len(running) == 2:
                yield running.popleft().result()
        yield from (each.result() for each in running)
