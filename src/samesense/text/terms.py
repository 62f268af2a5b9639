"""A text as terms that can be compared exactly: words, marks, symbols, emoji and whole values."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from samesense.text.lexicon import sections
from samesense.text.literals import SCRIPTS, SYMBOL, Layout, layout
from samesense.text.reading import Reading
from samesense.text.scripts import COMBINING, UNSPACED, UNSPACED_WORD
from samesense.text.values.quantity import Quantity

# A phrase is a symbol said in words. A name is a word in which every letter counts.
Sort = Literal["word", "mark", "phrase", "symbol", "emoji", "name", "value"]

# Joiners, marks of direction, variation selectors and skin tones.
_SILENT = "\u00ad\u200b-\u200f\u2060\ufeff\ufe0e\ufe0f\u20e3\U0001f3fb-\U0001f3ff"
_WITHOUT_SILENT = re.compile(f"[{_SILENT}]")
_LETTER = rf"[^\W_{SCRIPTS}{UNSPACED}]"
_WORD = rf"{_LETTER}(?:{_LETTER}|[{COMBINING}]|['{_SILENT}]{_LETTER})*+|{UNSPACED_WORD}"
_FRIENDLY = re.compile(r"SMILING|GRINNING|(?<!BROKEN )HEART$")
_POWERS = {"2": "²", "3": "³"}
_COPULA = re.compile(r"^(?:is|are) ")


class Term(NamedTuple):
    key: str  # the same for spellings that mean the same
    text: str
    start: int
    end: int
    sort: Sort
    literal: int = -1  # the number of the literal that it is in
    code: bool = False
    quantity: Quantity | None = None


def terms(reading: Reading, keys: Mapping[Quantity, str] | None = None) -> list[Term]:
    """A bound comes before its value wherever it is written. `keys` overrides the values' own."""
    found: list[Term] = []
    at, laid = 0, layout(reading.text)
    for quantity in reading.quantities:
        found += _between(laid.plain, at, quantity.start)
        key = (keys or {}).get(quantity) or key_of(quantity)
        text = reading.text[quantity.start : quantity.end]
        value = Term(key, text, quantity.start, at := quantity.end, "value", quantity=quantity)
        if found and found[-1].key == "^" and text in _POWERS:
            value = value._replace(key=_POWERS[text], start=found.pop().start)
        if found and (bound := _table("before a value").get(found[-1].key)):
            found[-1] = found[-1]._replace(key=bound, sort="phrase")
        if after := _after_a_value().match(laid.plain, at):
            bound = _table("after a value")[after[0].strip().lower()]
            sort: Sort = "symbol" if after[0] == "+" else "phrase"
            found.append(Term(bound, after[0].strip(), at, at := after.end(), sort))
        found.append(value)
    found += _between(laid.plain, at, len(laid.plain))
    return _placed(found, laid) if laid.literals or laid.code_lines else found


def key_of(quantity: Quantity) -> str:
    return repr([value[:2] for value in quantity.values])


def _between(plain: str, start: int, end: int) -> Iterator[Term]:
    for found in _scanner().finditer(plain, start, end):
        text = found[0]
        if found["phrase"]:
            said = " ".join(_COPULA.sub("", text.lower()).split())
            yield Term(_table("spellings")[said], text, *found.span(), "phrase")
        elif found["checkbox"]:
            yield Term("☐" if text == "[ ]" else "☑", text, *found.span(), "emoji")
        else:
            key, sort = _classified(text)
            yield Term(key, text, *found.span(), sort)


@lru_cache(maxsize=8192)
def _classified(text: str) -> tuple[str, Sort]:
    key = _table("spellings").get(text, text)
    category = unicodedata.category(key[0])
    if key == "&":
        return "and", "word"
    if category == "So" and not SYMBOL.match(key):
        return "🙂" if _FRIENDLY.search(unicodedata.name(key[0], "")) else key, "emoji"
    if SYMBOL.match(key) or key == "π" or category in ("Sm", "Sc", "Cc", "Cf", "Co", "Cn"):
        return key, "symbol"
    if category[0] in "LNM":
        return unicodedata.normalize("NFC", _WITHOUT_SILENT.sub("", text)).casefold(), "word"
    return key, "mark"


def _placed(found: list[Term], laid: Layout) -> list[Term]:
    """Inside a literal or a line of code, a word is a name and a mark is a symbol."""
    places: dict[int, tuple[int, bool]] = {}
    for number, (start, end, code) in enumerate(laid.literals):
        places |= dict.fromkeys(range(start, end), (number, code))
    for start, end in laid.code_lines:
        line = laid.plain[start:end].rstrip()
        end = start + len(line) - bool(re.search(r"\w[.?]$", line))
        places |= {at: (places.get(at, (-1,))[0], True) for at in range(start, end)}
    strict: dict[Sort, Sort] = {"word": "name", "mark": "symbol"}
    for at, term in enumerate(found):
        if place := places.get(term.start) or places.get(term.end - 1):
            sort = "symbol" if term.text == "&" else strict.get(term.sort, term.sort)
            found[at] = term._replace(sort=sort, literal=place[0], code=place[1])
    return found


@cache
def _table(section: str) -> dict[str, str]:
    """Return the symbol for each spelling."""
    return {each: line[0] for line in sections("symbols")[section] for each in line[1:]}


def _any_of(spellings: list[str]) -> str:
    return "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))


@cache
def _scanner() -> re.Pattern[str]:
    spellings = [each for each in _table("spellings") if len(each) > 1]
    phrases = [each for each in spellings if each[0].isalpha()]
    faces = [each for each in spellings if _table("spellings")[each] in "🙂🙁❤"]
    operators = [each for each in spellings if each not in phrases + faces]
    return re.compile(
        rf"(?P<phrase>\b(?ai:(?:is |are )?(?:{_any_of(phrases)}))\b)|{_WORD}"
        r"|(?P<checkbox>(?<!\S)\[[ xX]\](?= +[^\W\d]))"
        rf"|(?<!\S)(?:{_any_of(faces)})(?=\s*+$|\s++[A-Z])|(?<![=<>-])(?:{_any_of(operators)})(?!=)"
        rf"|[^\s{_SILENT}]"
    )


@cache
def _after_a_value() -> re.Pattern[str]:
    phrases = _any_of([each for each in _table("after a value") if each != "+"])
    return re.compile(rf" (?ai:{phrases})\b(?! than| \d)|\+(?![\w(+]| ?\d| [a-z]\b)")
