"""The `samesense` command. Each subcommand reads, calls the library and renders."""

import argparse
import io
import logging
import os
import signal
import sys
import threading
import traceback
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import NoReturn

from samesense.cli import (
    check,
    compare,
    data,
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
from samesense.cli.console import EscapingStream, for_stderr, notice
from samesense.errors import SamesenseError
from samesense.version import __version__

COMMANDS = (
    compare,
    score,
    check,
    dedupe,
    grade,
    review,
    serve,
    evaluate,
    train,
    negate,
    models,
    data,
)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(for_stderr(message))


class _LogFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return for_stderr(super().format(record))


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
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
    is_file = hasattr(sys.stdout, "buffer")
    try:
        # Where a caller's own stdout has no buffer, tables would pass through the escaping too.
        with redirect_stdout(EscapingStream(sys.stdout) if is_file else sys.stdout):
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
    # stderr is not wrapped as stdout is, since progress bars need their control characters.
    if logging.lastResort:
        logging.lastResort.setFormatter(_LogFormatter())
    sys.excepthook = lambda *error: notice("".join(traceback.format_exception(*error)).rstrip())
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    logging.getLogger("huggingface_hub").addFilter(lambda record: record.levelno >= logging.ERROR)
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that scratch files go
