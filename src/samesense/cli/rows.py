"""Reading a command's table of pairs or checks: the rows fit to judge, and their gold."""

import argparse
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from samesense.cli.console import notice
from samesense.errors import SamesenseError
from samesense.limits import check_text
from samesense.results import Pair
from samesense.tables import (
    PAIR_HEADERS,
    Cell,
    Row,
    Table,
    cell_text,
    find_column,
    find_pair_columns,
    header_key,
    pair_header_names,
    read_table,
)

if TYPE_CHECKING:
    from samesense.evaluation.gold import Target

GRADE_HEADERS = ("score", "gold_score", "similarity_score", "relatedness_score", "rating")
LABEL_HEADERS = ("label", "labels", "gold_label", "is_duplicate", "duplicate", "same", "expected")
CHECK_COLUMN_OPTIONS = ("text_column", "claims_column", "question_column")
ROWS_NAMED = 10
_CLAIMS_HEADERS = ("claims", "claim")
_CHECK_HEADERS = ("text", *_CLAIMS_HEADERS, "question")


@dataclass(frozen=True, slots=True)
class Labelled:
    """The usable pairs, their gold as typed and their row numbers; and why others were left out."""

    pairs: list[Any]  # for checks, each is a text, its claims and the question
    gold: list[str]
    rows: list[int]
    skipped: dict[int, str]
    checks: bool


class PairColumns(NamedTuple):
    a: int
    b: int

    def of(self, row: Row) -> Pair:
        return cell_text(row.cells[self.a]), cell_text(row.cells[self.b])


class CheckColumns(NamedTuple):
    text: int
    claims: int
    question: int | None

    def of(self, row: Row) -> tuple[str, str | list[Any], str]:
        from samesense.checking.claims import joined

        question = "" if self.question is None else cell_text(row.cells[self.question])
        text = row.cells[self.text]
        whole = joined(text) if isinstance(text, list) and not row.error else cell_text(text)
        return whole, _claims_in(row.cells[self.claims]), question


def _claims_in(cell: Cell) -> str | list[Any]:
    """A list is the claims, already split. In CSV and xlsx it is written as JSON."""
    if isinstance(cell, str) and cell.lstrip().startswith("["):
        with suppress(ValueError, RecursionError):
            listed: list[Any] = json.loads(cell)
            if all(isinstance(each, str) for each in listed):
                return listed
    return cell if isinstance(cell, list) else cell_text(cell)


def add_check_column_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("a table of checks").add_argument
    add("--text-column", metavar="COL", help="the texts, by name or number (default: text)")
    add("--claims-column", metavar="COL", help="what each should state (default: claims)")
    add("--question-column", metavar="COL", help="what was asked (default: question, if present)")


@contextmanager
def open_pairs(args: argparse.Namespace) -> Iterator[tuple[Table, int, int]]:
    """Yield `args.file` and its two text columns. A row without fit texts has an `error`."""
    expect = pair_header_names(args.a, args.b)
    with open_table(args.file, args.encoding, args.sheet, expect) as opened:
        table, (a, b) = _as_pairs(opened, args)
        yield table, a, b


@contextmanager
def open_checks(file: str, args: argparse.Namespace) -> Iterator[tuple[Table, CheckColumns]]:
    """Yield a table of checks and its columns. A row that cannot be checked has an `error`."""
    expect = [*_given_check_columns(args), *_CHECK_HEADERS]
    with open_table(file, args.encoding, args.sheet, expect) as table:
        yield _as_checks(table, args)


@contextmanager
def open_table(
    file: str, encoding: str | None, sheet: str | None, expect: Iterable[str]
) -> Iterator[Table]:
    with read_table(file, expect=expect, encoding=encoding, sheet=sheet) as table:
        for note in table.notes:
            notice(f"{table.name}: {note}")
        yield table


def _given_check_columns(args: argparse.Namespace) -> list[str]:
    return [name for option in CHECK_COLUMN_OPTIONS if (name := getattr(args, option)) is not None]


def _as_pairs(table: Table, args: argparse.Namespace) -> tuple[Table, PairColumns]:
    columns = PairColumns(*find_pair_columns(table.columns, args.a, args.b))

    def checked(row: Row) -> Row:
        try:
            for at in columns:
                text_in(table, row, [at])
        except SamesenseError as error:
            return row._replace(error=str(error))
        return row

    return replace(table, rows=map(checked, table.rows)), columns


def _as_checks(table: Table, args: argparse.Namespace) -> tuple[Table, CheckColumns]:
    from samesense.checking.claims import request_of

    def find(what: str, *usual: str) -> int:
        given, flag = getattr(args, f"{what}_column"), f"--{what}-column"
        return find_column(table.columns, given=given, usual=usual, flag=flag, what=f"the {what}")

    text, claims = find("text", "text"), find("claims", *_CLAIMS_HEADERS)
    others = [header_key(name) for at, name in enumerate(table.columns) if at not in (text, claims)]
    is_asked = args.question_column is not None or "question" in others
    columns = CheckColumns(text, claims, find("question", "question") if is_asked else None)
    if len(set(columns)) < len(columns):
        raise SamesenseError(
            f"In {table.name}, the text, the claims and any question need a column each. Start it "
            "with the header text,claims, or pass --text-column and --claims-column.",
            code="ambiguous-column",
        )

    def checked_row(row: Row) -> Row:
        for at in columns:
            unfit = dict if at in (text, claims) else list | dict
            if at is not None and isinstance(row.cells[at], unfit):
                error = f"{table.columns[at]} holds a list or an object. Give it one text."
                return row._replace(error=error)
        try:
            request_of(*columns.of(row))
        except SamesenseError as error:
            return row._replace(error=str(error))
        return row

    rows = (row if row.error else checked_row(row) for row in table.rows)
    return replace(table, rows=rows), columns


def _holds_checks(columns: Sequence[str], args: argparse.Namespace) -> bool:
    """Flags decide. Without them, it needs a column of claims and none of the usual pairs."""
    as_pairs, as_checks = (args.a, args.b) != (None, None), bool(_given_check_columns(args))
    if as_pairs and as_checks:
        raise SamesenseError(
            "--a and --b are for pairs, and --text-column and its like for checks. Give only one "
            "kind.",
            code="bad-option",
        )
    if as_pairs or as_checks:
        return as_checks
    keys = set(map(header_key, columns))
    has_pair = any(keys.issuperset(map(header_key, pair)) for pair in PAIR_HEADERS)
    return not has_pair and not keys.isdisjoint(_CLAIMS_HEADERS)


def text_in(table: Table, row: Row, columns: Sequence[int]) -> str:
    """Return these cells as one text, or raise why the row cannot be judged."""
    if row.error:
        raise SamesenseError(row.error)
    names = [table.columns[at].strip() or f"column {at + 1}" for at in columns]
    cells = [row.cells[at] for at in columns]
    for name, cell in zip(names, cells, strict=True):
        if isinstance(cell, list | dict):
            raise SamesenseError(f"{name} holds a list or an object. Give it one text.")
    whole = names[0] if len(names) == 1 else f"The text in {', '.join(names[:-1])} and {names[-1]}"
    return check_text("\n".join(map(cell_text, cells)), whole)


def add_gold_options(parser: argparse.ArgumentParser) -> None:
    """Add what `read_labelled` needs beyond the options of a table of pairs."""
    add_check_column_options(parser)
    parser.add_argument(
        "--gold", metavar="COL", help="the column of right answers (default: gold, score or label)"
    )
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument(
        "--positive",
        metavar="LABEL",
        action="append",
        help="the label that means same, or for checks supported; repeat it for several "
        "(default: 1, true, yes, same, supported...)",
    )
    kind.add_argument(
        "--scale",
        metavar=("LOW", "HIGH"),
        nargs=2,
        type=float,
        help="the lowest and highest possible grade (default: guessed)",
    )


def read_labelled(args: argparse.Namespace, prefer_labels: bool = False) -> Labelled:
    """Read `args.file`, and tell the user of the rows that cannot be used.

    `prefer_labels` decides where the table has both a column of grades and one of labels.
    """
    from samesense.evaluation.gold import find_faults

    usable: list[tuple[int, Any, str]] = []
    skipped = {}
    expect = [*pair_header_names(args.a, args.b), *_given_check_columns(args)]
    expect += () if args.a or args.b else _CHECK_HEADERS
    with open_table(args.file, args.encoding, args.sheet, expect) as table:
        checks = _holds_checks(table.columns, args)
        table, columns = _as_checks(table, args) if checks else _as_pairs(table, args)
        prefer_labels = checks or bool(args.positive) or (prefer_labels and args.scale is None)
        gold_at = _gold_column(table.columns, args.gold, columns, prefer_labels)
        for row in table.rows:
            if row.error:
                skipped[row.number] = row.error
            else:
                usable.append((row.number, columns.of(row), cell_text(row.cells[gold_at])))

    target: Target = "supported" if checks else "same"
    faults = find_faults([gold for _, _, gold in usable], args.positive, args.scale, target)
    skipped |= {usable[index][0]: f"{fault}." for index, fault in faults.items()}
    skipped = dict(sorted(skipped.items()))
    kept = [entry for index, entry in enumerate(usable) if index not in faults]
    _name_skipped(skipped, len(kept) + len(skipped))
    if not kept:
        flags = "--text-column, --claims-column" if checks else "--a, --b"
        raise SamesenseError(
            f"{table.name} has no row with two texts and a value in {table.columns[gold_at]!r}. "
            f"Check the file, or choose other columns with {flags} and --gold.",
            code="no-pairs",
        )
    rows, pairs, gold = (list(column) for column in zip(*kept, strict=True))
    try:  # now, so that a mistake costs no download
        _check_gold(rows, gold, args, target)
    except SamesenseError as error:
        place = f"{table.name}, column {table.columns[gold_at]!r}"
        raise SamesenseError(f"{place}: {error}", code=error.code) from error
    return Labelled(pairs, gold, rows, skipped, checks)


def _check_gold(
    rows: list[int], gold: list[str], args: argparse.Namespace, target: "Target"
) -> None:
    from samesense.evaluation.gold import grade_fault, is_graded, read_grades, read_labels

    if not is_graded(gold, args.positive, args.scale, target):
        read_labels(gold, args.positive, target)
        return
    for row, value in zip(rows, gold, strict=True):
        if fault := grade_fault(value, args.scale):
            raise SamesenseError(
                f"In row {row}, {fault}. Correct it, or say what the gold is: --scale LOW HIGH "
                "for grades, --positive LABEL for labels.",
                code="bad-gold",
            )
    read_grades(gold, args.scale)


def _gold_column(
    columns: Sequence[str], given: str | None, texts: Sequence[int | None], prefer_labels: bool
) -> int:
    kinds = [LABEL_HEADERS, GRADE_HEADERS] if prefer_labels else [GRADE_HEADERS, LABEL_HEADERS]
    keys = {header_key(name) for at, name in enumerate(columns) if at not in texts}
    # "similarity" is last because `samesense score` adds a column of that name.
    choices = [
        found
        for names in (["gold"], *kinds, ["similarity"])
        if (found := [name for name in names if header_key(name) in keys])
    ]
    usual = choices[0] if choices else []
    at = find_column(columns, given=given, usual=usual, flag="--gold", what="the right answers")
    if at in texts:
        raise SamesenseError(
            f"The column {columns[at]!r} holds one of the texts. Give --gold the column of "
            "right answers.",
            code="ambiguous-column",
        )
    if given is None and len(choices) > 1:
        notice(f"Reading the gold from the column {columns[at]!r}; --gold COL chooses another.")
    return at


def _name_skipped(skipped: dict[int, str], total: int) -> None:
    if skipped:
        notice(f"Left out {len(skipped):,} of {total:,} rows:")
    for number, fault in list(skipped.items())[:ROWS_NAMED]:
        notice(f"  Row {number}: {fault}")
    if len(skipped) > ROWS_NAMED:
        notice(f"  and {len(skipped) - ROWS_NAMED:,} more.")
