"""Reading word vectors as word2vec (text or binary), GloVe and fastText save them."""

import zlib
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO

import numpy as np

from samesense.errors import SamesenseError
from samesense.files import open_gzip
from samesense.runtime.checkpoint import Array

WIDEST, LONGEST_WORD = 10_000, 1000
_LONGEST_LINE = LONGEST_WORD + 32 * WIDEST
_LARGEST = 60_000  # they are kept in fp16


def read_vectors(path: Path) -> Iterator[tuple[str, Array]]:
    try:
        with path.open("rb") as raw:
            zipped = raw.peek(2).startswith(b"\x1f\x8b")
            file = open_gzip(str(path), raw) if zipped else raw
            for word, vector in _entries(file):
                if not abs(vector).max() < _LARGEST:
                    raise ValueError(f"the vector of {word!r} has a value that is no usable number")
                yield word, vector
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise unreadable(path, error) from error


def unreadable(path: Path, error: Exception) -> SamesenseError:
    return SamesenseError(
        f"Cannot read the word vectors in {path}: {getattr(error, 'strerror', None) or error}. "
        "Give a whole word2vec file (text or binary) or GloVe file, plain or gzipped.",
        code="bad-word-vectors",
    )


def _entries(file: IO[bytes]) -> Iterator[tuple[str, Array]]:
    first = file.readline(_LONGEST_LINE).removeprefix(b"\xef\xbb\xbf")
    fields = first.split()
    promised = None
    if len(fields) == 2 and all(map(bytes.isdigit, fields)):
        promised, width = map(int, fields)
        start = file.tell()
        first = file.readline(_LONGEST_LINE)
    else:
        width = len(fields) - 1
    if not 2 <= width <= WIDEST:
        raise ValueError("line 1 is neither a header nor a word with its numbers")
    if promised is None or _is_text(first, width):
        lines = chain([first], iter(lambda: file.readline(_LONGEST_LINE), b""))
        entries = _text(lines, width, 1 if promised is None else 2)
    else:
        file.seek(start)
        entries = _binary(file, width)
    count = 0
    for entry in entries:
        count += 1
        yield entry
    if not count or promised not in (None, count):
        raise ValueError(f"its header promises {promised:,} words, and it holds {count:,}")


def _is_text(line: bytes, width: int) -> bool:
    numbers = line.partition(b" ")[2]
    return len(numbers) > width and not numbers.strip(b"0123456789+-.eEnaif \t\r\n")


def _text(lines: Iterator[bytes], width: int, first: int) -> Iterator[tuple[str, Array]]:
    spaced = 0
    for number, line in enumerate(lines, first):
        if not line.strip():
            continue
        word, *values = line.rsplit(None, width)  # a few of GloVe's words hold spaces
        try:
            vector = np.array([*map(float, values)], np.float64).clip(-1e9, 1e9)
        except ValueError:
            values = []
        spaced += len(word.split()) > 1  # more than a few are surplus numbers, or joined lines
        if len(values) != width or spaced > number / 1000:
            raise ValueError(f"line {number:,} is not a word and {width} numbers")
        yield word.decode(errors="replace"), vector.astype(np.float32)


def _binary(file: IO[bytes], width: int) -> Iterator[tuple[str, Array]]:
    rest = b""
    while block := file.read(1 << 22):
        data, at = rest + block, 0
        while 0 <= (space := data.find(b" ", at, at + LONGEST_WORD)) < len(data) - 4 * width:
            word = data[at:space].strip().decode(errors="replace")
            yield word, np.frombuffer(data, "<f4", width, space + 1)
            at = space + 1 + 4 * width
        rest = data[at:]
        if len(rest) > LONGEST_WORD + 4 * width:
            raise ValueError("it is damaged, or is no file of word vectors")
    if rest.strip():
        raise ValueError("it ends in the middle of a word's vector")
