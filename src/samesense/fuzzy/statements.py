"""A rule file's lines as words, with mistakes that name their place."""

import math
import re
from collections.abc import Collection, Iterator
from typing import NoReturn

from samesense.errors import SamesenseError

KEYWORDS = ("format", "input", "output", "if", "is", "not", "and", "or", "then", "with")
_SMALLEST, _LARGEST = 1e-100, 1e100  # so that no slope or moment overflows


class Statement:
    """One line, without its comment, read word by word."""

    def __init__(self, source: str, line: int, text: str) -> None:
        self.source = source
        self.line = line
        self.text = text
        self.words = text.split()
        self._position = 0

    def peek(self, ahead: int = 0) -> str:
        """Return a coming word, or "" past the end of the line."""
        position = self._position + ahead
        return self.words[position] if position < len(self.words) else ""

    def accept(self, keyword: str) -> bool:
        """Step over the next word if it is this keyword, in any case."""
        found = self.peek().lower() == keyword
        self._position += found
        return found

    def choose(self, choices: Collection[str], what: str, code: str) -> str:
        """Read one of the given names."""
        if self.peek() not in choices:
            self.expected(what, f"Use one of: {', '.join(choices)}.", code)
        return self._take()

    def name(self, what: str) -> str:
        """Read a new name."""
        if self.peek().lower() in KEYWORDS:
            self.expected(what, "That is a keyword: choose another name.")
        if not re.fullmatch(r"\w[\w.-]*", self.peek()):
            self.expected(what, "A name is one word of letters, digits, '_', '-' and '.'.")
        return self._take()

    def number(self, what: str) -> float:
        """Read a finite number."""
        try:
            value = float(self.peek())
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            self.expected(what, "Write numbers as in 0.25, with spaces between them.")
        if value and not _SMALLEST <= abs(value) <= _LARGEST:
            self.expected(what, f"Use 0, or a size from {_SMALLEST:g} to {_LARGEST:g}.")
        self._take()
        return value

    def end(self) -> None:
        """Refuse anything more on the line."""
        if self.peek():
            self.expected("the end of the line", "Start a comment with #.")

    def expected(self, what: str, cure: str = "", code: str = "rule-syntax") -> NoReturn:
        """Raise for the next word."""
        found = repr(self.peek()[:60]) if self.peek() else "the end of the line"
        self.fail(f"expected {what}, found {found}. {cure}".rstrip(), code)

    def fail(self, message: str, code: str = "rule-syntax") -> NoReturn:
        """Raise for this line."""
        raise SamesenseError(f"{self.source}:{self.line}: {message}", code=code)

    def _take(self) -> str:
        self._position += 1
        return self.peek(-1)


def read_statements(text: str, source: str) -> Iterator[Statement]:
    """Yield the lines that hold more than a comment."""
    for line, raw in enumerate(text.split("\n"), start=1):
        if content := raw.partition("#")[0].strip():
            yield Statement(source, line, content)
