"""References that need no model: a value, a tolerance, a formula, a pattern and an order."""

import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial
from typing import Literal, NamedTuple

from samesense.errors import SamesenseError
from samesense.text import Quantity, Reading, is_english, match_quantities
from samesense.text.detection import ENGLISH
from samesense.text.literals import Span, layout
from samesense.text.reading import read_among
from samesense.text.scripts import word_count

_NUMBER = r"[-−]?\d[\d.,]*(?:[eE][-+]?\d+)?"
_PLUS_OR_MINUS = r"(?:±|\+/-|\+-|\+ or -)"
_TOLERANCE = re.compile(
    rf"(?:[^=±]*= *)?\(?(?P<value>[$€£]?{_NUMBER})(?P<unit>[^=±()]{{0,30}}?) *\(?{_PLUS_OR_MINUS} *"
    r"(?P<within>[$€£]?\.?\d[\d.,]*(?:[eE][-+]?\d+)?) *(?P<share>%)?\)? *(?P<after>[^()]{0,30}?)\)?"
)
_HAS_TOLERANCE = re.compile(rf"{_NUMBER}[^=±()]{{0,12}}\(?{_PLUS_OR_MINUS}[\w .,%]*")
_PATTERN = re.compile(r"(pattern|regex): *(.*)", re.I | re.S)
_RESULT = re.compile(r"(?:^|(?<![<>!])=|≈|answer\W*(?:is\b)?|boxed\{)[\s*$]*$", re.I)
_EQUALS = re.compile(r"(?<![<>!])=")
_NAME = re.compile(r"\s*([^\W\d]\w{0,3})\s*=")
_END = re.compile(r"[\s.*$})]*")
_RANGE = re.compile(r"(?:between )?(\d[\d.]*) ?(?:[-–]|to|and) ?(\d[\d.]*)([^\d,;]{0,12})", re.I)
_OPPOSITES = {"true": "f", "false": "t", "yes": "n", "no": "y"}
_OR = re.compile(r"\b(?:or|and)\b|;|, ")
_PATIENCE = 0.2  # seconds for a regular expression, some of which never end


class Ruling(NamedTuple):
    outcome: Literal["right", "wrong", "missed", "no-unit", "order"]  # wrong: it gives another
    span: Span  # of the answer
    sure: bool = True


Rule = Callable[[Reading, Reading], Ruling | None]  # of an answer and the question


def rule_for(reference: str, language: str = ENGLISH) -> Rule | None:
    """A rule gives None for an answer that the model has to read."""
    text = reference.strip()
    if found := _PATTERN.fullmatch(text):
        return _pattern(found[1].lower(), found[2])
    text = text.removesuffix(".")
    found, reading = _TOLERANCE.fullmatch(text), read_among(text, language)
    if found and (rule := _tolerance(found, language)):
        return rule
    # With a third number it is working, as in "50 ± 1.96 × 2".
    if (found or _HAS_TOLERANCE.fullmatch(text)) and len(reading.quantities) < 3:
        raise _unreadable(text, 'Write a tolerance as in "9.81 ± 0.1 m/s²" or "50 g ± 2%".')
    if found := _RANGE.fullmatch(text):
        return partial(_by_range, *(read_among(x + found[3], language) for x in found.group(1, 2)))
    if text.lower() in _OPPOSITES:
        return partial(_by_initial, text.lower())
    if _OR.search(text):
        return None
    if value := _result(reading):
        return partial(_by_value, text, value)
    return partial(_by_formula, text) if _last_formula(text) == (0, len(text)) else None


def _unreadable(text: str, cure: str) -> SamesenseError:
    return SamesenseError(f'The reference "{text}" cannot be read. {cure}', code="bad-key")


def _pattern(kind: str, pattern: str) -> Rule:
    import regex

    if not pattern.strip("*"):
        raise _unreadable(f"{kind}: {pattern}", "Give the words that an answer must have.")
    try:
        compiled = regex.compile(pattern if kind == "regex" else "", regex.I | regex.S)
    except regex.error as error:
        raise _unreadable(f"regex: {pattern}", f"Correct the expression: {error}.") from error

    def rule(answer: Reading, _: Reading) -> Ruling:
        text, whole = " ".join(answer.text.split()), (0, len(answer.text))
        try:
            fits = any(
                compiled.fullmatch(each, timeout=_PATIENCE)
                if kind == "regex"
                else fnmatchcase(each.casefold(), pattern.casefold().replace("[", "[[]"))
                for each in (text, text.removesuffix("."))
            )
        except TimeoutError:
            return Ruling("missed", whole, sure=False)
        return Ruling("right" if fits else "missed", whole, not (fits and answer.negations))

    return rule


def _tolerance(found: re.Match[str], language: str) -> Rule | None:
    unit, after = found["unit"].strip(), found["after"].strip()
    unit = unit or after
    stated = read_among(f"{found['value']} {unit}", language)
    within = read_among(f"{found['within']} {after}", language)
    if len(stated.quantities) != 1 or not within.quantities:
        return None
    value, margin = stated.quantities[0], within.quantities[0]
    sort, amount, factor, _ = value.values[0]
    face, reach = value.face or 0.0, abs(margin.face or 0.0)
    if found["share"] and unit != "%":
        reach *= abs(face) / 100
    elif margin.values[0].unit == sort:
        reach *= margin.values[0].factor / factor
    reach += 1e-9 * abs(face)
    rest = _letters(stated.text[value.end :])  # of a unit that the value reader does not know

    def rule(answer: Reading, question: Reading) -> Ruling | None:
        own = match_quantities(answer.quantities, question.quantities).only_a or answer.quantities
        result = _result(answer)
        if not (given := result or next(reversed(own), None)):
            return Ruling("missed", (0, len(answer.text)), sure=False)
        theirs, span = given.values[0], (given.start, given.end)
        is_plain = not answer.negations and given.bound in (None, "", "about")
        sure = is_plain and bool(result or len(own) == 1)
        if theirs.unit == sort and _letters(answer.text[given.end :]).startswith(rest):
            fits = (
                isinstance(theirs.amount, float)
                and isinstance(amount, float)
                and abs(theirs.amount - amount) <= reach * factor
            )
            return Ruling("right" if fits else "wrong", span, sure)
        is_near = given.face is not None and abs(given.face - face) <= reach
        if theirs.unit == "count" and is_near:
            return _without_unit(unit, question, span, sure)
        # A unit that the value reader does not know may be the same one, as N/kg is m/s².
        is_known = not (rest or _letters(answer.text[given.end :]))
        return Ruling("wrong", (given.start, len(answer.text)), sure and is_known and not is_near)

    return rule


def _by_range(low: Reading, high: Reading, answer: Reading, _: Reading) -> Ruling | None:
    """Only the teacher knows whether a value within it will do, or the range itself is wanted."""
    values = [each.values[0] for text in (low, answer, high) for each in text.quantities]
    amounts = [each.amount for each in values if isinstance(each.amount, float)]
    if len(amounts) != 3 or len({each.unit for each in values}) > 1 or amounts != sorted(amounts):
        return None
    return Ruling("right", (0, len(answer.text)), sure=False)


def _by_initial(word: str, answer: Reading, _: Reading) -> Ruling | None:
    letter = answer.text.strip(" .").lower()
    if letter not in (word[0], _OPPOSITES[word]):
        return None
    return Ruling("right" if letter == word[0] else "wrong", (0, len(answer.text)))


def by_order(items: list[str], answer: Reading, _: Reading) -> Ruling | None:
    """Catch an answer that has every item, out of order. Words such as "after" may put it right."""
    found = [re.search(rf"(?<!\w){re.escape(item)}(?!\w)", answer.text, re.I) for item in items]
    places = [each.start() for each in found if each]
    if len(places) < len(items) or places == sorted(places):
        return None
    is_bare = word_count(answer.text) < word_count(" ".join(items)) + 2
    return Ruling("order", (0, len(answer.text)), is_bare)


def _without_unit(unit: str, question: Reading, span: Span, sure: bool = True) -> Ruling:
    """A question in another language may have named the unit too."""
    is_asked_for = re.search(rf"\b(?:in|many) {re.escape(unit)}(?!\w)", question.text)
    return Ruling(
        "right" if is_asked_for else "no-unit", span, sure and question.language == ENGLISH
    )


def _letters(unit: str) -> str:
    return re.sub(r"[\s^.·*]", "", unit.translate(str.maketrans("²³", "23")))


def _result(text: Reading) -> Quantity | None:
    """Return the value that a text is, or that its working ends in, unless it offers two."""
    may_offer_two = len(_EQUALS.findall(text.text)) > 1 and not is_english(text.text)
    if not text.quantities or text.negations or may_offer_two or re.search(r"\bor\b", text.text):
        return None
    last = text.quantities[-1]
    is_letters = last.start > 0 and text.text[last.start : last.end].isalpha()  # as in P = IV
    ends = _END.fullmatch(text.text, last.end) and last.kind != "identifier" and not is_letters
    return last if ends and _RESULT.search(text.text[: last.start][-40:]) else None


def _by_value(reference: str, value: Quantity, answer: Reading, question: Reading) -> Ruling | None:
    if not (given := _result(answer)):
        return None
    match, span = match_quantities([given], [value]), (given.start, given.end)
    written, wanted = answer.text[slice(*span)], reference[value.start : value.end]
    if match.equal:  # "Convert 2.5 km to metres" is not answered by 2.5 km
        asked = {question.text[each.start : each.end] for each in question.quantities}
        if written in asked and wanted not in asked:
            return Ruling("missed", span, sure=False)
        return Ruling("right", span, _names_agree(answer.text, reference))
    if value.kind == "measure" and given.values[0].unit == "count" and given.face == value.face:
        return _without_unit(wanted.lstrip("-−0123456789., "), question, span)
    return Ruling("wrong", span) if match.clashes else None


def _names_agree(answer: str, reference: str) -> bool:
    """In "y = 5" for "x = 5", only a person can tell another name from another quantity."""
    mine, theirs = _NAME.match(answer), _NAME.match(reference)
    return not (mine and theirs) or not {*mine[1].lower()}.isdisjoint(theirs[1].lower())


def _last_formula(text: str) -> Span | None:
    return next(((start, end) for start, end, _ in reversed(layout(text).literals)), None)


def _by_formula(formula: str, answer: Reading, _: Reading) -> Ruling | None:
    from samesense.text.formulas import compare_formulas

    span = _last_formula(answer.text)
    if not span or answer.negations or _OR.search(answer.text):
        return None
    sides, wanted = _EQUALS.split(answer.text[slice(*span)]), _EQUALS.split(formula)
    ends = sides[:1] + sides[1:][-1:]  # of its working
    forms = {"=".join(sides).strip(), "=".join(ends).strip()}
    found = {compare_formulas(form, formula.strip()) for form in forms}
    if "equal" in found:
        return Ruling("right", span)
    if len(wanted) == 1 or wanted[0].strip().isalpha():  # "KE = …" only names the expression
        found.add(compare_formulas(sides[-1].strip(), wanted[-1].strip()))
    if found & {"equal", "equivalent"}:  # the question may ask for one form: "Expand …"
        return Ruling("right", span, "equal" in found and _names_agree(answer.text, formula))
    if any(compare_formulas(side.strip(), wanted[-1].strip()) == "equal" for side in sides[1:-1]):
        return Ruling("right", span, sure=bool(_result(answer)))  # it goes on to put values in
    if "unequal" in found:
        return Ruling("wrong", span)
    # In other letters it is another formula, or the same one with other names.
    is_bare = span == (0, len(answer.text)) and not re.search(r"[^\W\d]{4}", answer.text)
    return Ruling("missed", span, sure=False) if is_bare and len(sides) == len(wanted) > 1 else None
