"""Reading a sheet of a workbook: xlsx, and also xls, xlsb and ods."""

from collections.abc import Collection, Iterator, Sequence
from itertools import chain, islice
from typing import IO, Any

from samesense.errors import SamesenseError
from samesense.tables.header import SAMPLE_ROWS, extent, find_header, matches, skipped_note
from samesense.tables.table import Cell, Row, Table, cell_text


def read_workbook(
    name: str, stream: IO[bytes], expect: Collection[str], sheet: str | None, notes: list[str]
) -> Table:
    """Open the sheet asked for, else the one whose header has most of the expected names."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_filelike(stream)
        sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        titles = [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]
        if sheet is not None:
            titles = [_named(name, [s.name for s in sheets], sheet)]
        filled, best = [], (-1, 0)
        for title in titles:
            rest = _rows(book.get_sheet_by_name(title))
            if sample := list(islice(rest, SAMPLE_ROWS)):
                filled.append(title)
                at = find_header(sample, expect)
                # Without a known name to go by, pass over a cover sheet that has no rows.
                merit = matches(sample[at], expect), len(sample) > at + 1
                if merit > best:
                    best, chosen = merit, (title, sample, at, rest)
    except CalamineError as error:
        raise SamesenseError(
            f"Cannot read {name} as a workbook: {error}. Save it again as xlsx or CSV, "
            "without a password.",
            code="unreadable-file",
        ) from error
    if not filled:
        raise SamesenseError(
            f"{name if sheet is None else f'Sheet {sheet!r} of {name}'} is empty. "
            "It needs a header and a row for each item.",
            code="empty-file",
        )
    title, sample, at, rest = chosen
    if len(filled) > 1:
        notes.append(f"Read the sheet {title!r}. Pass --sheet for another of {_listing(filled)}.")
    notes += skipped_note(at, sample)
    return Table(
        name, tuple(map(cell_text, sample[at].cells)), chain(sample[at + 1 :], rest), notes
    )


def _named(name: str, titles: Sequence[str], sheet: str) -> str:
    for title in titles:
        if title.strip().casefold() == sheet.strip().casefold():
            return title
    if sheet.isdecimal() and 1 <= int(sheet) <= len(titles):
        return titles[int(sheet) - 1]
    raise SamesenseError(
        f"{name} has no sheet {sheet!r}. Pass --sheet one of {_listing(titles)}.",
        code="missing-sheet",
    )


def _listing(titles: Sequence[str]) -> str:
    return ", ".join(map(repr, titles))


def _rows(sheet: Any) -> Iterator[Row]:
    if sheet.start is None:  # calamine panics on iterating an empty sheet
        return
    for number, values in enumerate(sheet.iter_rows(), 1):
        cells = tuple(map(_cell, values))
        if extent(cells):
            yield Row(number, cells)


def _cell(value: Cell) -> Cell:
    """A workbook stores 7 as 7.0, and calamine gives an empty cell as text."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:
        return int(value)
    return None if value == "" else value
