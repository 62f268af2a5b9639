"""A workbook laid out for reading: wrapped text, filters, and the doubtful rows shaded."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from samesense.files import atomic_path
from samesense.grading.exports.sheet import StrPath
from samesense.tables import Cell, cell_text

Rows = Sequence[Sequence[Cell]]
_MOST_ROWS = 100_000
_MOST_COLUMNS = 1000
_LONGEST = 16_000


def holds(rows: Rows) -> bool:
    """Dates, overlong texts and huge tables are left to `write_table`, which loses none."""
    small = len(rows) <= _MOST_ROWS and all(len(row) <= _MOST_COLUMNS for row in rows)
    return small and all(_is_plain(cell) for row in rows for cell in row)


def _is_plain(cell: Cell) -> bool:
    if isinstance(cell, str):
        return len(cell) <= _LONGEST
    return cell is None or (isinstance(cell, int | float) and math.fabs(cell) < 1e15)


def write_workbook(path: StrPath, sheets: Mapping[str, Rows], highlight: int) -> None:
    """Each sheet starts with its header. On the first, a row is shaded while `highlight` is true."""
    from xlsxwriter import Workbook
    from xlsxwriter.utility import xl_col_to_name

    with atomic_path(path) as scratch, scratch.open("wb") as file:
        book = Workbook(file, {"in_memory": True})
        for title, rows in sheets.items():
            _fill(book, book.add_worksheet(title), rows)
        rows = next(iter(sheets.values()))
        shading = {
            "type": "formula",
            "criteria": f"=${xl_col_to_name(highlight)}2=TRUE",
            "format": book.add_format({"bg_color": "#FFF2CC"}),
        }
        book.worksheets()[0].conditional_format(1, 0, len(rows), len(rows[0]) - 1, shading)
        book.close()


def _fill(book: Any, sheet: Any, rows: Rows) -> None:
    body = book.add_format({"text_wrap": True, "valign": "top"})
    head = book.add_format({"text_wrap": True, "valign": "top", "bold": True})
    for column, cells in enumerate(zip(*rows, strict=True)):
        widest = max((len(cell_text(cell)) for cell in cells[1:]), default=0)
        heading = min(len(cell_text(cells[0])) + 3, 24)
        sheet.set_column(column, column, max(heading, min(widest + 2, 48)))
        for row, cell in enumerate(cells):
            _put(sheet, row, column, cell, body if row else head)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(rows) - 1, len(rows[0]) - 1)


def _put(sheet: Any, row: int, column: int, cell: Cell, style: Any) -> None:
    """Text is always a text cell, never a formula or a link."""
    if not isinstance(cell, str) or not cell:
        sheet.write(row, column, cell, style)
    elif cell.startswith("<r>") and cell.endswith("</r>"):  # XlsxWriter would paste it in as XML
        sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:], style)
    else:
        sheet.write_string(row, column, cell, style)
