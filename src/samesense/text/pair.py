"""Two texts, read and set side by side: what every word-level signal starts from."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import islice, product

from samesense.results import Pair
from samesense.text import Quantity, QuantityMatch, Reading, match_quantities, read
from samesense.text.detection import ENGLISH, UNKNOWN
from samesense.text.literals import SCRIPTS, Span, layout
from samesense.text.normalise import normalise_pair
from samesense.text.reading import are_in_two_languages, read_together
from samesense.text.scripts import UNSPACED
from samesense.text.terms import terms
from samesense.text.values.quantity import Value

_RELATIONS = "<>≤≥≠≈±×√∞π→⇒⇌+="
_SAID_IN_WORDS = re.compile(f"[{_RELATIONS}÷]")
_FORMULA_HINT = re.compile(
    rf"[{_RELATIONS}{SCRIPTS}*^·÷\\←-⋿]|[-/(](?<!\w\w\w.)(?<!\w\w\w .) ?\w\w?\b"
)
_WORD_START = re.compile(rf"[ -]?([{UNSPACED}]|[^\W\d_]{{1,3}})")
_FACTORS = (7, 12, 24, 30, 60, 10, 100, 1e3, 1e6, 1e9)  # between common units, and of scales
_MOST_COMPARISONS = 16  # of formulas, in one pair


@dataclass(frozen=True, slots=True)
class ReadPair:
    """Two spellings of one formula are a quantity of each text, in place of the numbers in them."""

    a: Reading
    b: Reading
    values: QuantityMatch
    unequal_formulas: tuple[tuple[Span, Span], ...] = ()  # in the same variables

    @property
    def is_english(self) -> bool:
        return self.a.language == self.b.language == ENGLISH

    @property
    def in_two_languages(self) -> bool:
        return are_in_two_languages(self.a, self.b)

    def for_model(self) -> Pair:
        """Normalise both, and give equal things one spelling: a model cannot convert units."""
        changes: tuple[list[tuple[int, int, str]], ...] = [], []
        for x, y in self.values.equal:
            spelling = min(self.a.text[x.start : x.end], self.b.text[y.start : y.end], key=len)
            if not any(map(str.isdigit, spelling)) and self.a.language != self.b.language:
                continue  # "lundi" is no spelling of Monday in English
            for side, each in enumerate((x, y)):
                changes[side].append((each.start, each.end, spelling))
        if _SAID_IN_WORDS.search(self.a.text + self.b.text):
            for side, found in enumerate(self._symbols_as_said()):
                changes[side].extend(found)
        texts = [self.a.text, self.b.text]
        for side in (0, 1):
            for start, end, spelling in sorted(changes[side], reverse=True):
                texts[side] = texts[side][:start] + spelling + texts[side][end:]
        return normalise_pair(*texts)

    def _symbols_as_said(self) -> list[list[tuple[int, int, str]]]:
        """Where one text has ≥ and the other only "at least" or >=, both get the longer."""
        sides = []
        for reading in (self.a, self.b):
            found = terms(reading)
            sides.append(
                [
                    term
                    for term, after in zip(found, [*found[1:], None], strict=False)
                    if term.key in _RELATIONS and not (after and after.start < term.start)
                ]
            )
        changes = []
        for own, other in (sides, sides[::-1]):
            said = {term.key: term.text for term in other}
            shared = {term.text for term in other}
            changes.append(
                [
                    (term.start, term.end, f" {said[term.key]} ")
                    for term in own
                    if term.sort == "symbol" and term.text not in shared
                    if len(said.get(term.key, "")) > len(term.text)
                ]
            )
        return changes


def read_pair(a: str, b: str) -> ReadPair:
    return pair_of(read(a), read(b))


def pair_of(a: Reading, b: Reading) -> ReadPair:
    a, b = read_together(a, b)
    if a.language != b.language and UNKNOWN in (a.language, b.language):
        a, b = _without_sure_scales(a), _without_sure_scales(b)
    if UNKNOWN in (a.language, b.language):
        a, b = _without_unknown_units(a, b), _without_unknown_units(b, a)
    unequal: list[tuple[Span, Span]] = []
    if a.text != b.text and (_FORMULA_HINT.search(a.text) or _FORMULA_HINT.search(b.text)):
        a, b, unequal = _with_equal_formulas(a, b)
    return ReadPair(a, b, match_quantities(a.quantities, b.quantities), tuple(unequal))


def _without_sure_scales(reading: Reading) -> Reading:
    """Beside a language that has no file, "18 million" may be its "18 milyon", read as 18."""
    weakened = (replace(x, weak=True) if x.scaled else x for x in reading.quantities)
    return replace(reading, quantities=tuple(weakened))


def _without_unknown_units(reading: Reading, other: Reading) -> Reading:
    """The word after a number may be a unit or a scale: "2 weken" may be "14 dagen"."""
    followers: defaultdict[float, set[str]] = defaultdict(set)
    for each in other.quantities:
        followers[round(each.face or 0, 6)].add(_word_after(other, each))

    def may_convert(x: Quantity) -> bool:
        if x.values[0].unit != "count" or not x.face:
            return False
        faces = [x.face * factor**power for factor in _FACTORS for power in (1, -1)]
        faces += [x.face + 12, x.face - 12] if x.face <= 24 else []  # an hour of the evening
        own = {_word_after(reading, x)}
        return any(followers.get(round(face, 6), own) != own for face in faces if face)

    weakened = (replace(x, weak=True) if may_convert(x) else x for x in reading.quantities)
    return replace(reading, quantities=tuple(weakened))


def _word_after(reading: Reading, quantity: Quantity) -> str:
    """Return its first letters only, since its ending may change with the number."""
    found = _WORD_START.match(reading.text, quantity.end)
    return found[1].casefold() if found else ""


def _with_equal_formulas(
    a: Reading, b: Reading
) -> tuple[Reading, Reading, list[tuple[Span, Span]]]:
    xs, ys = _formulas(a), _formulas(b)
    shared = set(xs.values()) & set(ys.values())
    xs, ys = (
        {span: text for span, text in side.items() if text not in shared} for side in (xs, ys)
    )
    if not (xs and ys):
        return a, b, []
    from samesense.text.formulas import compare_formulas

    candidates = product(enumerate(xs), enumerate(ys))
    nearest = sorted(islice(candidates, 10_000), key=lambda each: abs(each[0][0] - each[1][0]))
    unequal = []
    for (_, x), (_, y) in nearest[:_MOST_COMPARISONS]:
        if x not in xs or y not in ys or re.fullmatch("[A-Za-z0-9]+", xs[x] + ys[y]):
            continue  # "B2C" and "C2B" are no products
        agreement = compare_formulas(xs[x], ys[y])
        if agreement == "unequal":
            unequal.append((x, y))
        elif agreement:
            value = Value("formula", min(xs.pop(x), ys.pop(y)))
            weak = agreement == "equivalent"
            a = _with(a, Quantity("formula", *x, (value,), weak=weak))
            b = _with(b, Quantity("formula", *y, (value,), weak=weak))
    return a, b, [(x, y) for x, y in unequal if x in xs and y in ys]


def _formulas(reading: Reading) -> dict[Span, str]:
    """Return what may be one. A date is no subtraction, and "x = 5" is not all of "x = 5 kg"."""
    laid = layout(reading.text)
    found = []
    for start, end, _ in laid.literals:
        inside = [each for each in reading.quantities if each.start < end and start < each.end]
        if all(
            start <= each.start
            and each.end <= end
            and (each.end - each.start < end - start or each.values[0].unit == "times")
            and each.kind not in ("date", "time", "version")
            and not each.unlikely
            for each in inside
        ):
            found.append((start, end))
    codes = [
        (each.start, each.end)
        for each in reading.quantities
        if each.values[0].unit == "code"  # as H2O is
        and not any(start < each.end and each.start < end for start, end in found)
    ]
    return {span: laid.plain[slice(*span)] for span in sorted(found + codes)}


def _with(reading: Reading, formula: Quantity) -> Reading:
    outside = [x for x in reading.quantities if x.end <= formula.start or formula.end <= x.start]
    return replace(reading, quantities=tuple(sorted([*outside, formula], key=lambda x: x.start)))
