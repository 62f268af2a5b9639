"""Numbers in the words of a language that has a file: "dreihundertvier", "treinta y dos", 三十."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from samesense.text.lexicon import as_typed, numbered, words
from samesense.text.scripts import UNSPACED, UNSPACED_LETTER

LETTER = rf"[^\W\d_{UNSPACED}]"
BOUNDARY = rf"(?:(?<!{LETTER})|(?!{LETTER}))"  # anywhere but between two letters of a word
_IS_UNSPACED = UNSPACED_LETTER.match
_AT_BOUNDARY = re.compile(BOUNDARY).match
_DIGITS = r"(?<![\d.,])(?:\d,\d{3}|\d{1,9}+)(?:\.\d{1,6}+)?+(?![.,]?\d)"
_MOST_PIECES = 30
_ROUNDED_FROM = 10**6


def any_of(spellings: Iterable[str]) -> str:
    """A pattern for the longest that fits. With no spellings, it matches nothing."""
    escaped = map(re.escape, sorted(spellings, key=lambda each: (-len(each), each)))
    return "|".join(escaped) or "(?!)"


class _Piece(NamedTuple):
    word: str
    end: int
    gap: str  # what parts it from the piece before: nothing, a space, or a word such as "und"


class Spelled:
    def __init__(self, file: str, units: str) -> None:
        """`units` is a pattern. Before one, "eine" is a number and no article."""
        self._file = file
        self._small, self._scales = (as_typed(numbered(file, x)) for x in ("cardinals", "scales"))
        number = any_of([*self._small, *self._scales]).replace(r"\ ", "[ -]")
        links = any_of(words(file, "joiners", "points"))
        idle = "|".join(sorted(words(file, "no numbers"))) or "(?!)"
        self._first = re.compile(
            rf"{BOUNDARY}(?:(?P<idle>{idle})|{number}|(?<!{LETTER}){_DIGITS})", re.IGNORECASE
        )
        self._next = re.compile(
            rf"([ -]?(?:(?:{links})[ -]?)??)({number}|{_DIGITS})", re.IGNORECASE
        )
        self._unit = re.compile(rf" ?(?:{units}|[%€$]){BOUNDARY}", re.IGNORECASE)
        self._counter = re.compile(any_of(words(file, "counters")))
        leads = (f"(?<={each})" for each in sorted(words(file, "numbers after")))
        self._lead = re.compile("|".join(leads) or "(?!)")

    def changes(self, text: str) -> Iterator[tuple[int, int, str]]:
        """Yield each number's span, and the number as English writes it in digits."""
        at = 0
        while first := self._first.search(text, at):
            at = first.end()
            if first["idle"]:
                continue
            pieces = [_Piece(_plain(first[0]), at, "")]
            while len(pieces) < _MOST_PIECES and (more := self._next.match(text, pieces[-1].end)):
                pieces.append(_Piece(_plain(more[2]), more.end(), more[1].lower()))
            readings = [each for each in self._readings(pieces) if _AT_BOUNDARY(text, each[1].end)]
            if readings and self._is_meant(text, first.start(), readings[-1][1].end):
                value, last = self._before_a_unit(text, readings)
                at = last.end
                is_round = value >= _ROUNDED_FROM and last.word in self._scales
                digits = f"{value / _ROUNDED_FROM:.12g} million" if is_round else f"{value:.15g}"
                yield first.start(), at, digits

    def _readings(self, pieces: list[_Piece]) -> list[tuple[float, _Piece]]:
        """Return the value up to each piece, for as long as the pieces make one number."""
        if pieces[0].word in self._scales and pieces[0].word not in self._words("scales alone"):
            return []
        if _IS_UNSPACED(pieces[0].word) and len(year := self._digits(pieces)) == 4:
            return [(float(year), pieces[3])]  # 二〇二七
        found: list[tuple[float, _Piece]] = []
        parts: list[tuple[float, int]] = []  # each with the scale that made it
        room, at = float("inf"), 0  # the next small number must be below the room
        while at < len(pieces):
            piece, before = pieces[at], pieces[at - 1]
            link = piece.gap.strip(" -")
            if link in self._words("points"):
                decimals = self._digits([piece._replace(gap=""), *pieces[at + 1 :]])
                at += len(decimals)
                is_clock = at < len(pieces) and self._scales.get(pieces[at].word) == 10  # 三点二十
                if not decimals or is_clock:
                    break
                parts, room, piece = [(found[-1][0] + float(f".{decimals}"), 1)], 0, pieces[at - 1]
            elif scale := self._scales.get(piece.word):
                smaller = [value for value, size in parts if size < scale]
                parts = parts[: len(parts) - len(smaller)]
                if parts and parts[-1][1] == scale:  # "entre mil y dos mil" has two numbers
                    return found[: len(found) - len(smaller)] or found[:1]
                if link:
                    break
                parts, room, at = [*parts, ((sum(smaller) or 1) * scale, scale)], scale, at + 1
            elif (value := self._value(piece, is_first=not at)) is None:
                break
            else:
                # In "fünfundzwanzig" the tens come last.
                is_turned = link == piece.gap != "" and parts[-1][0] < 10 < value < 100
                if value >= room and not is_turned:
                    break
                is_short = _IS_UNSPACED(before.word) and at and at + 1 == len(pieces) and value < 10
                if is_short and self._scales.get(before.word, 0) >= 100:  # 一万五 is 15,000
                    value *= self._scales[before.word] // 10
                parts.append((value, 1))
                room, at = 0 if is_turned else _room(value) if value or at == 0 else room, at + 1
            found.append((sum(value for value, _ in parts), piece))
        return found

    def _before_a_unit(
        self, text: str, readings: list[tuple[float, _Piece]]
    ) -> tuple[float, _Piece]:
        """Take the longest, but 五千克 is 5 kg and not 5,000 g. 一万五千克 has to stay in grams."""
        value, last = readings[-1]
        if len(readings) > 1 and (scale := self._scales.get(last.word)):
            short, before = readings[-2]
            is_whole = value >= short * scale or before.word in self._scales
            if is_whole and self._unit.match(text, before.end):
                return short, before
        return value, last

    def _value(self, piece: _Piece, *, is_first: bool) -> float | None:
        if not piece.word[0].isdigit():
            return self._small.get(piece.word)
        return float(piece.word.replace(",", "")) if is_first or not piece.gap else None  # 3万5千

    def _digits(self, pieces: list[_Piece]) -> str:
        """Read words such as "eins vier" one by one."""
        some = takewhile(lambda x: self._small.get(x.word, 10) < 10 and not x.gap.strip(), pieces)
        return "".join(str(self._small[each.word]) for each in some)

    def _is_meant(self, text: str, start: int, end: int) -> bool:
        """An article needs a unit, and a lone Chinese numeral may be part of any word."""
        written = _plain(text[start:end])
        if not any(map(str.isalpha, written)):
            return False
        is_article = written in self._words("articles")
        if not is_article and not (len(written) == 1 and _IS_UNSPACED(written)):
            return True
        return bool(
            self._unit.match(text, end)
            or self._lead.match(text, start)
            or (not is_article and self._counter.match(text, end))
            or (len(text) < 20 and _plain(text.strip(" .。")) == written)
        )

    def _words(self, name: str) -> frozenset[str]:
        return words(self._file, name)


def _plain(word: str) -> str:
    return word.lower().replace("-", " ")


def _room(value: float) -> int:
    """French counts on to nineteen after sixty and eighty."""
    if value >= 100:
        return 0 if value % 100 else 100
    return 0 if value < 20 or value % 10 else 20 if value in (60, 80) else 10
