"""Writing a file so that a failure leaves the earlier one whole."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from samesense.errors import SamesenseError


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
        raise SamesenseError(
            f"Cannot write {target}: {error.strerror or error}. Check that its folder exists and "
            "is writable, that the disk has room, and that no other program has the file open.",
            code="cannot-write",
        ) from error
