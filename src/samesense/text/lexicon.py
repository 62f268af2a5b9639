"""The word lists in data/: files of `[section]` headings, each read on first use."""

import unicodedata
import zlib
from functools import cache
from pathlib import Path
from typing import TypeVar

_T = TypeVar("_T")
_DATA = Path(__file__).parent / "data"
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ß": "ss"})


@cache
def sections(file: str) -> dict[str, list[list[str]]]:
    """Return each section's lines as fields. In a field, `_` stands for a space."""
    found: dict[str, list[list[str]]] = {}
    lines: list[list[str]] = []
    for line in (_DATA / f"{file}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            lines = found.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            lines.append([field.replace("_", " ") for field in line.split()])
    return found


@cache
def words(file: str, *names: str) -> frozenset[str]:
    """Return every field of the named sections. A file may leave a section out."""
    lines = (line for name in names for line in sections(file).get(name, ()))
    return frozenset(word for line in lines for word in line)


def language_codes() -> list[str]:
    """Return the names of the files in data/languages/."""
    return sorted(path.stem for path in (_DATA / "languages").glob("*.txt"))


@cache
def numbered(file: str, name: str) -> dict[str, int]:
    """Return a section whose fields are `word=number`."""
    pairs = (field.split("=") for field in words(file, name))
    return {word: int(number) for word, number in pairs}


def as_typed(entries: dict[str, _T]) -> dict[str, _T]:
    """Add each key as people type it without accents: "fünf" is also "fuenf" and "funf"."""
    typed: dict[str, _T] = {}
    for word, meaning in sorted(entries.items()):
        letters = unicodedata.normalize("NFD", word)
        bare = "".join(x for x in letters if not "\u0300" <= x <= "\u036f")
        if bare.isascii() or "ß" in bare:
            typed |= dict.fromkeys((bare, word.translate(_UMLAUTS)), meaning)
    return typed | entries


def is_function_word(norm: str) -> bool:
    """Say whether a token's `norm` is an article, pronoun, auxiliary, preposition or the like."""
    return norm in _function_words()


@cache
def _function_words() -> frozenset[str]:
    return words("function", *sections("function")) | words("negation", "contractions")


@cache
def lexicon_digest() -> str:
    """Return 8 hex digits that change when a word list does, whatever its line endings."""
    digest = 0
    for path in sorted(_DATA.rglob("*.txt")):
        digest = zlib.crc32((path.name + path.read_text(encoding="utf-8")).encode(), digest)
    return f"{digest:08x}"
