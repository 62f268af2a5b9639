"""Chemical formulas and equations, as their parts and their direction."""

import re
from typing import NamedTuple

from samesense.text.lexicon import words

_ARROW = re.compile(r"([→←⇌↔=])")
_PLUS = re.compile(r"\s\+\s|(?<![\^{])\+(?=\d*[A-Z])")
_SPECIES = re.compile(
    r"(?P<count>\d{0,3}) ?(?P<body>(?:[A-Z][a-z]?|[][()×]|_?\d|_\{\d+\})+?|e(?=[\^-]))"
    r"(?P<charge>\^?\{?(?:(?<=[\^{])\d)?[-+]\}?)? ?(?P<state>\((?:s|l|g|aq)\))?"
)
_ION = re.compile(r"([A-Z][a-z]?)(\d)")  # in "Fe3+" the digit is the charge
_NOTATION = str.maketrans("", "", "_^{}")


class Species(NamedTuple):
    """Atoms keep their order, which is all that tells C2H5OH from CH3OCH3."""

    coefficient: int
    atoms: str
    charge: str
    state: str


class Reaction(NamedTuple):
    """A lone formula is one side with no arrow."""

    arrow: str
    sides: tuple[tuple[Species, ...], ...]


def read(text: str) -> Reaction | None:
    first, *rest = _ARROW.split(text)
    if len(rest) > 2 or not re.search(r"[A-Z)]_?\{?\d|[A-Z][a-z]|[→←⇌]", text):
        return None
    arrow, sides = rest[0] if rest else "", []
    for side in (first, *rest[1:]):
        found = [_species(each.strip()) for each in _PLUS.split(side)]
        if not all(found):
            return None
        sides.append(tuple(sorted(filter(None, found))))
    if arrow == "=" and ("+" not in text or _elements(first) != _elements(rest[1])):
        return None  # "P1V1 = P2V2" is algebra
    if arrow in ("←", "="):
        arrow, sides = "→", sides[::-1] if arrow == "←" else sides
    return Reaction(arrow, tuple(sorted(sides) if arrow in ("⇌", "↔") else sides))


def _elements(text: str) -> set[str]:
    return set(re.findall("[A-Z][a-z]?", text))


def _species(text: str) -> Species | None:
    found = _SPECIES.fullmatch(text)
    if not found or not _elements(found["body"]) <= words("symbols", "elements"):
        return None
    body, charge = found["body"], found["charge"] or ""
    if not re.search("[A-Ze]", body):
        return None
    if charge in ("+", "-") and (ion := _ION.fullmatch(body)):
        body, charge = ion[1], ion[2] + charge
    atoms, charge = body.translate(_NOTATION), charge.translate(_NOTATION)
    return Species(int(found["count"] or 1), atoms, charge, found["state"] or "")
