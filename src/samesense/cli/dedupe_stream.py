"""`dedupe - --index PATH`: each JSON line is stored and answered before the next is read."""

import argparse
import io
import json
import re
import sys
from typing import TYPE_CHECKING, Any

from samesense.cli.console import notice
from samesense.cli.dedupe_rows import ADDED, added_cells, fields_in, layout_of, replacements
from samesense.errors import SamesenseError
from samesense.index.entries import digest
from samesense.index.layout import Layout
from samesense.index.naming import content_of, name_rows, own_id
from samesense.index.preference import key_of
from samesense.indexing import Index, run_on_index
from samesense.tables import Row, Table, added_names, header_key
from samesense.tables.json_rows import line_items
from samesense.tables.reading import has_surrogates
from samesense.tables.table import cell_text, json_value

if TYPE_CHECKING:
    from samesense.index.job import Job, Records

_JSON_LINE = re.compile(rb'(?:\xef\xbb\xbf)?\s*\{[ \t]*(?:["}]|\Z)')


def is_stream(args: argparse.Namespace) -> bool:
    """Any flag that is about the whole table makes the command wait for all of it."""
    whole = args.keep or args.conflicts or args.report or args.output not in (None, "-")
    whole = whole or args.prefer != "first" or args.engine != "local" or args.encoding
    if whole or args.index is None or args.file != "-" or sys.stdin is None or sys.stdin.isatty():
        return False
    piped: Any = sys.stdin.buffer
    if hasattr(piped, "peek"):
        return bool(_JSON_LINE.match(piped.peek(64)))
    head = piped.read(64)  # a caller of `main` has put its own bytes there
    piped.seek(0)
    return bool(_JSON_LINE.match(head))


def answer_rows(args: argparse.Namespace, index: Index, job: "Job") -> None:
    lines = io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", "surrogateescape")
    groups: dict[str, int] = {}  # by the representative's id and content, which may be replaced
    met: dict[str, str] = {}
    so_far, is_checked, is_first = "", False, True
    for number, (_, given, error) in enumerate(line_items("standard input", lines), 1):
        if not isinstance(given, dict):
            error = error or 'The row is not a JSON object. Write it as {"text": "..."}.'
            given = {"text": given}
        if not error and has_surrogates(cell_text(given)):
            error = "The row has broken characters. Send it as UTF-8."
        if not error and not is_checked:
            _check_keys(args, given)
            is_checked = True
        try:
            records, layout = _records(args, given, error)
        except SamesenseError as mistake:
            _answer(given, added_cells(number, None, [], str(mistake)))
            continue
        so_far = content_of(records, so_far)
        if errors := name_rows(records, "standard input", so_far, number, met):
            _answer(given, added_cells(number, None, [], errors[0]))
            continue
        outcome = run_on_index(index, job, records, [0], layout if is_first else None)
        is_first = False
        for line in replacements(outcome):
            notice(line)
        match, ids = outcome.found.matches[-1], outcome.records.ids
        at = match.index if match else -1
        content = digest(str(ids[at]), outcome.records.keys[at], outcome.records.rows[at])
        group = groups.setdefault(content, number)
        _answer(given, added_cells(group, match, ids, None))


def _check_keys(args: argparse.Namespace, given: dict[str, Any]) -> None:
    """The first row stands for a header, or a misspelt key would be empty in every row."""
    try:
        layout_of(_table(given), args, args.column)
    except SamesenseError as error:
        advice = "The first row must have every key that is named, if only as null."
        raise SamesenseError(f"{error} {advice}", error.code) from None


def _table(cells: dict[str, Any]) -> Table:
    return Table("standard input", tuple(cells), iter(()))


def _records(
    args: argparse.Namespace, given: dict[str, Any], error: str | None
) -> tuple["Records", Layout]:
    from samesense.index.job import Records

    if error:
        raise SamesenseError(error)
    # As in a file, a key that a line leaves out is an empty cell.
    named = filter(None, [*(args.column or ()), *(args.within or ()), args.id])
    present = set(map(header_key, given))
    cells = given | {x: None for x in named if header_key(x) not in present and not x.isdecimal()}
    table, row = _table(cells), Row(0, tuple(cells.values()))
    layout = layout_of(table, args, args.column)
    name = str(own_id(row.cells[layout.ids[0]])) if layout.ids else ""
    key = key_of([row.cells[at] for at in layout.keys or ()])
    return Records([fields_in(table, row, layout.texts)], [name], [key]), layout


def _answer(given: dict[str, Any], added: list[Any]) -> None:
    names = added_names(list(given), ADDED)
    print(json.dumps(json_value(given | dict(zip(names, added, strict=True)))), flush=True)
