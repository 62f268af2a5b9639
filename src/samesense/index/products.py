"""Titles of products, which shops word as they like but tell apart by a model code."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from string import ascii_lowercase
from typing import NamedTuple

from samesense.text import Quantity, is_english, match_quantities, read
from samesense.text.lexicon import words
from samesense.text.scripts import UNSPACED

SHORTEST_CODE, SHORTEST_NUMBER = 4, 5
# A table is taken for one of products if so many of its rows read as titles, and have a code.
TITLES, WITH_CODES = 0.75, 0.25
SIMILARITY = 0.9  # of titles that match with no model

_WORD = re.compile(rf"[^\W_{UNSPACED}]++(?:[-/.'’][^\W_{UNSPACED}]++)*+")
_JOINS = re.compile(r"[-/.'’]")
# Sizes, standards and numbered names, which many models share.
_NO_CODE = re.compile(
    r"[\d.x-]+-?(?:[kmgt]?(?:b|hz|bps|w)|[mck]?[mlg]|mah|mp|in|ft|oz|lbs?|rpm|[pikvx]|st|nd|rd|th)"
    r"|[\d.]+-[a-z]{3,}(?:-[a-z]+)*|[a-z]{5,}-?\d\d?|802\.11\S*|\d+\.\d+"
    r"|(?:usb|hdmi|wi-?fi|g?ddr|cat|ipx?|hdr|sata|pcie|gen|mp|h\.?)-?[\d.]{1,3}[a-z]?|\S*/mp3\S*"
)
_HAPPENS = re.compile(
    r"\?|\b(?!(?:unlock|wir|cord|refurbish|renew|certifi|power|curv|seal|limit|advanc)ed)"
    r"(?:[a-z]{2,}[^e\W]ed|errors?|bugs?|crash\w*|fail\w*|issues?|problems?|broken|refunds?"
    r"|exceptions?|timeouts?|orders?|tickets?|invoices?)\b"
)
_DETAILS = re.compile(r" (?:[-–|+&(]|with\b|w ?/|and\b)|,")
_FOR = frozenset(["for", "fits", "compatible"])
# Titles that each have one of these, and none in common, name different products.
_CHOICES = (
    re.compile(
        r"\b(black|white|silver|gold|red|blue|green|yellow|orange|pink|purple|brown|cyan|magenta)\b"
    ),
    re.compile(r"\b(men|women|boy|girl|kid)(?:['’]?s)?\b"),
)
_EDITIONS = re.compile(r"\b(?:pro|max|mini|plus|ultra|lite|zero|diet)\b")
_ACCESSORIES = re.compile(
    r"\b(?:case|cover|sleeve|pouch|protector|charger|cable|adapter|battery|mount|strap|pad)s?\b"
)
_TERM = re.compile(rf"\d+(?:\.\d+)?|[{UNSPACED}]++|[^\W\d_{UNSPACED}]+")
_BYTES = re.compile(r"(?<=\d\d)([gt])\b")  # 128G, as opposed to 5G
_FILLERS = frozenset(["new", "brand", "genuine", "official", "the", "a", "by", "in"])


class Title(NamedTuple):
    codes: frozenset[str]  # its own, and not those of what it fits
    brand: str  # or whatever else comes first
    runs: frozenset[str]  # up to three of its words, run together: "RS 130" is RS130
    choices: tuple[frozenset[str], ...]
    editions: frozenset[str]
    is_accessory: bool
    measures: tuple[Quantity, ...]


class Relation(NamedTuple):
    """What makes two titles one product, or else what parts them."""

    alike: str = ""
    apart: str = ""
    by_code_alone: bool = False


def are_products(texts: Sequence[str]) -> bool:
    """Only in English can a title be told from a ticket that quotes a code."""
    titles = [
        text
        for text in filter(is_english, texts)
        if not (_is_sentence(text) or _HAPPENS.search(text.lower()))
    ]
    coded = sum(any(not code.isdigit() for code in _codes(_words(text))) for text in titles)
    return len(titles) >= TITLES * len(texts) and coded >= WITH_CODES * len(texts) > 0


def stems(text: str) -> list[str]:
    """Return each code up to its last digit, which is as far as shops agree on it."""
    return sorted({_stem(code) for code in _codes(_words(text))})


def relate(first: str, second: str) -> Relation:
    a, b = _title(first), _title(second)
    if a is None or b is None:
        return Relation()
    for mine, theirs in zip(a.choices, b.choices, strict=True):
        if mine and theirs and mine.isdisjoint(theirs):
            return Relation(apart=f'"{min(mine)}" and "{min(theirs)}"')
    if match_quantities(a.measures, b.measures).clashes:
        return Relation(apart="their sizes")
    shared = _shared(a, b) | _shared(b, a)
    is_coloured = a.choices[0] and b.choices[0]  # then letters after a code only spell it otherwise
    for x, y in product(_longest(a.codes), _longest(b.codes)):
        if _stem(x) == _stem(y) and is_coloured:
            shared.add(_stem(x))
        elif x[:2] == y[:2] and not _has(b.codes, x) and not _has(a.codes, y):
            return Relation(apart=f"the model codes {x.upper()} and {y.upper()}")
    # Two makers' laptops share the code of their processor, and a case that of what it fits.
    if shared and (a.brand in b.runs or b.brand in a.runs) and a.is_accessory == b.is_accessory:
        alike = f"the same model code, {max(sorted(shared), key=len).upper()}"
        return Relation(alike, by_code_alone=_terms(first) != _terms(second))
    if not shared and a.editions != b.editions:
        return Relation(apart=f'"{min(a.editions ^ b.editions)}"')
    if _terms(first) == _terms(second):
        return Relation(alike="the same words and numbers")
    # Digits alone may be a shop's own number. A model of sentences overlooks a code.
    ours, others = ([x for x in _longest(each.codes) if not x.isdigit()] for each in (a, b))
    if ours and others and not shared:
        return Relation(apart=f"the model codes {ours[0].upper()} and {others[0].upper()}")
    return Relation()


def is_reworded_in_place(first: str, second: str) -> bool:
    """Whether a word or two stand in the place of others, as in "db01x down" and "db01x up"."""
    # Shops differ in a word's ending, as in "cancelling" and "canceling".
    a, b = ({x[:5] if x.isalpha() else x for x in _terms(text)} for text in (first, second))
    return 0 < len(a - b) <= 2 and 0 < len(b - a) <= 2


def have_equal_numbers(first: str, second: str) -> bool:
    """Whether titles that have no codes to tell them by agree in several numbers."""
    a, b = ({x for x in _terms(text) if x[0].isdigit()} for text in (first, second))
    return a == b and len(a) > 1 and not (stems(first) and stems(second))


def _terms(text: str) -> list[str]:
    """Return what is left of a title without its order, spacing and sales talk."""
    lower = _BYTES.sub(r"\1b", text.casefold())
    terms = [term for term in _TERM.findall(lower) if term not in _FILLERS]
    is_ordered = not {"to", "for", "from"}.isdisjoint(terms)  # "HDMI to VGA" is not "VGA to HDMI"
    numbers = [term for term in terms if term[0].isdigit()]
    return terms if is_ordered else numbers + sorted(set(terms).difference(numbers))


def _is_sentence(text: str) -> bool:
    grammar = words("function", "subjects", "pronouns", "auxiliaries", "relatives")
    found = set(_words(text)) - {"am", "can", "us", "i"}  # titles have these too
    return "not" in found or not found.isdisjoint(grammar | words("negation", "contractions"))


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _codes(found: Sequence[str]) -> frozenset[str]:
    codes = (_JOINS.sub("", x) for x in found if not x.isalpha() and not _NO_CODE.fullmatch(x))
    return frozenset(
        code
        for code in codes
        if not code.isalpha() and len(code) >= (SHORTEST_CODE, SHORTEST_NUMBER)[code.isdigit()]
    )


@lru_cache(4096)
def _title(text: str) -> Title | None:
    found, lower = _words(text), text.casefold()
    if not found or _is_sentence(text):
        return None
    end = next((at for at, word in enumerate(found) if word in _FOR), len(found))
    own = found[:end] + found[max(end + 2, len(found) - 1) :]  # a shop's own code comes last
    parts = [part for word in own for part in _JOINS.split(word)]
    return Title(
        _codes(own),
        _JOINS.split(found[0])[0],
        frozenset("".join(parts[at : at + n]) for at in range(len(parts)) for n in (1, 2, 3)),
        tuple(frozenset(each.findall(lower)) for each in _CHOICES),
        frozenset(_EDITIONS.findall(lower)),
        bool(_ACCESSORIES.search(_DETAILS.split(lower)[0])),
        tuple(x for x in read(text).quantities if x.kind == "measure"),
    )


def _shared(a: Title, b: Title) -> set[str]:
    """Return the codes of one title that the other has, however it spaces or continues them."""
    return {code for code in a.codes if any(_continues(x, code) for x in b.runs | b.codes)}


def _stem(code: str) -> str:
    return code.rstrip(ascii_lowercase)


def _continues(longer: str, code: str) -> bool:
    """Letters may follow a code, for a colour or a market. A digit makes it another."""
    return longer.startswith(code) and not longer[len(code) : len(code) + 1].isdigit()


def _has(codes: frozenset[str], code: str) -> bool:
    return any(_continues(x, code) or _continues(code, x) for x in _longest(codes))


def _longest(codes: frozenset[str]) -> list[str]:
    return sorted(x for x in codes if not any(y != x and _continues(y, x) for y in codes))
