"""`samesense check`: does a text state these claims? For one text, or for every row of a table."""

import argparse
import io
import json
import os
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Any, get_args

from samesense.batches import batched
from samesense.checking.report import Report, claim_lines, failures_first
from samesense.checking.result import Support
from samesense.cli.console import notice, progress, tell_of_writing
from samesense.cli.options import (
    add_output_options,
    add_reading_options,
    add_scorer_options,
    flag_of,
    load_scorer,
)
from samesense.cli.rows import CHECK_COLUMN_OPTIONS, add_check_column_options, open_checks
from samesense.errors import SamesenseError
from samesense.files import atomic_path
from samesense.scorer import method_of
from samesense.tables import added_names, cell_text, header_key, write_table
from samesense.tables.reading import has_surrogates, open_text

ADDED: dict[str, type] = {
    "verdict": str,
    "probability": float,
    "unsure": bool,
    "reason": str,
    "error": str,
}
CHUNK_ROWS = 128
CHUNK_CHARACTERS = 600_000
MOST_BYTES = 1_000_000  # of a text's file: more than the longest text has in any encoding
_FOR_ONE = ("question", "json")
_FOR_TABLES = ("output", "report", "sheet", *CHECK_COLUMN_OPTIONS)


def add_parser(commands: "argparse._SubParsersAction[Any]") -> None:
    parser = commands.add_parser(
        "check",
        usage="%(prog)s TEXT CLAIMS [options]\n       %(prog)s FILE [options]",
        help="say whether a text states given claims, such as a reply what it should",
        description="Say whether a text states given claims. `check REPLY EXPECTED` asks whether a "
        "reply says what it should, and `check SOURCE SUMMARY` whether a summary invents anything. "
        f"`check FILE` keeps every row of a table, and adds {', '.join(ADDED)}.",
    )
    add = parser.add_argument
    # Not nargs="?", which before Python 3.13 allows no flag between the two.
    for positional in (
        add("first", metavar="TEXT", help="the text, or alone a table's FILE; - for stdin"),
        add("second", metavar="CLAIMS", help="what the text should state; it is split into claims"),
    ):
        positional.required = False
    add("--expect", choices=get_args(Support), help="exit 1 on any other verdict, in any row")
    add = parser.add_argument_group("one text").add_argument
    add("--question", metavar="Q", help="what was asked, which gives a short claim its meaning")
    add("--text-file", metavar="FILE", help="read TEXT from this file; - for stdin")
    add("--claims-file", metavar="FILE", help="read CLAIMS from this file; - for stdin")
    add("--json", action="store_true", default=None, help="print every field as JSON")
    add_check_column_options(parser)
    add_reading_options(parser)
    add_output_options(parser)
    parser.add_argument("--report", metavar="FILE", help="also write an HTML page, failures first")
    add_scorer_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    typed = [each for each in (args.first, args.second) if each is not None]
    files = [each for each in (args.text_file, args.claims_file) if each is not None]
    if len(typed) == 1 and not files:
        _refuse(args, _FOR_ONE, "one TEXT and its CLAIMS", "use --question-column, or -o x.jsonl")
        return _check_table(args, typed[0])
    if len(typed) + len(files) != 2:
        raise SamesenseError(
            "Give a TEXT and its CLAIMS, once each, or else the FILE of a table. --text-file and "
            "--claims-file stand in place of TEXT and CLAIMS.",
            code="bad-option",
        )
    _refuse(args, _FOR_TABLES, "a table", "give its FILE alone")
    return _check_one(args, typed)


def _refuse(args: argparse.Namespace, options: tuple[str, ...], what: str, cure: str) -> None:
    for option in options:
        if getattr(args, option) is not None:
            raise SamesenseError(
                f"{flag_of(option)} is for {what}. Leave it out, or {cure}.", code="bad-option"
            )


def _check_one(args: argparse.Namespace, typed: list[str]) -> int:
    from samesense.checking.claims import request_of

    if [*typed, args.text_file, args.claims_file].count("-") > 1:
        raise SamesenseError(
            "Standard input can hold the text or the claims. Name a file for the other.",
            code="bad-option",
        )

    def given(path: str | None, flag: str) -> str:
        if path is not None:
            return _read(path, args.encoding)
        if os.path.isfile(text := typed.pop(0)):  # noqa: PTH113, as Path raises on a long name
            notice(f"Checking the words {text!r}. To read the file of that name, pass {flag}.")
        return _read(text, args.encoding) if text == "-" else text

    text, claims = given(args.text_file, "--text-file"), given(args.claims_file, "--claims-file")
    request_of(text, claims, args.question)  # now, so that a mistake costs no download
    result = load_scorer(args, one_way=True).check(text, claims, args.question)
    if args.json:
        print(json.dumps(result.to_dict(), indent=2))
    else:
        doubt = " (unsure)" if result.unsure else ""
        print(f"{result.verdict}{doubt}   probability {result.probability:.2f}")
        for claim in failures_first(result):
            print(*claim_lines(claim, "text"), sep="\n")
    if args.expect and result.verdict != args.expect:
        notice(f"Expected {args.expect}, but the verdict is {result.verdict}.")
        return 1
    return 0


def _read(path: str, encoding: str | None) -> str:
    name = "standard input" if path == "-" else path
    if path == "-" and (sys.stdin is None or sys.stdin.isatty()):
        raise SamesenseError(
            "Nothing is piped to standard input. Pipe a text in, or name a file.", code="no-input"
        )
    try:
        with ExitStack() as stack:
            stream = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
            content = stream.read(MOST_BYTES + 1)
    except OSError as error:
        raise SamesenseError(
            f"Cannot read {name}: {error.strerror or error}. Check that the path names a file "
            "that you may read.",
            code="unreadable-file",
        ) from error
    if len(content) > MOST_BYTES:
        raise SamesenseError(
            f"{name} has over {MOST_BYTES:,} bytes, which is past the limit. Check it in parts.",
            code="too-long",
        )
    notes: list[str] = []
    try:
        text = open_text(name, io.BytesIO(content), encoding, notes).read()
    except SamesenseError as error:
        if error.code != "unknown-format":
            raise
        text = None
    if text is None or has_surrogates(text):
        raise SamesenseError(
            f"{name} is not plain text, or has broken characters. Save it as text in UTF-8, or "
            "pass --encoding.",
            code="unknown-format",
        )
    for note in notes:
        notice(f"{name}: {note}")
    return text


def _check_table(args: argparse.Namespace, file: str) -> int:
    from samesense.checking.checker import Checker

    _check_paths(args, file)
    report, first_error = Report(), ""
    with ExitStack() as stack:
        table, columns = stack.enter_context(open_checks(file, args))
        ours = added_names(table.columns, list(ADDED))
        types = dict(zip(ours, ADDED.values(), strict=True))
        names = [*table.columns, *ours]
        writer = stack.enter_context(
            write_table(args.output, names, verbatim=args.verbatim, types=types, like=table)
        )
        page = stack.enter_context(atomic_path(args.report)) if args.report else None
        scorer = load_scorer(args, one_way=True)  # last, so that a mistake above costs no download
        signature = Checker(method_of(scorer, one_way=True)).signature
        id_at = [at for at, name in enumerate(table.columns) if header_key(name) == "id"]
        bar = stack.enter_context(progress())
        rows = ((row, columns.of(row)) for row in table.rows)
        for chunk in batched(rows, CHUNK_ROWS, lambda each: len(each[1][0]), CHUNK_CHARACTERS):
            results = iter(scorer.check_many([asked for row, asked in chunk if not row.error]))
            for row, (text, _, question) in chunk:
                name = cell_text(row.cells[id_at[0]]) if id_at else ""
                if row.error:
                    first_error = first_error or f"Row {row.number}: {row.error}"
                    report.add_error(row.number, row.error, name)
                    writer.write([*row.cells, None, None, None, None, row.error])
                    continue
                result = next(results)
                report.add(row.number, text, question, result, name)
                found = result.verdict, round(result.probability, 4), result.unsure, result.reason
                writer.write([*row.cells, *found, None])
            bar.update(len(chunk))
        if page:
            html = report.page(f"Checks in {Path(table.name).name}", signature)
            page.write_text(html, encoding="utf-8")
    tell_of_writing([writer])
    notice(report.summary())
    if first_error:
        notice(f"The column {ours[-1]} says why a row could not be judged. {first_error}")
    others = report.counts.total() - report.counts[args.expect] if args.expect else 0
    if others:
        notice(f"Expected {args.expect} in every row, but {others:,} fell short.")
    notice(signature)
    return 1 if others or (args.expect and not report.counts.total()) else 0


def _check_paths(args: argparse.Namespace, file: str) -> None:
    if file != "-" and not os.path.exists(file):  # noqa: PTH110, as Path raises on a long name
        raise SamesenseError(
            f"There is no file {file[:200]!r}. Name a table, or give both a TEXT and its CLAIMS.",
            code="unreadable-file",
        )
    others = [Path(each).resolve() for each in (file, args.output) if each]
    if args.report in ("", "-") or (args.report and Path(args.report).resolve() in others):
        raise SamesenseError(
            "--report needs a file of its own. Name one, such as checks.html.", code="bad-option"
        )
