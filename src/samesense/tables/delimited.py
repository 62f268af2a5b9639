"""Reading CSV and its relatives, or plain lines where the text has no columns."""

import io
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from samesense.errors import SamesenseError
from samesense.tables.decoding import TextSource
from samesense.tables.formulas import without_apostrophe
from samesense.tables.header import (
    SAMPLE_ROWS,
    extent,
    find_header,
    looks_like_header,
    matches,
    skipped_note,
)
from samesense.tables.records import Dialect, records
from samesense.tables.table import Row, Table

_DELIMITERS = {".csv": ",;\t|", ".tsv": "\t,;|", ".tab": "\t,;|"}  # likeliest first
_SEP_LINE = re.compile(r'"?sep=([^"\r\n])"?[,;\t ]*(?:\r\n?|\n|$)', re.IGNORECASE)
_SAMPLE_CHARACTERS = 500_000


@dataclass(frozen=True, slots=True)
class _Trial:
    """How the file's first rows look with one delimiter."""

    delimiter: str
    rows: Sequence[Row]
    at: int
    matches: int

    @property
    def header(self) -> Row:
        return self.rows[self.at]

    @property
    def width(self) -> int:
        return len(self.header.cells)

    @property
    def spaced(self) -> bool:
        return self.width > 1 and all(cell.startswith(" ") for cell in self.header.cells[1:])

    @property
    def regularity(self) -> float:
        """The share of rows that are as wide as the header."""
        rows = self.rows[self.at :]
        fit = sum(extent(row.cells) <= self.width <= len(row.cells) for row in rows)
        return fit / len(rows)

    @property
    def merit(self) -> tuple[int, bool, float]:
        # A delimiter that occurs nowhere makes one perfectly regular column: that proves nothing.
        return self.matches, self.width > 1, self.regularity if self.width > 1 else 0

    def is_table(self, suffix: str) -> bool:
        """Tell a table from lines of prose, which have commas too."""
        if suffix in _DELIMITERS or self.matches > 1:
            return True
        if self.matches and (self.width > 1 or suffix != ".txt"):
            return looks_like_header(self.header) and (self.at == 0 or self.regularity > 0.8)
        labels = looks_like_header(self.header) and not self.spaced
        return self.width > 1 and self.regularity > 0.8 and (self.delimiter == "\t" or labels)


def read_delimited(
    source: TextSource, suffix: str, expect: Collection[str], notes: list[str]
) -> Table:
    """Open delimited text, finding its delimiter and its header."""
    with source.open() as text:
        sample = text.read(_SAMPLE_CHARACTERS)
    declared = _SEP_LINE.match(sample)
    start = declared.end() if declared else 0
    delimiters = declared[1] if declared else _DELIMITERS.get(suffix, ",\t;|")
    trials = [trial for d in delimiters if (trial := _try(sample[start:], d, expect))]
    if len(trials) < len(delimiters):
        raise SamesenseError(
            f"{source.name} is empty. It needs a header and a row for each item.", code="empty-file"
        )
    best = max(trials, key=lambda trial: trial.merit)
    if not declared and not best.is_table(suffix):
        return Table(source.name, ("text",), _plain_lines(source), notes)
    notes += skipped_note(best.at, best.rows)
    rows = _header_and_rows(source, start, Dialect(best.delimiter, best.spaced), best.header.number)
    return Table(source.name, next(rows).cells, rows, notes)


def _try(sample: str, delimiter: str, expect: Collection[str]) -> _Trial | None:
    parsed = records(io.StringIO(sample, newline=""), Dialect(delimiter))
    rows = list(islice((row for row in parsed if _filled(row.cells)), SAMPLE_ROWS))
    if not rows:
        return None
    at = find_header(rows, expect)
    return _Trial(delimiter, rows, at, matches(rows[at], expect))


def _filled(cells: Sequence[str]) -> int:
    """Like `extent`, but the fence that ends a table pasted from a chat counts as empty."""
    return 0 if cells == ("```",) else extent(cells)


def _header_and_rows(
    source: TextSource, start: int, dialect: Dialect, header: int
) -> Iterator[Row]:
    width = 0
    with source.lines(start) as lines:
        for number, cells, error in islice(records(lines, dialect, header), header - 1, None):
            width, filled = width or len(cells), _filled(cells)
            if not filled and number > header:
                continue
            if filled > width:
                cells = (*cells[: width - 1], dialect.delimiter.join(cells[width - 1 :]))
                if width > 1 and not error:
                    error = (
                        f"The row has {filled} cells and the header {width}; the last column "
                        f"keeps the rest. Put quotes around text that holds {dialect.delimiter!r}."
                    )
            cells, undecodable = source.mend(cells[:width] + ("",) * (width - len(cells)))
            yield Row(number, tuple(map(without_apostrophe, cells)), undecodable or error)


def _plain_lines(source: TextSource) -> Iterator[Row]:
    with source.lines() as lines:
        for number, line in enumerate(lines, 1):
            if line.strip():
                yield Row(number, *source.mend((line.rstrip("\r\n"),)))
