"""`samesense dedupe`: group the rows of a table that say the same."""

import argparse
import os
import pickle
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from samesense.cli.console import notice, progress, tell_of_writing
from samesense.cli.dedupe_rows import (
    ADDED,
    TYPES,
    added_cells,
    column_in,
    fields_in,
    layout_of,
    replacements,
)
from samesense.cli.dedupe_stream import answer_rows, is_stream
from samesense.cli.engines import add_engine_option, open_cluster
from samesense.cli.options import (
    add_reading_options,
    add_scorer_options,
    add_verbatim_option,
    blind_method,
    load_scorer,
    warn_of_blind_spots,
)
from samesense.cli.rows import open_table
from samesense.errors import SamesenseError
from samesense.files import atomic_path
from samesense.index.layout import Layout
from samesense.index.naming import content_of, name_rows, own_id
from samesense.index.preference import RULES, key_of, preferred_column, preferred_order
from samesense.indexing import Index, run_on_index
from samesense.limits import replace_surrogates
from samesense.scorer import Scorer, job_of, settler_of, with_corpus
from samesense.tables import (
    TEXT_HEADERS,
    Cell,
    Table,
    TableWriter,
    added_names,
    cell_text,
    write_table,
)

if TYPE_CHECKING:
    from samesense.index.job import Job, Outcome, Records
    from samesense.index.saved import SavedRun

CONFLICT_COLUMNS = ("id_a", "id_b", "text_a", "text_b", "similarity", "reason")


def add_parser(commands: "argparse._SubParsersAction[Any]") -> None:
    parser = commands.add_parser(
        "dedupe",
        help="group the rows of a table that say the same",
        description=f"Keep every row of a table, and add {', '.join(ADDED)}.",
    )
    add = parser.add_argument
    add("file", metavar="FILE", help="CSV, TSV, xlsx, JSON Lines, Parquet or lines; - for stdin")
    add("--column", metavar="COL", action="append", help="the text; repeat it for more fields")
    add("--id", metavar="COL", help="what duplicate_of holds (default: id, else the row's number)")
    add("--within", metavar="COL", action="append", help="compare only rows that agree in this")
    add("--prefer", metavar="RULE", default="first", help=f"which row stays: {', '.join(RULES)}")
    add("--against", metavar="FILE", help="compare each row with this table's, and no others")
    add("--against-column", metavar="COL", action="append", help="its text, if named otherwise")
    add("--against-sheet", metavar="NAME", help="its sheet, if it is a workbook")
    add_reading_options(parser)
    add = parser.add_argument_group("what counts").add_argument
    add(
        "--ignore",
        metavar="WHAT",
        action="append",
        help="set aside times, ids, versions, numbers or a regular expression; repeat it for more",
    )
    add(
        "--products",
        action=argparse.BooleanOptionalAction,
        help="match titles of products by their model codes (default: if the rows look like them)",
    )
    add("--settle", action="store_true", help="let the large model decide the unsure pairs")
    add = parser.add_argument_group("a stored index").add_argument
    add(
        "--index",
        metavar="PATH",
        help="also compare with the rows stored in this file or postgresql:// address, and store "
        "the new ones; JSON Lines on stdin are answered row by row",
    )
    add("--reembed", action="store_true", help="embed its rows again, if another encoder made it")
    add(
        "--force",
        action="store_true",
        help="go on though its rows were read with another --column, --within, --id or --ignore",
    )
    add = parser.add_argument_group("output").add_argument
    add("-o", "--output", metavar="FILE", help="format by extension (default: CSV on stdout)")
    add("--keep", metavar="FILE", help="also write the table without its sure duplicates")
    add("--conflicts", metavar="FILE", help="also write the near-identical rows that contradict")
    add("--report", metavar="FILE", help="also write an HTML page of the groups")
    add_verbatim_option(parser)
    add_scorer_options(parser)
    add_engine_option(parser)
    parser.set_defaults(run=run)


@dataclass
class _Read:
    table: Table
    records: "Records"
    layout: Layout
    ordered_by: list[Cell] = field(default_factory=list)  # the column of --prefer
    errors: dict[int, str] = field(default_factory=dict)


def run(args: argparse.Namespace) -> int:
    _check_flags(args)
    if is_stream(args):
        scorer = load_scorer(args)
        job, signature = _job(args, scorer, scorer)
        with _open_index(args, scorer) as index:
            answer_rows(args, index, job)
        notice(signature)
        return 0
    with ExitStack() as stack:
        # Whole rows wait on disk: they may be wide, and piped input cannot be read twice.
        spool = stack.enter_context(tempfile.TemporaryFile())
        new, old = _read(args, args.file, args.sheet, "--column", args.column, spool), None
        if args.against:
            columns = args.against_column or args.column
            old = _read(args, args.against, args.against_sheet, "--against-column", columns)
        if args.index:
            _name_for_the_index(args, new)
        order = preferred_order(args.prefer, new.records.rows, new.ordered_by)
        everything = old.records + new.records if old else new.records

        # Opened first, so that a wrong path costs no work.
        writers = _open_outputs(args, new.table, type((everything.ids or [0])[0]), stack)
        page = stack.enter_context(atomic_path(args.report)) if args.report else None
        scorer = load_scorer(args)
        job, signature = _job(args, scorer, with_corpus(scorer, everything.texts()))
        with open_cluster(args, scorer) as cluster:
            job, saved = _saving(replace(job, engine=cluster or job.engine), args.file, signature)
            try:
                if args.index:
                    with _open_index(args, scorer) as index:
                        outcome = run_on_index(index, job, new.records, order, new.layout)
                else:
                    outcome = job.run(new.records, order, old.records if old else None)
            except KeyboardInterrupt:
                if saved[0].has_work():
                    notice("The work so far is saved. Run the same command to go on from here.")
                raise

        _write(args, outcome, new.errors, spool, writers)
        summary = _summary(args, outcome)
        if page:
            page.write_text(_report(args, outcome, new.table, summary, signature), "utf-8")
    for each in saved:  # only now are the outputs safe
        each.discard()
    tell_of_writing([*writers.values()])
    warnings = [line for each in (old, new) if each for line in _warnings(each, bool(args.index))]
    for line in (*_notes(args, job, outcome), summary, *warnings, signature):
        notice(line)
    return 0


def _open_index(args: argparse.Namespace, scorer: Scorer) -> Index:
    return Index(args.index, scorer=scorer, settle=args.settle, reembed=args.reembed)


def _job(args: argparse.Namespace, scorer: Scorer, with_texts: Scorer) -> tuple["Job", str]:
    warn_of_blind_spots(args, "it can merge rows that differ in them")
    settler = settler_of(scorer, True) if args.settle else None
    job = job_of(with_texts, args.ignore, args.products, bool(args.conflicts), settler or False)
    return job, scorer.signature + (f"|settled-by:{settler.signature}" if settler else "")


def _saving(job: "Job", file: str, signature: str) -> tuple["Job", list["SavedRun"]]:
    from samesense.index.saved import SavedRun

    saved = [SavedRun(job.engine, file, job.method.signature)]
    if job.settler:
        saved.append(SavedRun(job.settler, file, signature))
    if saved[0].has_work():
        notice("Going on from the work that an earlier run saved.")
    settler = saved[1] if job.settler else None
    return replace(job, engine=saved[0], settler=settler, progress=progress), saved


def _write(
    args: argparse.Namespace,
    outcome: "Outcome",
    errors: dict[int, str],
    spool: IO[bytes],
    writers: dict[str, TableWriter],
) -> None:
    """A group has the number of its representative's row; if that is elsewhere, of its first."""
    start, records, firsts = outcome.start, outcome.records, dict[int, int]()
    spool.seek(0)
    for row, match in enumerate(outcome.found.matches[start:]):
        group = match.index - start if match else row
        if match and group < 0:
            group = firsts.setdefault(match.index, row)
        cells = pickle.load(spool)  # an unnamed file that only this process has written
        added = added_cells(group + 1, match, records.ids, errors.get(row))
        writers["output"].write([*cells, *added])
        if args.keep and outcome.kept[row]:
            writers["keep"].write(cells)
    texts = list(records.texts()) if outcome.found.conflicts else []
    for a, b, result in outcome.found.conflicts:
        pair = [records.ids[a], records.ids[b], texts[a], texts[b]]
        writers["conflicts"].write([*pair, round(result.similarity, 4), result.reason])


def _report(
    args: argparse.Namespace, outcome: "Outcome", table: Table, summary: str, signature: str
) -> str:
    from samesense.index.report import render_report

    names = [f"Row {each}" if isinstance(each, int) else each for each in outcome.records.ids]
    elsewhere = Path(args.against).name if args.against else "the index"
    names[: outcome.start] = [f"{name} of {elsewhere}" for name in names[: outcome.start]]
    return render_report(
        outcome.found,
        list(outcome.records.texts()),
        names,
        title=f"Duplicates in {Path(table.name).name}",
        summary=summary,
        signature=signature,
    )


def _check_flags(args: argparse.Namespace) -> None:
    from samesense.index.ignoring import Ignoring
    from samesense.index.store import store_at

    Ignoring(args.ignore or ())
    paths = {"FILE": args.file, "--against": args.against, "-o": args.output or "-"}
    paths |= {"--keep": args.keep, "--conflicts": args.conflicts, "--report": args.report}
    if args.index is not None:
        paths["--index"] = store_at(args.index).name  # which has no password
    users: defaultdict[object, list[str]] = defaultdict(list)
    for flag, path in paths.items():
        stream = "standard input" if flag in ("FILE", "--against") else "standard output"
        if path is not None:
            users[stream if path == "-" else Path(path).resolve()].append(flag)
    problem = ""
    for place, flags in users.items():
        if len(flags) > 1 and flags not in (["FILE", "-o"], ["FILE", "--keep"]):
            where = place if isinstance(place, str) else paths[flags[0]]
            every = "both" if len(flags) == 2 else "all"
            problem = f"{' and '.join(flags)} are {every} {where}. Give each a file of its own."
    if args.report == "-":
        problem = "--report cannot go to standard output. Name a file, such as groups.html."
    if args.against is None and (args.against_column or args.against_sheet):
        problem = "--against-column and --against-sheet describe a second table. Add --against."
    if args.against is not None and args.prefer != "first":
        problem = "With --against, the other table's rows always stay. Leave out --prefer."
    if args.against is not None and args.index is not None:
        problem = "--against and --index each name the earlier rows. Give only one."
    if args.index == "-" or ((args.reembed or args.force) and args.index is None):
        problem = "Name the index, as in --index tickets.db."
    if args.conflicts and (method := blind_method(args)):
        problem = f"--method {method} cannot tell a contradiction. Leave it out for --conflicts."
    if "" in paths.values():
        problem = "A file's name is empty. Name the file, or leave its flag out."
    if problem:
        raise SamesenseError(problem, code="bad-option")


def _read(
    args: argparse.Namespace,
    path: str,
    sheet: str | None,
    text_flag: str,
    columns: Sequence[str] | None,
    spool: IO[bytes] | None = None,
) -> _Read:
    from samesense.index.job import Records

    order_by, within = preferred_column(args.prefer), args.within or ()
    named = filter(None, [*(columns or TEXT_HEADERS), args.id, *within, order_by])
    with open_table(path, args.encoding, sheet, named) as table:
        layout = layout_of(table, args, columns, text_flag)
        order_at = column_in(table, order_by, "--prefer", "order") if order_by else None
        id_at = layout.ids[0] if layout.ids else None
        read = _Read(table, records := Records(), layout)
        for index, row in enumerate(table.rows):
            try:
                records.rows.append(fields_in(table, row, layout.texts))
            except SamesenseError as error:
                records.rows.append(None)
                read.errors[index] = str(error)
            name = None if id_at is None else row.cells[id_at]
            if args.index:
                records.ids.append(str(own_id(name)))
            elif id_at is None:
                records.ids.append(index + 1)
            else:
                records.ids.append(cell_text(name).strip() or f"row {index + 1}")
            records.keys.append(key_of([row.cells[at] for at in layout.keys or ()]))
            if order_at is not None:
                read.ordered_by.append(None if row.error else row.cells[order_at])
            if spool:
                pickle.dump(row.cells, spool)
    return read


def _name_for_the_index(args: argparse.Namespace, read: _Read) -> None:
    records = read.records
    is_unnamed = any(
        row and name == "" for row, name in zip(records.rows, records.ids, strict=True)
    )
    if is_unnamed and args.keep and _is_input(args.keep, args.file):
        raise SamesenseError(
            "--keep cannot replace the input while a row has no id: the next run would take the "
            "kept rows for copies of the stored ones, and drop them all. Give every row an id "
            "(see --id), or give --keep another file.",
            code="bad-option",
        )
    file = replace_surrogates(Path(read.table.name).name)
    read.errors |= name_rows(records, file, content_of(records))


def _is_input(path: str, file: str) -> bool:
    try:
        source = os.fstat(sys.stdin.fileno()) if file == "-" else Path(file).stat()
        return os.path.samestat(Path(path).stat(), source)
    except OSError:  # it is yet to be written, or standard input is no file
        return False


def _open_outputs(
    args: argparse.Namespace, table: Table, id_type: type, stack: ExitStack
) -> dict[str, TableWriter]:
    added = added_names(table.columns, ADDED)
    types = dict(zip(added, (each or id_type for each in TYPES), strict=True))
    outputs = {
        "output": (args.output or "-", [*table.columns, *added], types, table),
        "keep": (args.keep, table.columns, None, table),
        "conflicts": (args.conflicts, CONFLICT_COLUMNS, {"similarity": float}, None),
    }
    return {
        name: stack.enter_context(
            write_table(path, columns, verbatim=args.verbatim, types=kinds, like=like)
        )
        for name, (path, columns, kinds, like) in outputs.items()
        if path
    }


def _summary(args: argparse.Namespace, outcome: "Outcome") -> str:
    matches = [match for match in outcome.found.matches if match]
    said = f"Rows: {len(outcome.kept):,}. Duplicates: {len(matches):,}"
    if args.against:
        said += f", of rows in {args.against}."
    else:
        said += f". Groups with duplicates: {len({match.index for match in matches}):,}."
    if unsure := sum(match.comparison.unsure for match in matches):
        said += f" Unsure: {unsure:,}."
    return said + f" Conflicts: {len(outcome.found.conflicts):,}." * bool(args.conflicts)


def _notes(args: argparse.Namespace, job: "Job", outcome: "Outcome") -> Iterator[str]:
    if outcome.products and args.products is None:
        yield (
            "The rows look like products, so those that share a model code match, as unsure. "
            "--products makes that sure, and --no-products turns it off."
        )
    for pattern in job.ignoring.unused():
        yield f"--ignore {pattern!r} was read as a regular expression, and matched nothing."
    yield from replacements(outcome)


def _warnings(read: _Read, is_stored: bool) -> Iterator[str]:
    if not is_stored and (repeats := len(read.records.ids) - len(set(read.records.ids))):
        yield (
            f"{read.table.name}: {repeats:,} ids repeat an earlier one, so duplicate_of may "
            "not name one row. Give --id a column that differs in every row."
        )
    if read.errors:
        row, error = min(read.errors.items())
        yield (
            f"{read.table.name}: rows that could not be compared, and stand alone: "
            f"{len(read.errors):,}. Data row {row + 1}: {error}"
        )
