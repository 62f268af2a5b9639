"""Numbers with what surrounds them: signs, currencies, units and hedges."""

import re
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from samesense.text.lexicon import is_function_word, numbered, sections, words
from samesense.text.values.numerals import Numeral, numeral_at, past_article, with_part
from samesense.text.values.quantity import Bound, Kind, Quantity, Source, Value

SIGN = re.compile(r"""(?<![^ (\[=:<>≤≥≈~"])[-+]|(?:minus|negative) """)
_BELOW_ZERO = re.compile(r" below zero(?!\w)")
_DOTTED_THOUSANDS = re.compile(r"(?<![0-9.,])[1-9][0-9]{0,2}\.[0-9]{3}(?![.,]?[0-9])")
_BRACKET = re.compile(r"([$€£¥₹])? ?\(")
_OPENING_QUOTE = {mark: re.compile(rf"(?<!\w){mark}\S") for mark in "'\""}
_QUOTE_REACH = 200  # characters
_MONEY_SCALE = re.compile(r"[ -]?(k|mm?|mn|bn?|tn)(?!\w)")
_YEAR = re.compile(r"1[0-9]{3}|2[01][0-9]{2}")
_PIECE = re.compile(r"[ \u202f-]?([a-zµΩ]{1,20}[²³]?|[^\w\s])(?:(?:\^|(?<=m))[23](?![0-9a-z]))?")
# As in 9.8 ms-2 and 50 km h⁻¹, but not in the range 1 ms-2 ms.
_PER = re.compile(r" ?(k?m)[ .·]?([sh])(?:\^?-|⁻)([12¹²])(?!\w|\.[0-9]| m?s\b)")
_MOST_PIECES = 5
_ZERO = {"fahrenheit": 32.0, "kelvin": 273.15}  # each scale's reading at 0 °C


class Unit(NamedTuple):
    dimension: str
    system: str = ""
    factor: float = 1.0

    def of(self, number: float) -> Value:
        """Convert to the base unit, rounding away the error of floating point."""
        amount = (number - _ZERO.get(self.system, 0.0)) * self.factor
        digits = 12 if self.system and not self.dimension.isupper() else 15
        return Value(self.dimension, float(f"{amount:.{digits}g}"), self.factor, self.system)


def amount_at(source: Source, start: int) -> Quantity | None:
    """Read a number, measure or sum of money."""
    text = source.lower
    sign = SIGN.match(text, start)
    at = sign.end() if sign else start
    if prefix := _currency_prefix().match(text, at):
        at = prefix.end()
    if not (number := numeral_at(source, at)):
        return _frequency(source, start)
    written = text[at : number.end]
    if number.ordinal:
        return None if sign or prefix else _ordinal(source, start, number)
    if (sign and sign[0] != "+") or (prefix and prefix[2]):
        number = number._replace(value=-number.value)
    if prefix:
        if written in ("a", "an"):
            return None
        return _money(source, start, number, prefix[1])
    if found := unit_after(source, past_article(source, number)):
        units, end = found
        if written in ("a", "an"):
            counts = source.words_before(start)[-1] in words("numbers", "before a as one")
            if not counts or end - number.end < 4 or text.endswith("second", 0, end):
                return None  # "twice a day", "wait a second"
            number = number._replace(weak=False)
        return _build(source, start, with_part(source, number._replace(end=end)), units)
    if written in ("a", "an") or not source.ends_word(number.end):
        return None
    if written == "one" and not (number := _one(source, start, number)):
        return None
    bare = _build(source, start, number, (Unit("count"),))
    return replace(bare, year=True) if not sign and _YEAR.fullmatch(written) else bare


def bracketed_at(source: Source, start: int) -> Quantity | None:
    """Read an accountant's negative: "$(500)", "Net income: (1,200)"."""
    opening = _BRACKET.match(source.lower, start)
    inner = opening and amount_at(source, opening.end())
    if not (opening and inner and inner.face) or source.lower[inner.end : inner.end + 1] != ")":
        return None
    if opening[1]:
        return _money(source, start, Numeral(-inner.face, inner.end + 1, inner.step), opening[1])
    is_sum = inner.kind == "money" or (inner.kind == "number" and inner.end - inner.start > 2)
    if not is_sum or inner.year or inner.face < 0 or source.lower[start - 1 : start].isalnum():
        return None
    negated = tuple(value._replace(amount=-float(str(value.amount))) for value in inner.values)
    before = [word.rstrip(":") for word in source.words_before(start)]
    follows_a_label = source.words_before(start)[-1].endswith(":") or not before[-1]
    if follows_a_label or before[-1] in words("numbers", "before a negative in brackets"):
        return replace(inner, start=start, end=inner.end + 1, values=negated, face=-inner.face)
    return replace(inner, unlikely=negated) if inner.kind == "money" else None


def typeset_at(source: Source, start: int) -> Quantity | None:
    """Read a number between LaTeX's dollar signs, which are no currency."""
    number = numeral_at(source, start + 1) if source.lower[start] == "$" else None
    if not number or not source.lower.startswith("$", number.end) or number.weak:
        return None
    number = number._replace(end=number.end + 1)
    return _build(source, start, number, (Unit("count"),)) if source.ends_word(number.end) else None


def roman_at(source: Source, start: int) -> Quantity | None:
    """Read the II of "type II". It may be an abbreviation, as IV is, so it is weak."""
    word, end = source.word_at(start)
    number = numbered("numbers", "roman").get(word)
    if not number or not source.plain[start:end].isupper():
        return None
    return _build(source, start, Numeral(number, end, weak=True), (Unit("count"),))


def combined(source: Source, big: Quantity, small: Quantity) -> Quantity | None:
    """Join "1 hour" and "30 minutes" where they stand together."""
    if big.face is None or source.lower[big.end : small.start] not in ("", " ", " and "):
        return None
    for a in big.values:
        for b in small.values:
            if not (isinstance(a.amount, float) and isinstance(b.amount, float)):
                continue
            alike = a.system and (a.unit, a.system) == (b.unit, b.system)
            if alike and b.factor < a.factor and 0 < b.amount < a.factor <= a.amount:
                total = a._replace(amount=float(f"{a.amount + b.amount:.12g}"), factor=b.factor)
                face = (a.amount + b.amount) / b.factor
                return replace(big, end=small.end, values=(total,), face=face, step=small.step)
    return None


@cache
def _currency_prefix() -> re.Pattern[str]:
    names = sorted(words("numbers", "currency prefixes"), key=len, reverse=True)
    return re.compile(rf"({'|'.join(map(re.escape, names))})(?:(?<=rs)\.)? ?(-)?(?=\.?[0-9])")


def _money(source: Source, start: int, number: Numeral, sign: str) -> Quantity:
    if short := _MONEY_SCALE.match(source.lower, number.end):
        scale = numbered("numbers", "money scales")[short[1]]
        number = Numeral(number.value * scale, short.end(), number.step * scale, scaled=True)
    units = _unit_names()[0][sign]
    if found := unit_after(source, number.end):  # "$5 dollars", "$5 CAD"
        named = tuple(unit for unit in found[0] if unit.dimension.isupper() and unit.factor == 1)
        if named:
            units, number = named, number._replace(end=found[1])
    return _build(source, start, number, units)


def _build(source: Source, start: int, number: Numeral, units: tuple[Unit, ...]) -> Quantity:
    dimension = units[0].dimension
    kind: Kind = "measure"
    if dimension.isupper():
        kind = "money"
    elif dimension in ("count", "times", "percent"):
        kind = "number"
    if below := _BELOW_ZERO.match(source.lower, number.end):
        number = number._replace(value=-abs(number.value), end=below.end())
    may_be_thousands = not number.scaled and _DOTTED_THOUSANDS.search(
        source.lower, start, number.end
    )
    before = source.words_before(start)
    qualifier, bound = _qualifier(before, source.word_after(number.end)[0])
    return Quantity(
        kind,
        start,
        number.end,
        tuple(unit.of(number.value) for unit in units),
        face=number.value,
        step=number.step,
        scaled=number.scaled,
        qualifier=qualifier,
        bound=bound,
        weak=number.weak or before[-1] in words("numbers", "vague"),
        unlikely=tuple(unit.of(number.value * 1000) for unit in units if may_be_thousands),
    )


def _qualifier(before: list[str], after: str) -> tuple[str, Bound | None]:
    for phrase in (" ".join(before), " ".join(before[-2:]), before[-1]):
        for bound in ("about", "above", "below"):
            if phrase in words("numbers", bound):
                return phrase, bound
    verb = before[-2] if before[-1] in ("by", "of") else before[-1]
    falls = words("numbers", "falls")
    return "fall" if verb in falls or after in falls else "", None


def _one(source: Source, start: int, number: Numeral) -> Numeral | None:
    """Tell the number from the pronoun: sure before a noun, weak where it could be either."""
    before = source.words_before(start)[-1]
    after = source.word_after(number.end)[0]
    if before in words("numbers", "before the pronoun one") or after == "another":
        return None
    if before in words("numbers", "before the number one"):
        return number
    if after in words("function", "auxiliaries", "relatives"):
        return None
    is_noun = after and not is_function_word(after) and not after.endswith(("s", "ed"))
    return number._replace(weak=not is_noun)


def _ordinal(source: Source, start: int, number: Numeral) -> Quantity | None:
    written, before = source.lower[start : number.end], source.words_before(start)[-1]
    weak = False
    if written in ("first", "second"):
        if before in ("per", "split") or (before, written) == ("at", "first"):
            return None
        after = source.word_after(number.end)[0]
        if before == "a" and (not after or is_function_word(after)):
            return None  # "wait a second"
        # Without an article they are as often adverbs or verbs: "wash first", "I second that".
        weak = before in ("a", "every", "each") or not (
            before in words("function", "determiners") or before in words("numbers", "placings")
        )
    values = (Value("ordinal", float(number.value)),)
    return Quantity("number", start, number.end, values, face=number.value, weak=weak)


def _frequency(source: Source, start: int) -> Quantity | None:
    for word, times in numbered("numbers", "frequencies").items():
        end = start + len(word)
        if source.lower.startswith(word, start) and source.ends_word(end):
            is_sure = (
                times > 1
                or source.word_after(end)[0] in words("numbers", "after once")
                or source.words_before(start)[-1] in words("numbers", "before the number one")
            )
            number = Numeral(times, end, weak=not is_sure)
            return _build(source, start, number, (Unit("times"),))
    return None


def unit_after(source: Source, at: int) -> tuple[tuple[Unit, ...], int] | None:
    """Return the meanings of the longest unit name at `at`, and its end."""
    names, stems = _unit_names()
    per = _PER.match(source.lower, at)
    if per and (units := names.get(f"{per[1]}/{per[2]}{'²' * (per[3] in '2²')}")):
        return units, per.end()
    best = None
    start = end = at
    for _ in range(_MOST_PIECES):
        if not (piece := _PIECE.match(source.lower, end)):
            break
        start, end = (piece.start(1) if end == at else start), piece.end()
        written, name = (
            text[start:end].replace("-", " ").replace("^2", "²").replace("^3", "³")
            for text in (source.plain, source.lower)
        )
        # In two letters, the case of an M is a factor of a billion, or another unit.
        keeps_case = len(name) == 2 and name[0] == "m" and not written.isupper()
        units = names.get(written) or (None if keeps_case else names.get(name))
        if written in _OPENING_QUOTE and (start > at or _closes_a_quote(source, start)):
            break
        if units and (source.ends_word(end) or written in ("h", "%", "'", "′")):
            best = units, end
            if start == at and len(name) == 1 and name != written:
                # "5G" and "12C" are more often names than measures.
                best = best if written in words("numbers", "attached capitals") else None
        if name not in stems:
            break
    return best


def _closes_a_quote(source: Source, at: int) -> bool:
    """Tell the mark of "top 10" from those of 5'10", and from that of "the 5's"."""
    opened = _OPENING_QUOTE[source.lower[at]].search(source.lower, max(0, at - _QUOTE_REACH), at)
    return bool(opened) or not source.lower[at - 1].isdigit() or source.word_at(at + 1)[0] != ""


@cache
def _unit_names() -> tuple[dict[str, tuple[Unit, ...]], set[str]]:
    """Return the units by name, and every beginning of a name that has several pieces."""
    names: dict[str, tuple[Unit, ...]] = {}
    for dimension, lines in sections("units").items():
        for system, size, *spellings in lines:
            top, _, bottom = size.partition("/")
            unit = Unit(dimension, system.strip("-"), float(top) / float(bottom or 1))
            for spelling in spellings:
                for name in {spelling.replace("(s)", ""), spelling.replace("(s)", "s")}:
                    names[name] = (*names.get(name, ()), unit)
    stems = {
        name.lower()[: piece.end()] for name in names for piece in _PIECE.finditer(name.lower())
    }
    return names, stems
