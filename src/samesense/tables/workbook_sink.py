"""Writing xlsx a row at a time. Text is always a text cell, never a formula or a link."""

import datetime
import math
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from decimal import Decimal
from pathlib import Path
from typing import Any

from samesense.errors import SamesenseError
from samesense.tables.table import Cell, cell_text

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
_MAX_CELL = 32_767  # in UTF-16 units, of which an emoji takes two
_PIECE = 16_000
_MAX_DIGITS = 15
_OVERFLOW = "Long cells"
_FORMATS = {
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.date: "yyyy-mm-dd",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}


class _Sheet:
    def __init__(self, book: Any, notes: list[str]) -> None:
        self._book = book
        self._notes = notes
        self._sheet = book.add_worksheet()
        self._sheet.freeze_panes(1, 0)
        self._formats = {kind: book.add_format({"num_format": f}) for kind, f in _FORMATS.items()}
        self._row = 0
        self._overflow: Any = None
        self._long_cells = 0

    def write(self, cells: Sequence[Cell]) -> None:
        if self._row >= MAX_ROWS or len(cells) > MAX_COLUMNS:
            raise SamesenseError(
                f"An xlsx sheet holds {MAX_ROWS:,} rows and {MAX_COLUMNS:,} columns, and this "
                "table has more. Write a .csv or .parquet file instead.",
                code="too-large-for-xlsx",
            )
        for column, cell in enumerate(cells):
            if isinstance(cell, bool):
                self._sheet.write_boolean(self._row, column, cell)
            elif _is_number(cell):
                self._sheet.write_number(self._row, column, cell)
            elif _is_date(cell):
                self._sheet.write_datetime(self._row, column, cell, self._formats[type(cell)])
            elif text := cell_text(cell):
                if self._row == 0:
                    self._sheet.set_column(column, column, 20)  # dates show as ### in less
                _write_text(self._sheet, self._row, column, self._fitted(text))
        self._row += 1

    def _fitted(self, text: str) -> str:
        """Move the rest of an overlong text to a second sheet, so one cell cannot stop a run."""
        if len(text) <= _PIECE or len(text.encode("utf-16-le")) <= 2 * _MAX_CELL:
            return text
        if self._overflow is None:
            self._overflow = self._book.add_worksheet(_OVERFLOW)
            self._notes.append(
                f"An xlsx cell holds {_MAX_CELL:,} characters. Longer ones, the first in row "
                f"{self._row + 1}, continue on the sheet {_OVERFLOW!r}."
            )
        for column, start in enumerate(range(_PIECE, len(text), _PIECE)):
            _write_text(self._overflow, self._long_cells, column, text[start : start + _PIECE])
        self._long_cells += 1
        return f"{text[:_PIECE]} [continues in row {self._long_cells} of the sheet {_OVERFLOW!r}]"


@contextmanager
def workbook_sink(
    path: Path, columns: Sequence[str], notes: list[str]
) -> Iterator[Callable[[Sequence[Cell]], None]]:
    """Yield a function that adds a row; the workbook is put together when the block ends."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with tempfile.TemporaryDirectory(prefix="samesense-") as scratch:
        book = Workbook(str(path), {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        try:
            sheet = _Sheet(book, notes)
            sheet.write(columns)
            yield sheet.write
            book.close()
        except FileCreateError as error:
            raise error.args[0] from error  # the OSError that it wraps
        finally:
            for unfinished in book.worksheets():
                with suppress(OSError):
                    unfinished.row_data_fh.close()


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would paste it in as XML
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text)


def _is_number(cell: Cell) -> bool:
    """Whether a spreadsheet holds it as a number. It would round a long id, so that is text."""
    if isinstance(cell, Decimal):
        return cell.is_finite() and len(cell.as_tuple().digits) <= _MAX_DIGITS
    if isinstance(cell, int):
        return bool(abs(cell) < 10**_MAX_DIGITS)
    return isinstance(cell, float) and math.isfinite(cell)


def _is_date(cell: Cell) -> bool:
    """Whether a spreadsheet holds it as a date: it has no time zones, and starts in 1900."""
    if type(cell) not in _FORMATS or getattr(cell, "tzinfo", None):
        return False
    return not isinstance(cell, datetime.date) or cell.year > 1900
