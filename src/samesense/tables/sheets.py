"""A workbook's sheets, read by another process.

A few bytes of any workbook format can ask for gigabytes: a far cell, a repeat count, one long text
in every cell. calamine allows gigabytes, and aborts its process when memory is refused.
"""

import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any, cast

from samesense.errors import SamesenseError
from samesense.tables.table import Row

_WORKER = Path(__file__).with_name("sheet_worker.py")
_LEAST_MEMORY, _MEMORY_A_BYTE = 500_000_000, 100


class Sheets:
    """`size` is the file's on disk. `visible` has each sheet's title. `stack` ends the process."""

    def __init__(self, name: str, stream: IO[bytes], size: int, stack: ExitStack) -> None:
        self._name = name
        self._allowed = _LEAST_MEMORY + _MEMORY_A_BYTE * size
        self._worker = subprocess.Popen(
            [sys.executable, "-P", _WORKER],  # -P, or our parquet.py and the like could be imported
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        stack.callback(self._close)
        self._send((self._allowed, stream.read()))
        self.visible: dict[str, bool] = self._receive()

    def rows(self, title: str, most: int | None = None) -> Iterator[Row]:
        """Yield the rows that are not empty. Read them all before asking for others."""
        self._send((title, most))
        while batch := self._receive():
            yield from (Row(*row) for row in batch)

    def _send(self, request: object) -> None:
        pipe = cast(IO[bytes], self._worker.stdin)
        with suppress(OSError):  # the worker has ended, which its reply will show
            pickle.dump(request, pipe)
            pipe.flush()

    def _receive(self) -> Any:
        try:
            reply = pickle.load(cast(IO[bytes], self._worker.stdout))
        except (EOFError, pickle.UnpicklingError):
            raise SamesenseError(
                f"{self._name} needs more than {self._allowed // 10**6:,} MB of memory to read, or "
                "is damaged. Delete any stray cell far below or beside the table (Ctrl+End finds "
                "it), or copy the table to a new file.",
                code="too-large",
            ) from None
        if isinstance(reply, str):
            raise SamesenseError(
                f"Cannot read {self._name} as a workbook: {reply}. Save it again as xlsx or CSV, "
                "without a password.",
                code="unreadable-file",
            )
        return reply

    def _close(self) -> None:
        with suppress(OSError), self._worker:
            self._worker.kill()
        self._worker.wait()
