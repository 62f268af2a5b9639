"""`samesense train`: fit the default model to a table of labelled pairs."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from samesense.cli.console import notice, progress
from samesense.cli.labelled import add_gold_options, read_labelled
from samesense.cli.options import add_pair_table_options, add_runtime_options, given_options

if TYPE_CHECKING:
    from samesense.training.custom import Training


def add_parser(commands: "argparse._SubParsersAction[Any]") -> None:
    parser = commands.add_parser(
        "train",
        help="fit the default model to your own labelled pairs",
        description=(
            "Refit the calibration and the threshold to your labels, and write a folder that "
            "--model loads."
        ),
    )
    add_pair_table_options(parser)
    add_gold_options(parser)
    parser.add_argument(
        "-o",
        "--output",
        "--out",
        metavar="DIR",
        default="samesense-model",
        help="the folder to write (default: %(default)s)",
    )
    parser.add_argument(
        "--min-precision",
        type=float,
        metavar="P",
        help="choose the threshold so that at least this share of 'same' is right",
    )
    parser.add_argument(
        "--adapter", action="store_true", help="tune the model too (needs samesense[train])"
    )
    parser.add_argument("--rules", metavar="FILE", help="fit with a rule file of your own")
    parser.add_argument("--seed", type=int, default=0, help="decides which rows are held out")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    add_runtime_options(parser)
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> int:
    from samesense.training.custom import train_on

    data = read_labelled(args, prefer_labels=True)
    with progress(unit="pairs") as bar:
        result = train_on(
            data.pairs,
            data.gold,
            args.output,
            positive=args.positive,
            scale=args.scale,
            min_precision=args.min_precision,
            adapter=args.adapter,
            seed=args.seed,
            advance=bar.update,
            **given_options(args),
        )
    print(
        json.dumps(asdict(result), indent=2, default=str)
        if args.json
        else "\n".join(_lines(result))
    )
    for note in result.notes:
        notice(note)
    notice(result.signature)
    return 0


def _lines(result: "Training") -> Iterator[str]:
    yield (
        f"Fitted on {result.fitted_pairs:,} pairs; measured on {result.held_out_pairs:,} held "
        "out.\n"
    )
    yield f"{'':20}{'before':>8}{'after':>8}"
    for name in result.before:
        figures = (result.before[name], result.after[name])
        yield f"{name.replace('_', ' '):20}" + "".join(
            f"{'-':>8}" if each is None else f"{each:8.3f}" for each in figures
        )
    yield f"\nThreshold {result.threshold:g}. Use it with: --model {result.folder}"
