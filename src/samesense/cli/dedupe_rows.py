"""A row of `dedupe`, as it is read and as it is answered."""

import argparse
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from samesense.cli.rows import text_in
from samesense.index.layout import Layout
from samesense.index.naming import id_column
from samesense.limits import is_blank, replace_surrogates
from samesense.results import Match
from samesense.tables import TEXT_HEADERS, Cell, Row, Table, cell_text, find_column

if TYPE_CHECKING:
    from samesense.index.job import Outcome

ADDED = ("group", "duplicate_of", "similarity", "reason", "error", "unsure")
TYPES = (int, None, float, str, str, bool)  # None is the type of the ids


def column_in(table: Table, name: str | None, flag: str, what: str) -> int:
    what = f"the {what} of {table.name}"
    return find_column(table.columns, given=name, usual=TEXT_HEADERS, flag=flag, what=what)


def layout_of(
    table: Table, args: argparse.Namespace, columns: Sequence[str] | None, flag: str = "--column"
) -> Layout:
    """`columns` name the texts, as `flag` gave them."""
    names: Sequence[str | None] = columns or [None]
    texts = [column_in(table, name, flag, "text") for name in names]
    keys = [column_in(table, name, "--within", "key") for name in args.within or ()]
    id_at = id_column(table.columns, args.id, "--id")
    return Layout(table.columns, texts, keys, [] if id_at is None else [id_at], args.force)


def fields_in(table: Table, row: Row, columns: Sequence[int]) -> tuple[str, ...]:
    """Return the texts of these cells, or raise why the row cannot be judged."""
    whole = text_in(table, row, columns)
    if len(columns) == 1:
        return (whole,)
    texts = (cell_text(row.cells[at]) for at in columns)
    return tuple("" if is_blank(text) else replace_surrogates(text) for text in texts)


def replacements(outcome: "Outcome") -> Iterator[str]:
    if ids := outcome.replaced:
        yield f"Stored rows replaced by new ones with their ids: {len(ids):,} ({_some(ids)})."
    if ids := outcome.orphans:
        yield (
            f"Earlier duplicates of the replaced texts: {len(ids):,} ({_some(ids)}). "
            "Give those rows again to have them judged anew."
        )


def _some(ids: Sequence[str]) -> str:
    return ", ".join(ids[:10]) + ", ..." * (len(ids) > 10)


def added_cells(
    group: int, match: Match | None, ids: Sequence[Cell], error: str | None
) -> list[Cell]:
    if match is None:
        return [group, None, None, None, error, None if error else False]
    result = match.comparison
    similarity = round(float(result.similarity), 4)
    return [group, ids[match.index], similarity, result.reason, None, bool(result.unsure)]
