"""The ids under which an index stores a table's rows, from a file, a stream or Python."""

from collections.abc import Sequence
from numbers import Integral
from typing import TYPE_CHECKING

from samesense.errors import SamesenseError
from samesense.index.arguments import check_id
from samesense.index.entries import digest, scope_of
from samesense.tables import Cell, cell_text, find_column, header_key

if TYPE_CHECKING:
    from samesense.index.job import Records


def id_column(columns: Sequence[str], given: str | None, flag: str) -> int | None:
    """Return the column that was named, or else the one called id, however it is spelt."""
    if given:
        return find_column(columns, given=given, usual=(), flag=flag, what="the id")
    found = [at for at, name in enumerate(columns) if header_key(name) == "id"]
    return found[0] if len(found) == 1 else None


def own_id(cell: Cell) -> str | int:
    """Return what the cell says, which may be blank. A column with gaps turns 7 into 7.0."""
    if isinstance(cell, float) and cell.is_integer():
        return int(cell)
    is_whole = isinstance(cell, Integral) and not isinstance(cell, bool)
    return int(cell) if is_whole else cell_text(cell).strip()


def content_of(records: "Records", earlier: str = "") -> str:
    return digest(earlier, records.rows, [*map(scope_of, records.keys)])


def name_rows(
    records: "Records", source: str, content: str, first: int = 1, met: dict[str, str] | None = None
) -> dict[int, str]:
    """Make up the ids that are blank, and return why each row that cannot be stored cannot.

    Tomorrow's file may have today's name, but not its `content`. Those rows become None. A stream
    keeps `met` from row to row, for the ids that are taken.
    """
    errors, named = {}, {} if met is None else met
    for row, name in enumerate(records.ids):
        records.ids[row] = name = f"{source}:{first + row}:{content[:10]}" if name == "" else name
        try:
            check_id(name)
            held = digest(scope_of(records.keys[row]), records.rows[row])
            if records.rows[row] and named.setdefault(str(name), held) != held:
                raise SamesenseError(
                    "Another row has this id and other content. Give every row an id of its own."
                )
        except SamesenseError as error:
            records.rows[row], errors[row] = None, str(error)
    return errors
