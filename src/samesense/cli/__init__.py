"""The `samesense` command. Each subcommand reads, calls the library and renders."""

import argparse
import io
import logging
import os
import signal
import sys
import threading
from collections.abc import Sequence

from samesense.cli import (
    compare,
    dedupe,
    evaluate,
    grade,
    models,
    negate,
    review,
    score,
    serve,
    train,
)
from samesense.cli.console import notice
from samesense.errors import SamesenseError
from samesense.version import __version__

COMMANDS = (compare, score, dedupe, grade, review, serve, evaluate, train, negate, models)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="samesense", description="Do these two texts say the same thing, and why?"
    )
    parser.add_argument("--version", action="version", version=f"samesense {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        command.add_parser(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    _prepare_process()
    try:
        status: int = args.run(args)
        sys.stdout.flush()
        return status
    except SamesenseError as error:
        notice(f"samesense: {error}")
        return 2
    except KeyboardInterrupt:
        notice("samesense: Interrupted. Any earlier output file is as it was.")
        return 130
    except OSError as error:
        # Python flushes stdout again as it exits, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return 141
        notice(f"samesense: {error}. Check the path, its permissions and the free disk space.")
        return 2


def _prepare_process() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    logging.getLogger("huggingface_hub").addFilter(lambda record: record.levelno >= logging.ERROR)
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that scratch files go
