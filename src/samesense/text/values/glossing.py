"""The values of other languages: each is rewritten as English writes it, and read as English.

"Am 3. Mai kostete es 1.500,5 Euro" becomes "the 3 May kostete … 1,500.5 euros". So every language
has the units, the conversions and the bounds of the English reader, and equal values meet.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import takewhile

from samesense.text.lexicon import as_typed, numbered, sections, words
from samesense.text.scripts import UNSPACED
from samesense.text.tokens import tokenize
from samesense.text.values import codes, find_quantities, number_words
from samesense.text.values.quantity import Quantity, Source
from samesense.text.values.spelled import BOUNDARY, LETTER, Spelled, any_of

_FILLER = "…"  # stands for a word that English would misread
_KEPT = "º，"  # to the English reader, a degree and the comma of 1,500
_DECOMPOSED = re.compile(r"[A-Za-z][\u0300-\u036f]++")
_DAY_FIRST = re.compile(
    r"(?<![\w./-])([0-3]?\d)([./-])(0?[1-9]|1[0-2])\2([12]\d{3})(?!\w|[./-]\d)", re.ASCII
)
_SHORT_DATE = (
    r"([0-3]?\d)([./])(0?[1-9]|1[0-2])"
    r"(?:\3(\d\d)|(?<=/\d)|(?<=/\d\d)|\.)(?![\w/%]|[.,]\d| d(?:[eou]|el|[aeo]s?)\b)"
)
_NUMBER = re.compile(
    r"(?<![\d.,+])(?<!\d[ \u202f])(?:(?P<whole>[1-9]\d{0,2}(?P<mark>[. \u202f])\d{3}"
    r"(?:(?P=mark)\d{3})?(?:(?P=mark)000)?)(?![. \u202f]?\d)|(?P<bare>\d++)(?=,\d))"
    r"(?:,(?P<decimals>\d++))?+(?![.,]\d)"
)
_WORD = re.compile(rf"(?<!\w){LETTER}++(?!\w)")
_UNSPACED = re.compile(f"[{UNSPACED}，]+")
_ENDINGS = re.compile(r"(.*)\((.*)\)")


class _Gloss:
    """A text being rewritten. Each of its characters keeps the span that it came from."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.spans = [(at, at + 1) for at in range(len(text))]

    def change(self, changes: Iterable[tuple[int, int, str]]) -> None:
        pieces, spans, at = [], [], 0
        for start, end, new in changes:
            # The words that lead up to a value are no part of it.
            alike = takewhile(bool, map(str.__eq__, self.text[start:end], new))
            kept = new.rfind(" ", 0, sum(alike)) + 1
            start, new = start + kept, new[kept:]
            first = self.spans[min(start, len(self.spans) - 1)][0]
            origin = first, self.spans[end - 1][1] if start < end else first
            pieces += [self.text[at:start], new]
            spans += self.spans[at:start] + [origin] * len(new)
            at = end
        if pieces:
            self.text, self.spans = "".join(pieces) + self.text[at:], spans + self.spans[at:]

    def sub(self, pattern: re.Pattern[str], new: Callable[[re.Match[str]], str]) -> None:
        changes = ((found, new(found)) for found in pattern.finditer(self.text))
        self.change([(*found.span(), text) for found, text in changes if text != found[0]])

    def rewrite(self, rules: Iterable[tuple[re.Pattern[str], str]]) -> None:
        for pattern, template in rules:
            self.change([(*x.span(), x.expand(template)) for x in pattern.finditer(self.text)])

    def origin(self, start: int, end: int) -> tuple[int, int]:
        return self.spans[start][0], self.spans[end - 1][1]


class Glossary:
    def __init__(self, file: str) -> None:
        self._notation = words(file, "notation")
        units = _entries(file, "units")
        self._english = units | _entries(file, "glossary")
        self._spelled = Spelled(file, any_of(units))
        self._entry = re.compile(
            rf"(?: (?=[{UNSPACED}]))?{BOUNDARY}(?<!\d(?=\d))({any_of(self._english)})"
            rf"{BOUNDARY}(?!(?<=\d)[\d:.,]?\d)",
            re.IGNORECASE,
        )
        self._rewrites, self._last_rewrites = _rewrites(file), _rewrites("glossed")
        # Spanish "once" is eleven, and "5 ha" has no hectares.
        english = number_words().difference(numbered("numbers", "roman")) | {"a", "an", "ad", "ver"}
        alike = {word for word, meaning in self._english.items() if word == meaning.lower()}
        self._misread = (english | words(file, "function")) - alike - {"million"}
        self._short_date = re.compile(
            rf"\b((?:{any_of(words(file, 'before a date'))}) ){_SHORT_DATE}", re.IGNORECASE
        )

    def quantities(self, text: str) -> tuple[Quantity, ...]:
        source = Source(text)
        addresses = list(codes.addresses(source)) if codes.ADDRESS_HINT.search(text) else []
        gloss = _Gloss(
            "".join(x if x in _KEPT else y for x, y in zip(text, source.plain, strict=True))
        )
        gloss.change((each.start, each.end, f" {_FILLER} ") for each in addresses)
        self._rewrite(gloss, source.plain)
        found, reached = [], 0
        for each in find_quantities(gloss.text, tokenize(gloss.text)):
            start, end = gloss.origin(each.start, each.end)
            written = text[start:end]
            start, end = end - len(written.lstrip()), start + len(written.rstrip())
            if reached <= start < end:
                found.append(self._placed(each, start, end, source.plain[start:end]))
                reached = end
        found = [
            x for x in found if not any(x.start < y.end and y.start < x.end for y in addresses)
        ]
        return tuple(sorted(found + addresses, key=lambda each: each.start))

    def _rewrite(self, gloss: _Gloss, original: str) -> None:
        def masked(word: re.Match[str]) -> str:
            norm = word[0].lower() + "'" * word.string.startswith("'", word.end())
            is_own = original[slice(*gloss.origin(*word.span()))] == word[0]
            return (
                _FILLER if norm in self._misread and is_own and not word[0].isupper() else word[0]
            )

        gloss.sub(_DECOMPOSED, lambda found: unicodedata.normalize("NFC", found[0]))
        if "day first" in self._notation:
            gloss.sub(_DAY_FIRST, lambda found: found.expand(r"\4-\3-\1"))
            gloss.sub(self._short_date, _with_a_month)
        if self._notation & {"decimal comma", "either mark"}:
            gloss.sub(_NUMBER, _with_a_decimal_point)
        gloss.change(list(self._spelled.changes(gloss.text)))
        gloss.rewrite(self._rewrites)
        gloss.sub(self._entry, self._translated)
        gloss.rewrite(self._last_rewrites)
        gloss.sub(_WORD, masked)
        gloss.sub(_UNSPACED, lambda _: f" {_FILLER} ")

    def _translated(self, found: re.Match[str]) -> str:
        english = self._english.get(found[1].lower(), found[1])
        if _UNSPACED.search(found[1]):
            return f" {english} "
        return english if found[1][0].isalnum() else f" {english}"  # "3-mal"

    def _placed(self, quantity: Quantity, start: int, end: int, written: str) -> Quantity:
        """Where either mark may group thousands, 1,500 and 1.500 each have two values."""
        quantity = replace(quantity, start=start, end=end)
        if "either mark" in self._notation and quantity.unlikely and "," in written:
            return replace(quantity, values=quantity.unlikely + quantity.values, unlikely=())
        return quantity


def _with_a_decimal_point(found: re.Match[str]) -> str:
    brackets = found.string[found.start() - 1 : found.start()] + found.string[found.end() :][:1]
    if found["bare"] and brackets in ("()", "[]", "{}"):
        return found[0]  # it may be a list
    whole = found["bare"] or found["whole"].replace(found["mark"], "")
    if len(whole) == 4 and not found["decimals"]:
        whole = f"{whole[0]},{whole[1:]}"  # so that it is no year
    return f"{whole}.{found['decimals']}" if found["decimals"] else whole


def _with_a_month(found: re.Match[str]) -> str:
    before, day, _, month, year = found.groups()
    if year:
        return f"{before}{day}/{month}/{year}"  # the English reader allows for either century
    names = (name for name, n in numbered("dates", "months").items() if n == int(month))
    return f"{before}{day} {max(names, key=len).title()}"


def _rewrites(file: str) -> list[tuple[re.Pattern[str], str]]:
    lines = sections(file).get("rewrites", ())
    return [(re.compile(pattern, re.IGNORECASE), template) for pattern, template in lines]


def _entries(file: str, section: str) -> dict[str, str]:
    """Read fields such as `days=tag(e|en),tg`, and return the English for each spelling."""
    english: dict[str, str] = {}
    for field in sorted(words(file, section)):
        meaning, _, spellings = field.partition("=")
        for spelling in spellings.split(","):
            stem, endings = (
                found.groups() if (found := _ENDINGS.match(spelling)) else (spelling, "")
            )
            english |= {stem + ending: meaning for ending in ("", *endings.split("|"))}
    return as_typed(english)
