"""`dedupe - --index PATH`: each JSON line is stored and answered before the next is read."""

import argparse
import io
import json
import re
import sys
from typing import TYPE_CHECKING, Any

from samesense.cli.dedupe_rows import ADDED, added_cells, fields_in, id_in
from samesense.errors import SamesenseError
from samesense.index.arguments import check_id
from samesense.index.preference import key_of
from samesense.indexing import Index, run_on_index
from samesense.tables import TEXT_HEADERS, Row, Table, added_names, find_column, header_key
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
    from samesense.index.entries import digest
    from samesense.index.incremental import made_up_id

    lines = io.TextIOWrapper(sys.stdin.buffer, "utf-8-sig", "surrogateescape")
    groups: dict[str, int] = {}  # by the representative's id
    so_far = ""
    for number, (_, given, error) in enumerate(line_items("standard input", lines), 1):
        if not isinstance(given, dict):
            error = error or 'The row is not a JSON object. Write it as {"text": "..."}.'
            given = {"text": given}
        try:
            records = _records(args, given, error)
        except SamesenseError as mistake:
            _answer(given, added_cells(number, None, [], str(mistake)))
            continue
        so_far = digest(so_far, records.rows, records.keys)
        records.ids[0] = records.ids[0] or made_up_id("standard input", number, so_far)
        outcome = run_on_index(index, job, records, [0])
        match, ids = outcome.found.matches[-1], outcome.records.ids
        group = groups.setdefault(str(ids[match.index if match else -1]), number)
        _answer(given, added_cells(group, match, ids, None))


def _records(args: argparse.Namespace, given: dict[str, Any], error: str | None) -> "Records":
    from samesense.index.job import Records

    if not error and has_surrogates(cell_text(given)):
        error = "The row has broken characters. Send it as UTF-8."
    if error:
        raise SamesenseError(error)
    # As in a file, a key that a line leaves out is an empty cell.
    named = filter(None, [*(args.column or ()), *(args.within or ()), args.id])
    present = set(map(header_key, given))
    cells = given | {x: None for x in named if header_key(x) not in present and not x.isdecimal()}
    table, row = Table("standard input", tuple(cells), iter(())), Row(0, tuple(cells.values()))

    def find(name: str | None, flag: str, what: str) -> int:
        return find_column(table.columns, given=name, usual=TEXT_HEADERS, flag=flag, what=what)

    fields = fields_in(table, row, [find(x, "--column", "the text") for x in args.column or [None]])
    key = key_of([row.cells[find(name, "--within", "the key")] for name in args.within or ()])
    has_id = args.id or "id" in present
    name = id_in(row.cells[find(args.id or "id", "--id", "the id")]) if has_id else ""
    return Records([fields], [name and check_id(name)], [key])


def _answer(given: dict[str, Any], added: list[Any]) -> None:
    names = added_names(list(given), ADDED)
    print(json.dumps(json_value(given | dict(zip(names, added, strict=True)))), flush=True)
