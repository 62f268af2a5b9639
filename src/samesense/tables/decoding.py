"""Telling a text file's encoding, and reading on past bytes that do not fit it."""

import codecs
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO

from samesense.errors import SamesenseError

LONGEST_ROW = 10_000_000  # characters

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),  # before UTF-16, whose mark it starts with
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# What spreadsheets save, beside Windows-1252. Rarer code pages only make wrong guesses.
_LEGACY = (
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("mac_roman", "cp932", "gb18030", "cp949", "cp950"),
)
_WESTERN = re.compile("[À-ÏÑ-Üß-ïñ-üœŒšž€£¥¢©®™°±²³µ·¼½¾«»¿¡§ªº´‘’“”„…–—•÷\xa0\xad]")
_OTHER_SCRIPT = re.compile(r"[À-ÿ]{4}")
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_KEEP_BYTES = "samesense.keep-bytes"


def _keep_bytes(error: UnicodeError) -> tuple[str, int]:
    """Like surrogateescape, which refuses the low bytes that broken UTF-16 has."""
    assert isinstance(error, UnicodeDecodeError)
    return "".join(chr(0xDC00 + byte) for byte in error.object[error.start : error.end]), error.end


codecs.register_error(_KEEP_BYTES, _keep_bytes)


@dataclass(frozen=True, slots=True)
class TextSource:
    """A file of text that can be read from its start again and again."""

    name: str
    stream: IO[bytes]
    encoding: str

    @contextmanager
    def open(self) -> Iterator[IO[str]]:
        """Yield the text after any byte order mark, with its line ends as they are."""
        self.stream.seek(0)
        text = io.TextIOWrapper(self.stream, self.encoding, _KEEP_BYTES, newline="")
        try:
            if text.read(1) != "\ufeff":
                text.seek(0)
            yield text
        finally:
            if not self.stream.closed:
                text.detach()

    @contextmanager
    def lines(self, start: int = 0) -> Iterator[Iterator[str]]:
        """Yield the lines after `start` characters. One without end would fill the memory."""

        def checked(text: IO[str]) -> Iterator[str]:
            while line := text.readline(LONGEST_ROW + 1):
                if len(line) > LONGEST_ROW:
                    raise SamesenseError(
                        f"{self.name} has a line of over {LONGEST_ROW:,} characters. Check that "
                        "it is the right file, and that each row has a line of its own.",
                        code="too-large",
                    )
                yield line

        with self.open() as text:
            text.read(start)
            yield checked(text)

    def mend(self, cells: tuple[str, ...]) -> tuple[tuple[str, ...], str | None]:
        r"""Return the cells with undecodable bytes spelled `\xff`, and the error if any were."""
        if not any(map(has_surrogates, cells)):
            return cells, None
        spelled = (_SURROGATE.sub(lambda bad: f"\\x{ord(bad[0]) & 255:02x}", c) for c in cells)
        return tuple(spelled), (
            f"The row has bytes that are not {self.encoding}. Retype it, or pass --encoding."
        )


def has_surrogates(text: str) -> bool:
    """Whether `text` holds code points that no file can be written with."""
    return not text.isascii() and _SURROGATE.search(text) is not None


def open_text(name: str, stream: IO[bytes], given: str | None, notes: list[str]) -> TextSource:
    """Choose the encoding: a byte order mark's, else the user's, else what the bytes suggest."""
    if given is not None:
        try:
            b"text".decode(given, _KEEP_BYTES)
        except (LookupError, ValueError):
            raise SamesenseError(
                f"{given!r} is not an encoding. Pass --encoding a name such as utf-8 or cp1252.",
                code="unknown-encoding",
            ) from None
    stream.seek(0)
    head = stream.read(4096)
    marked = next((encoding for mark, encoding in _BOMS if head.startswith(mark)), None)
    if given and codecs.lookup(given).name in ("utf-16", "utf-32"):  # these insist on a mark
        given = codecs.lookup(given).name + ("-le" if head[:1] != b"\0" else "-be")
    if known := marked or given or _unmarked_utf16(head):
        return TextSource(name, stream, known)
    if head.startswith(b"%PDF-") or len(_CONTROL.findall(head)) > 4 + len(head) / 20:
        raise SamesenseError(
            f"{name} is not a table or text. Save it as CSV, TSV, xlsx, JSON Lines or Parquet.",
            code="unknown-format",
        )
    guess = _guess(TextSource(name, stream, "utf-8"))
    if guess != "utf-8":
        notes.append(f"Not UTF-8, so read as {guess}. If letters look wrong, pass --encoding.")
    return TextSource(name, stream, guess)


def _unmarked_utf16(head: bytes) -> str | None:
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 10 and min(even, odd) < max(even, odd) / 10:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _guess(as_utf8: TextSource) -> str:
    """Look at the lines beyond ASCII, however far down the first one is."""
    good, bad = 0, []
    with as_utf8.open() as text:
        for line in iter(lambda: text.readline(10_000), ""):
            if has_surrogates(line):
                bad.append(line)
            elif not line.isascii():
                good += 1
            if good + len(bad) >= 500:
                break
    # Other encodings hardly ever form valid UTF-8, so a few good lines outweigh many bad ones.
    if good * 4 >= len(bad):
        return "utf-8"
    sample = "".join(bad).encode("utf-8", "surrogateescape")
    western = sample.decode("cp1252", "replace")
    beyond_ascii = sum(byte > 127 for byte in sample)
    # Statistics misjudge English with a few accents, which is the commonest case by far.
    if len(_WESTERN.findall(western)) >= 0.9 * beyond_ascii and not _OTHER_SCRIPT.search(western):
        return "cp1252"
    if beyond_ascii < 10:
        return "utf-8"  # too little to go by: mark those rows instead
    from charset_normalizer import from_bytes

    best = from_bytes(sample, cp_isolation=list(_LEGACY)).best()
    return best.encoding if best else "utf-8"
