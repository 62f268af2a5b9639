"""Splitting delimited text into rows, so that one stray quote spoils one row only."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from samesense.tables.decoding import LONGEST_ROW
from samesense.tables.table import Row

_BAD_QUOTE = 'A quote is not closed. Close it, and double any quote inside quotes ("").'


@dataclass(frozen=True, slots=True)
class Dialect:
    """`spaced` is for files with a space after each delimiter; `width` is the header's."""

    delimiter: str
    spaced: bool = False
    width: int = 0

    def parse(self, lines: Iterable[str]) -> list[str] | None:
        """Return the first row's cells, or None if its quotes are wrong."""
        reader = csv.reader(
            lines, delimiter=self.delimiter, skipinitialspace=self.spaced, strict=True
        )
        try:
            return next(reader)
        except csv.Error:
            return None

    def split(self, line: str) -> list[str]:
        """Return a line's cells, taking quotes for ordinary characters."""
        return line.rstrip("\r\n").split(self.delimiter)


def records(lines: Iterator[str], dialect: Dialect, header: int = 0) -> Iterator[Row]:
    """Yield every row, empty ones too, numbered from 1. Row `header` sets the width."""
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_ROW))
    given_back: deque[str] = deque()

    def take(taken: list[str]) -> Iterator[str]:
        size = 0
        while size < LONGEST_ROW:  # past that, an open quote is taken for a mistake
            line = given_back.popleft() if given_back else next(lines, "")
            if not line:
                return
            taken.append(line)
            size += len(line)
            yield line
            if given_back:  # a quote open here was followed before, and came to nothing
                return

    number = 0
    while True:
        taken: list[str] = []
        try:
            cells = dialect.parse(take(taken))
        except StopIteration:
            return
        number += 1
        if cells is None:
            cells = _without_padding(taken, dialect)
        if cells is not None and not _swallows_rows(cells, taken, dialect):
            row = Row(number, tuple(cells))
        else:
            given_back.extendleft(reversed(taken[1:]))
            row = _as_typed(number, taken[0], dialect)
        if number == header:
            dialect = replace(dialect, width=len(row.cells))
        yield row


def _without_padding(taken: list[str], dialect: Dialect) -> list[str] | None:
    """Try again without spaces between a closing quote and the end of its cell."""
    padded = f'" +(?={re.escape(dialect.delimiter)}|[\r\n]|$)'
    lines = iter([*taken[:-1], re.sub(padded, '"', taken[-1])])
    return dialect.parse(lines)


def _swallows_rows(cells: list[str], taken: list[str], dialect: Dialect) -> bool:
    """Whether a stray quote was closed by another, rows further down."""
    if len(taken) == 1 or dialect.width < 2:
        return False
    if len(cells) != dialect.width:
        return any(len(dialect.parse([line]) or ()) == dialect.width for line in taken[1:])
    splits = map(dialect.split, taken)
    whole_rows = all(len(split) == dialect.width and split[0] for split in splits)
    return dialect.delimiter == "\t" and len(taken) > 2 and whole_rows


def _as_typed(number: int, line: str, dialect: Dialect) -> Row:
    """Keep a line's quotes. They are no mistake in `"Yes," he said`, or in unquoted TSV."""
    cells = dialect.split(line)
    if dialect.width == 1:
        cells = [dialect.delimiter.join(cells)]
    paired = dialect.delimiter == "\t" or all(cell.count('"') % 2 == 0 for cell in cells)
    fits = dialect.width in (0, len(cells))
    return Row(number, tuple(cells), None if paired and fits else _BAD_QUOTE)
