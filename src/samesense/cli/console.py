"""Notices and progress. They go to stderr, so that stdout holds only data."""

import sys
from contextlib import AbstractContextManager
from typing import Any


def notice(message: str) -> None:
    print(message, file=sys.stderr)


def progress(total: int | None = None, unit: str = "rows") -> AbstractContextManager[Any]:
    """Return a bar with `update(n)`, which shows on a terminal only."""
    from tqdm import tqdm

    bar: AbstractContextManager[Any] = tqdm(
        total=total, unit=f" {unit}", disable=None, leave=False, delay=0.5
    )
    return bar


def printable(text: str) -> str:
    """Keep a user's text on one line, and its control characters from acting on the terminal."""
    return "".join(c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in text)
