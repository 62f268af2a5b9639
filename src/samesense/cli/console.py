"""What reaches the terminal. Notices and progress go to stderr, so that stdout holds only data."""

import re
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any, TextIO

from samesense.tables import TableWriter
from samesense.wording import counted, escape_controls

# In an address, which a Path leaves with one slash, or as a setting. A port is no password, and
# nor is the word with which our own messages show the form.
_PASSWORD = re.compile(
    r"(\w:/+[^\s:/\[]*:)(?!PASSWORD@)(?:\S*|(?!\d+\b)[^@\n]*(?:@\S*)?)(?=@)"
    r"|(password ?= ?)(?:'[^']*'|[^\s&]+)"
)


class EscapingStream:
    """Stands for stdout, so that no `print` obeys a user's text. Tables use `buffer` instead."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(escape_controls(text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def for_stderr(message: str) -> str:
    """Any argument may be quoted in an error, and may be a database's address."""
    return escape_controls(_PASSWORD.sub(r"\1\2***", message))


def notice(message: str) -> None:
    print(for_stderr(message), file=sys.stderr)


def tell_of_writing(writers: Sequence[TableWriter]) -> None:
    for note in dict.fromkeys(note for writer in writers for note in writer.notes):
        notice(note)
    if escaped := sum(writer.escaped for writer in writers):
        notice(
            f"{counted(escaped, 'cell')} got a leading apostrophe, so that no spreadsheet runs "
            "text as a formula. Pass --verbatim to leave it out."
        )


def progress(total: int | None = None, unit: str = "rows") -> AbstractContextManager[Any]:
    """Return a bar with `update(n)`, which shows on a terminal only."""
    from tqdm import tqdm

    bar: AbstractContextManager[Any] = tqdm(
        total=total, unit=f" {unit}", disable=None, leave=False, delay=0.5
    )
    return bar


def printable(text: str) -> str:
    """Keep a user's text on one line, and spell out every character that would not show."""
    return "".join(c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in text)
