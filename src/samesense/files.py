"""Care with files: a failed write leaves the earlier one whole, and a zip bomb is refused."""

import gzip
import os
import secrets
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, cast

from samesense.errors import SamesenseError

# Tables pack to between a third and a twentieth of their size, and bombs to a thousandth.
_ALWAYS_UNPACKED, _TIGHTEST = 20_000_000, 200


def check_packing(name: str, packed: int, unpacked: int) -> None:
    """Refuse sizes, in bytes, that suggest a zip bomb."""
    if unpacked > max(_ALWAYS_UNPACKED, _TIGHTEST * packed):
        raise SamesenseError(
            f"{name} unpacks to over {_TIGHTEST} times its size, as a zip bomb does. If you trust "
            "it, unpack it or save it in a form that is not compressed.",
            code="too-large",
        )


def open_gzip(name: str, packed: IO[bytes]) -> IO[bytes]:
    """Return the content, after one pass to measure it: gzip's own record of its size can lie."""
    content = gzip.GzipFile(fileobj=packed, mode="rb")
    while content.read(1 << 20):
        check_packing(name, packed.tell(), content.tell())
    content.seek(0)
    return cast(IO[bytes], content)


@contextmanager
def atomic_path(target: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path to write, and move it onto `target` if the block ends well."""
    try:
        final = Path(target).resolve()  # write through a link, not over it
        if Path(target).exists() and not Path(target).is_file() and not final.is_dir():
            yield Path(target)  # a device or a pipe cannot be replaced
            return
        if final.is_dir():
            raise IsADirectoryError(0, "It is a folder")
        scratch = final.with_name(f".{final.name[:100]}.{secrets.token_hex(4)}.part")
        scratch.touch()  # fail before the work, not after it
        try:
            yield scratch
            with scratch.open("rb+") as written:
                os.fsync(written.fileno())
            if final.exists():
                shutil.copymode(final, scratch)
            scratch.replace(final)
        finally:
            with suppress(OSError):
                scratch.unlink()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise _cannot_write(target, error) from error


@contextmanager
def atomic_folder(target: str | os.PathLike[str], replaces: Collection[str]) -> Iterator[Path]:
    """Yield a scratch folder that becomes `target`, which may hold only the files in `replaces`."""
    final = Path(target).expanduser().resolve()
    try:
        present = {path.name for path in final.iterdir()} if final.exists() else set()
        if others := sorted(present - {*replaces, ".DS_Store"}):
            raise SamesenseError(
                f"{target} holds other files, such as {others[0]}. Name a new or empty folder.",
                code="cannot-write",
            )
        scratch = final.with_name(f".{final.name[:100]}.{secrets.token_hex(4)}.part")
        earlier = scratch.with_suffix(".old")
        scratch.mkdir(parents=True)
        try:
            yield scratch
            if final.exists():
                final.rename(earlier)
            scratch.rename(final)
        finally:
            if earlier.exists() and not final.exists():
                earlier.rename(final)
            shutil.rmtree(scratch, ignore_errors=True)
            shutil.rmtree(earlier, ignore_errors=True)
    except OSError as error:
        raise _cannot_write(target, error) from error


def _cannot_write(target: str | os.PathLike[str], error: OSError) -> SamesenseError:
    return SamesenseError(
        f"Cannot write {target}: {error.strerror or error}. Check that its folder exists and "
        "is writable, that the disk has room, and that no other program has the file open.",
        code="cannot-write",
    )
