"""Reading the table of `dedupe`: what the search needs stays in memory, and the rest on disk."""

import argparse
import pickle
import unicodedata
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO

from samesense.cli.console import notice
from samesense.errors import SamesenseError
from samesense.limits import check_text
from samesense.tables import (
    TEXT_HEADERS,
    Cell,
    Row,
    Table,
    cell_text,
    find_column,
    header_key,
    read_table,
)


@dataclass(frozen=True)
class Wanted:
    """Columns, as the user named them."""

    texts: Sequence[str]
    id: str | None
    within: Sequence[str]
    size: str | None = None  # what --prefer orders by


@dataclass
class Records:
    table: Table
    text_columns: list[str]
    texts: list[str | None] = field(default_factory=list)
    ids: list[Cell] = field(default_factory=list)
    keys: list[Hashable] = field(default_factory=list)
    sizes: list[Cell] = field(default_factory=list)
    errors: dict[int, str] = field(default_factory=dict)


def read_records(
    path: str, wanted: Wanted, args: argparse.Namespace, spool: IO[bytes] | None = None
) -> Records:
    """Read a table, and copy its rows to `spool`: piped input cannot be read twice."""
    named = [*(wanted.texts or TEXT_HEADERS), wanted.id, *wanted.within, wanted.size]
    sheet = args.sheet if spool else args.against_sheet
    with read_table(path, expect=filter(None, named), encoding=args.encoding, sheet=sheet) as table:
        for note in table.notes:
            notice(f"{table.name}: {note}")
        given: Sequence[str | None] = wanted.texts
        flag = "--column" if spool else "--against-column"
        texts = [_find(table, name, flag, "the text") for name in given or [None]]
        within = [_find(table, name, "--within", "the key") for name in wanted.within]
        size = _find(table, wanted.size, "--prefer", "the order") if wanted.size else None
        id_at = _find(table, wanted.id, "--id", "the id") if wanted.id else _usual_id(table)
        names = [table.columns[at].strip() or f"column {at + 1}" for at in texts]
        records = Records(table, names)
        for index, row in enumerate(table.rows):
            try:
                records.texts.append(_text(row, texts, " with ".join(names)))
            except SamesenseError as error:
                records.texts.append(None)
                records.errors[index] = str(error)
            if id_at is None:
                records.ids.append(index + 1)
            else:
                records.ids.append(cell_text(row.cells[id_at]).strip() or f"row {index + 1}")
            records.keys.append(tuple(_key(row.cells[at]) for at in within))
            if size is not None:
                records.sizes.append(None if row.error else row.cells[size])
            if spool:
                pickle.dump(row.cells, spool)  # an unnamed file that only this process reads
    return records


def spooled(spool: IO[bytes], count: int) -> Iterator[tuple[Cell, ...]]:
    spool.seek(0)
    return (pickle.load(spool) for _ in range(count))


def _find(table: Table, name: str | None, flag: str, what: str) -> int:
    try:
        return find_column(table.columns, given=name, usual=TEXT_HEADERS, flag=flag, what=what)
    except SamesenseError as error:
        raise SamesenseError(f"{table.name}: {error}", error.code) from None


def _usual_id(table: Table) -> int | None:
    found = [at for at, name in enumerate(table.columns) if header_key(name) == "id"]
    return found[0] if len(found) == 1 else None


def _key(cell: Cell) -> str:
    """Spacing and Unicode form do not count, and a workbook's 7.0 is the 7 of a CSV file."""
    whole = isinstance(cell, float) and cell.is_integer()
    return " ".join(unicodedata.normalize("NFKC", cell_text(int(cell) if whole else cell)).split())


def _text(row: Row, columns: list[int], name: str) -> str:
    if row.error:
        raise SamesenseError(row.error)
    cells = [row.cells[at] for at in columns]
    if any(isinstance(cell, list | dict) for cell in cells):
        raise SamesenseError(f"{name} holds a list or an object. Give it one text.")
    return check_text("\n".join(map(cell_text, cells)), name)
