"""Reading a sheet of a workbook: xlsx, and also xls, xlsb and ods."""

from collections.abc import Collection, Sequence
from itertools import islice

from samesense.errors import SamesenseError
from samesense.tables.header import SAMPLE_ROWS, find_header, matches, skipped_note
from samesense.tables.sheets import Sheets
from samesense.tables.table import Table, cell_text


def read_workbook(
    name: str, book: Sheets, expect: Collection[str], sheet: str | None, notes: list[str]
) -> Table:
    """Open the sheet asked for, else the one whose header has most of the expected names."""
    titles = [title for title, visible in book.visible.items() if visible]
    if sheet is not None:
        titles = [_named(name, list(book.visible), sheet)]
    filled, best = [], (-1, 0)
    for title in titles:
        if sample := list(book.rows(title, SAMPLE_ROWS)):
            filled.append(title)
            at = find_header(sample, expect)
            # Without a known name to go by, pass over a cover sheet that has no rows.
            merit = matches(sample[at], expect), len(sample) > at + 1
            if merit > best:
                best, chosen = merit, (title, sample, at)
    if not filled:
        raise SamesenseError(
            f"{name if sheet is None else f'Sheet {sheet!r} of {name}'} is empty. "
            "It needs a header and a row for each item.",
            code="empty-file",
        )
    title, sample, at = chosen
    if len(filled) > 1:
        notes.append(f"Read the sheet {title!r}. Pass --sheet for another of {_listing(filled)}.")
    notes += skipped_note(at, sample)
    rows = islice(book.rows(title), at + 1, None)
    return Table(name, tuple(map(cell_text, sample[at].cells)), rows, notes)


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
