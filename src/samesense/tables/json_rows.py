"""Reading JSON Lines and JSON arrays: one pass finds the keys, the next yields the rows."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from samesense.errors import SamesenseError
from samesense.tables.decoding import LONGEST_ROW, TextSource, has_surrogates
from samesense.tables.table import Row, Table, cell_text

# Comments, and the Markdown fence around JSON that was pasted from a chat, are not rows.
_ASIDE = re.compile(r"\s*(?://|#|```(?:json\w*|ndjson)?\s*$)")
_ASIDES = re.compile(r"(?:\s|(?://|#|```)[^\r\n]*)*+")
_DOCUMENT = re.compile(r'\s*(?:\[\s*(?:[{\["]|\]\s*$)|\{[ \t]*[\r\n]\s*")')
_OBJECT = re.compile(r'\s*\{\s*"')
_BETWEEN = re.compile(r"[\s,]*")
_SUFFIXES = (".json", ".jsonl", ".ndjson")
_CHUNK = 65_536
_DEEPEST = 100


class _Item(NamedTuple):
    number: int
    value: Any
    error: str | None = None  # if set, `value` is the raw text


def is_json(source: TextSource, suffix: str) -> bool:
    """Tell by content. The extension only speaks for a file whose first lines are broken."""
    head = _head(source)
    lines = [line for line in head.split("\n") if line.strip()]
    objects = sum(bool(_OBJECT.match(line)) for line in lines)
    if _DOCUMENT.match(head) or _OBJECT.match(head) or objects > len(lines) * 0.7:
        return True
    return suffix in _SUFFIXES and (objects > 0 or head.lstrip().startswith(("{", "[", '"')))


def read_json(source: TextSource, notes: list[str]) -> Table:
    """Open JSON objects as rows, with a column for every key that any of them has."""
    items = _document_items if _DOCUMENT.match(_head(source)) else _line_items
    holds_text: dict[str, bool] = {}
    strings = False
    problem = "It holds no rows."
    for number, value, error in items(source):
        if isinstance(value, dict):
            for key, cell in value.items():
                holds_text[key] = holds_text.get(key) or isinstance(cell, str)
        elif error and number == 1:
            problem = f"Line 1: {error}"
        strings = strings or (isinstance(value, str) and not error)
    if not holds_text and not strings:
        raise SamesenseError(
            f"{source.name} has no JSON objects. {problem} "
            'Write an object a line, such as {"text_a": "...", "text_b": "..."}.',
            code="unreadable-file",
        )
    keys = tuple(holds_text) or ("text",)
    # A broken line's text goes in a text column, so that a column of numbers stays one.
    raw_key = next((key for key in holds_text if holds_text[key]), keys[0])

    def rows() -> Iterator[Row]:
        for number, value, error in items(source):
            if not isinstance(value, dict):
                if not error and (holds_text or not isinstance(value, str)):
                    error = 'The row is not a JSON object. Write it as {"column": "value"}.'
                    value = json.dumps(value, ensure_ascii=False)
                value = {raw_key: value}
            yield _writable(Row(number, tuple(value.get(key) for key in keys), error))

    return Table(source.name, tuple(map(_spelled, keys)), rows(), notes)


def _head(source: TextSource) -> str:
    with source.open() as text:
        return _without_asides(text.read(_CHUNK))


def _without_asides(start: str) -> str:
    return _ASIDES.sub("", start, count=1)


def _spelled(text: str) -> str:
    return text.encode("utf-8", "backslashreplace").decode()


def _writable(row: Row) -> Row:
    """JSON can spell half a character, as where an emoji was cut in two. No output holds it."""
    broken = [has_surrogates(cell_text(cell)) for cell in row.cells]
    if not any(broken):
        return row
    cells = (_spelled(cell_text(c)) if bad else c for c, bad in zip(row.cells, broken, strict=True))
    return Row(row.number, tuple(cells), "The row has a broken Unicode character. Retype it.")


def _line_items(source: TextSource) -> Iterator[_Item]:
    with source.lines() as lines:
        for number, line in enumerate(lines, 1):
            if not line.strip() or _ASIDE.match(line):
                continue
            (raw,), error = source.mend((line.rstrip("\r\n"),))
            if not error:
                try:
                    # Files joined with `cat` keep each part's byte order mark.
                    value = json.loads(raw.lstrip("\ufeff").rstrip(", \t"), strict=False)
                    _check_depth(value)
                except (ValueError, RecursionError) as failure:
                    error = f"The line is not valid JSON ({_cause(failure)}). Correct it."
            yield _Item(number, raw if error else value, error)


def _document_items(source: TextSource) -> Iterator[_Item]:
    """Yield the items of one array, or objects printed over several lines, a chunk at a time."""
    decoder = json.JSONDecoder(strict=False)
    with source.open() as text:
        buffer = _without_asides(text.read(_CHUNK))
        in_array = buffer.startswith("[")
        at, number = int(in_array), 1
        while True:
            at = gap.end() if (gap := _BETWEEN.match(buffer, at)) else at
            if in_array and buffer.startswith("]", at):
                in_array, at = False, at + 1
                continue
            try:
                value, end = decoder.raw_decode(buffer, at)
                _check_depth(value)
                cause = "" if end < len(buffer) or not in_array else "the array is not closed"
            except (ValueError, RecursionError) as failure:
                cause = _cause(failure)
            if not cause:
                yield _Item(number, value)
                at, number = end, number + 1
                continue
            buffer, at = buffer[at:], 0
            more = text.read(max(_CHUNK, len(buffer)))
            if not more and not in_array and not _without_asides(buffer):
                return
            if not more or len(buffer) > LONGEST_ROW:
                raise SamesenseError(
                    f"{source.name} is not valid JSON at item {number} ({cause}). Correct it, or "
                    "use JSON Lines, where a bad line spoils only its own row.",
                    code="unreadable-file",
                )
            buffer += more


def _check_depth(value: Any, room: int = _DEEPEST) -> None:
    """The parser goes deeper than what later writes or pickles the value can."""
    if isinstance(value, dict | list):
        if not room:
            raise RecursionError
        for item in value.values() if isinstance(value, dict) else value:
            _check_depth(item, room - 1)


def _cause(failure: Exception) -> str:
    if isinstance(failure, json.JSONDecodeError):
        return failure.msg.removesuffix(" at").removesuffix(" starting").lower()
    return "too large or too deeply nested"
