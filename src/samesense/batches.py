"""Cutting a stream of texts or pairs into batches."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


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
