"""Flags that several commands share."""

import argparse
from pathlib import Path
from typing import Any

from samesense.errors import SamesenseError
from samesense.methods import METHODS
from samesense.scorer import Scorer, load, method_options

_OPTIONS = ("threshold", "rules", "encoder", "precision", "threads", "device")


def add_scorer_options(parser: argparse.ArgumentParser, many: bool = False) -> None:
    group = parser.add_argument_group("method")
    which: Any = group if many else group.add_mutually_exclusive_group()
    which.add_argument(
        "--method", choices=list(METHODS), action="append", dest="methods", help="default: sense"
    )
    which.add_argument(
        "--model",
        metavar="DIR",
        type=Path,
        action="append",
        dest="methods",
        help="a folder that `samesense train` wrote",
    )
    group.add_argument(
        "--threshold", type=float, metavar="P", help="the least probability that counts as same"
    )
    group.add_argument("--rules", metavar="FILE", help="sense: a rule file of your own")
    group.add_argument(
        "--encoder", metavar="MODEL", help="cosine: a Hugging Face name or a local folder"
    )
    add_runtime_options(parser)


def add_runtime_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("runtime")
    group.add_argument("--precision", choices=["int8", "fp32"], help="default: int8 on a CPU")
    group.add_argument("--threads", type=int, metavar="N", help="default: every core")
    group.add_argument("--device", choices=["cpu", "cuda"], help="cuda needs onnxruntime-gpu")


def add_pair_table_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="FILE", help="CSV, TSV, xlsx, JSON Lines or Parquet; - for stdin"
    )
    parser.add_argument("--a", metavar="COL", help="the column of first texts, by name or number")
    parser.add_argument("--b", metavar="COL", help="the column of second texts")
    add_reading_options(parser)


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding", metavar="NAME", help="the file's encoding (default: detected)"
    )
    parser.add_argument("--sheet", metavar="NAME", help="which sheet of a workbook to read")


def given_options(args: argparse.Namespace) -> dict[str, Any]:
    return {name: value for name in _OPTIONS if (value := getattr(args, name, None)) is not None}


def load_scorers(args: argparse.Namespace) -> dict[str, Scorer]:
    """Load each method that was named, with those of the options that it takes."""
    given, chosen = given_options(args), args.methods or ["sense"]
    takes = {each: method_options("sense" if isinstance(each, Path) else each) for each in chosen}
    for option in given:
        if not any(option in options for options in takes.values()):
            owners = [name for name in METHODS if option in method_options(name)]
            raise SamesenseError(
                f"--{option} belongs to --method {' or '.join(owners)}. Choose that method, or "
                "leave the flag out.",
                code="bad-option",
            )
    return {
        str(each): load(each, **{name: value for name, value in given.items() if name in options})
        for each, options in takes.items()
    }


def load_scorer(args: argparse.Namespace) -> Scorer:
    if len(set(args.methods or ())) > 1:
        raise SamesenseError(
            "This command runs one method. Give only one --method or --model.", "bad-option"
        )
    return next(iter(load_scorers(args).values()))
