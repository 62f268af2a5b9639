"""Two words that are nearly the same: near names, identifiers, and the case of letters."""

import re
from collections.abc import Iterator

from rapidfuzz.distance import OSA, Indel

from samesense.methods.base import PairModel
from samesense.results import Pair
from samesense.sense.guard.guarded import (
    CAMEL_CASE,
    Difference,
    span_of,
)
from samesense.text import is_function_word
from samesense.text.lexicon import words
from samesense.text.terms import Term
from samesense.text.values.amounts import unit_after
from samesense.text.values.quantity import Source

_SENTENCE_START = re.compile(r"(?:^|[!?:]|(?<!\b[A-Z][a-z])(?<!Mrs)(?<!Prof)\.)\W*$")
_BRITISH = re.compile(r"(?<=o)u|(?<=l)l|[ao](?=e)|(?<=[iy])[sz]|e?re?(?=s?$)|[cs](?=es?$)|ue$")
_SHORTEST_TERM = 6  # letters, in words such as "nitrite" and "nitrate"
_ALIKE = 0.6  # the share of letters that two near names have in common


def are_near(x: str, y: str) -> bool:
    return OSA.distance(x, y, score_cutoff=1) <= 1 or Indel.normalized_similarity(x, y) >= _ALIKE


def near_names(x: Term, y: Term, texts: Pair, model: PairModel) -> bool | None:
    """Say whether two texts' only differing words are decisive, or None if the model can judge.

    Austria is not Australia, but Londn may be London.
    """
    if is_function_word(x.key) or is_function_word(y.key):
        return None
    short, long = sorted((x.key, y.key), key=len)
    if x.text.isupper() and y.text.isupper() and not any(map(str.isupper, texts)):
        return short not in long  # "US" may be "USA"
    stem = re.escape(short) if len(short) < 5 else f"{re.escape(short[:-1])}.?"
    is_inflected = re.fullmatch(f"{stem}(?:'?s|es|is|e?d|ing|ly|n|an|ese|ish)", long)
    if is_inflected or not are_near(short, long):
        return None
    are_words = [model.is_word(term.text) for term in (x, y)]
    known = are_words.count(True)
    is_slip = OSA.distance(short, long) == 1 and (known == 1 or sorted(short) == sorted(long))
    if x.text.istitle() and y.text.istitle():
        before = texts[0][max(0, x.start - 9) : x.start]
        if not _SENTENCE_START.search(before):
            return not is_slip
        is_term = True
    else:
        is_term = len(short) >= _SHORTEST_TERM and short[:2] == long[:2]
    is_respelt = _BRITISH.sub("", short) == _BRITISH.sub("", long)
    if is_slip or is_respelt or not is_term:
        return None
    # Rare terms that differ in the middle, by more than a slip could, are two terms.
    return False in are_words and short[-2:] == long[-2:] and OSA.distance(short, long) > known + 1


def may_be_two_names(x: Term, y: Term) -> bool:
    """Where a language's endings are not known, only capitals and another stem raise a doubt."""
    stem = min(len(x.key), len(y.key)) - 2
    is_inflected = x.key[:stem] == y.key[:stem]
    return x.text.istitle() and y.text.istitle() and not is_inflected and are_near(x.key, y.key)


def names_differ(x: Term, y: Term) -> bool:
    """Long words may be synonyms, and a short one may stand for a long one, as -r or "hr" do."""
    short, long = sorted((x.key, y.key), key=len)
    units = [unit_after(Source(f" {each.text}"), 0) for each in (x, y)]
    if units[0] and units[1]:
        return set(units[0][0]).isdisjoint(units[1][0])
    if long.startswith(short) and len(long) > len(short) + 2:
        return False
    if x.sort != y.sort:
        return are_near(x.key, y.key)
    in_backticks = x.code and y.code and min(x.literal, y.literal) >= 0
    return in_backticks or len(long) <= 3 or not long.isascii() or are_near(x.key, y.key)


def of_case(x: Term, y: Term, texts: Pair, model: PairModel | None) -> Iterator[Difference]:
    """A first capital or a shout is mere style."""
    is_code = x.code or y.code
    if not is_code and (any(map(str.isupper, texts)) or x.text.casefold() != y.text.casefold()):
        return
    mixed = [each.text for each in (x, y) if CAMEL_CASE.search(each.text)]
    are_elements = not is_function_word(x.key) and _are_two_substances(x.text, y.text)
    decisive = is_code or len(mixed) == 2 or are_elements
    if mixed:
        in_doubt = not (model and model.is_word(mixed[0]))
    elif len(x.text) == 1:
        in_doubt = "name" in (x.sort, y.sort) and min(x.literal, y.literal) >= 0
    else:
        in_doubt = x.text[1:] != y.text[1:] and x.key in words("symbols", "acronyms")
    if decisive or in_doubt:
        yield Difference("form", span_of([x]), span_of([y]), decisive)


def _are_two_substances(x: str, y: str) -> bool:
    """As CO and Co are."""
    parts = [re.findall("[A-Z][a-z]?|.", each) for each in (x, y)]
    return len(x) <= 3 and words("symbols", "elements").issuperset(parts[0] + parts[1])
