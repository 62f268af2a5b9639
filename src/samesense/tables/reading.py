"""Opening a table: unpack it, tell its format by content, and hand it to that format's reader."""

import gzip
import os
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO

from samesense.errors import SamesenseError
from samesense.files import check_packing, open_gzip
from samesense.tables.columns import header_key
from samesense.tables.decoding import open_text
from samesense.tables.delimited import read_delimited
from samesense.tables.json_rows import is_json, read_json
from samesense.tables.parquet import read_parquet
from samesense.tables.sheets import Sheets
from samesense.tables.table import Row, Table
from samesense.tables.workbook import read_workbook

_GZIP = b"\x1f\x8b"
_ZIP = b"PK\x03\x04"
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"
_PARQUET = b"PAR1\x15"  # the mark, and the first byte of a page or of the footer


@contextmanager
def read_table(
    source: str | os.PathLike[str],
    *,
    expect: Iterable[str] = (),
    encoding: str | None = None,
    sheet: str | None = None,
) -> Iterator[Table]:
    """Open a file, or standard input for "-". `expect` names headers that it may have."""
    name = "standard input" if source == "-" else os.fspath(source)
    keys = {header_key(header) for header in expect} - {""}
    with ExitStack() as stack:
        with _reading(name):
            stream, suffix, size = _unpack(name, _open(source, stack), stack)
            if _starts(stream, _ZIP, _OLD_WORKBOOK):
                table = read_workbook(name, Sheets(name, stream, size, stack), keys, sheet, [])
            else:
                notes = [] if sheet is None else ["Not a workbook, so --sheet does not apply."]
                table = _read(name, stream, suffix, size, keys, encoding, notes)

        def rows() -> Iterator[Row]:
            with _reading(name):
                yield from table.rows
            stack.close()  # Windows cannot replace an open file, and the output may be this one

        yield replace(table, rows=rows())


def read_lines(source: str | os.PathLike[str]) -> Iterator[str]:
    """Yield the lines of a plain text file, without the space around them."""
    name = os.fspath(source)
    with ExitStack() as stack, _reading(name):
        stream, _, _ = _unpack(name, _open(source, stack), stack)
        with open_text(name, stream, None, []).lines() as lines:
            yield from map(str.strip, lines)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile) as error:
        raise SamesenseError(
            f"{name} is damaged or cut short ({error}). Copy or save it again.",
            code="unreadable-file",
        ) from error
    except OSError as error:
        raise SamesenseError(
            f"Cannot read {name}: {error.strerror or error}. Check that the path names a file "
            "that you may read.",
            code="unreadable-file",
        ) from error


def _open(source: str | os.PathLike[str], stack: ExitStack) -> IO[bytes]:
    """Return a stream that can rewind, as telling the encoding and the columns needs."""
    if source != "-":
        stream: IO[bytes] = stack.enter_context(Path(source).open("rb"))  # noqa: SIM115
        if stream.seekable():
            return stream
    elif sys.stdin is None or sys.stdin.isatty():
        raise SamesenseError(
            "Nothing is piped to standard input. Pipe a table in, or name a file.", code="no-input"
        )
    else:
        stream = sys.stdin.buffer
    try:
        copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
    except OSError as error:
        raise SamesenseError(
            f"Cannot keep a copy of the piped table: {error.strerror or error}. Set TMPDIR to a "
            "folder with room, or name a file.",
            code="cannot-write",
        ) from error
    return copy


def _starts(stream: IO[bytes], *marks: bytes) -> bool:
    head = stream.read(8)
    stream.seek(0)
    return head.startswith(marks)


def _unpack(name: str, stream: IO[bytes], stack: ExitStack) -> tuple[IO[bytes], str, int]:
    """Look inside gzip, or a zip of one file. Return the content, its extension and packed size."""
    size = stream.seek(0, os.SEEK_END)
    stream.seek(0)
    if _starts(stream, _GZIP):
        stream = stack.enter_context(open_gzip(name, stream))
    if _starts(stream, _ZIP):
        archive = stack.enter_context(_open_zip(stream))
        check_packing(name, size, sum(part.file_size for part in archive.infolist()))
        files = [f for f in archive.namelist() if not f.endswith("/") and "__MACOSX" not in f]
        if len(files) == 1:
            stream, name = stack.enter_context(_open_part(name, archive, files[0])), files[0]
        elif not {"[Content_Types].xml", "mimetype", "xl/workbook.xml"}.intersection(files):
            raise SamesenseError(
                f"{name} is a zip of {len(files)} files. Unzip it and name one of them.",
                code="unknown-format",
            )
        stream.seek(0)
    return stream, Path(name.lower().removesuffix(".gz")).suffix, size


def _open_zip(stream: IO[bytes]) -> zipfile.ZipFile:
    try:
        return zipfile.ZipFile(stream)
    except (ValueError, NotImplementedError) as error:  # a broken name or version
        raise zipfile.BadZipFile(error) from error


def _open_part(name: str, archive: zipfile.ZipFile, part: str) -> IO[bytes]:
    # With other methods, zipfile does not stop at the size that the zip declares.
    if archive.getinfo(part).compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        with suppress(RuntimeError, ValueError):
            return archive.open(part)
    raise SamesenseError(
        f"{name} has a password or an unusual compression. Unzip it first.", code="unreadable-file"
    )


def _read(
    name: str,
    stream: IO[bytes],
    suffix: str,
    size: int,
    expect: set[str],
    encoding: str | None,
    notes: list[str],
) -> Table:
    if _starts(stream, _PARQUET):
        return read_parquet(name, stream, size, notes)
    text = open_text(name, stream, encoding, notes)
    if is_json(text, suffix):
        return read_json(text, notes)
    table = read_delimited(text, suffix, expect, notes)
    if suffix in (".xlsx", ".xls", ".parquet") and len(table.columns) == 1:
        raise SamesenseError(
            f"{name} is not the {suffix[1:]} file that its name says. Export it again, or "
            "rename it to .txt if it holds a text a line.",
            code="unknown-format",
        )
    return table
