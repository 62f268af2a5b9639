"""Pairs from model-written families: a text, its rewording, its contradiction, a look-alike."""

import random
from typing import NamedTuple

from samesense.text.normalise import normalise_pair
from samesense.training.examples import Example, labelled
from samesense.training.generators.sources import records

PLAIN = ("statements.txt", "requests.txt", "logic.txt", "words_changed.txt", "passages.txt")
EVERYDAY = ("messages.txt", "formats.txt", "jargon.txt", "small_words.txt", "compatible.txt")
HELD_OUT = 8  # one family in so many


class Family(NamedTuple):
    text: str
    rewording: str
    contradiction: str  # "-" where there is none, as for a question
    different: str  # can be true together with the text


def read_families(*names: str, held_out: bool = False) -> list[Family]:
    return [
        Family(*fields)
        for name in names or PLAIN + EVERYDAY
        for fields in records(name, HELD_OUT, held_out=held_out)
    ]


def from_families(families: list[Family], rng: random.Random) -> list[Example]:
    examples = []
    for family in families:
        wordings = (family.text, family.rewording)
        examples.append(labelled(*normalise_pair(*wordings), "same"))
        if family.contradiction != "-":
            pair = normalise_pair(rng.choice(wordings), family.contradiction)
            examples.append(labelled(*pair, "contradiction"))
        if family.different != "-":
            pair = normalise_pair(rng.choice(wordings), family.different)
            examples.append(labelled(*pair, "different"))
    return examples


def in_company(families: list[Family], count: int, rng: random.Random) -> list[Example]:
    """A pair beside a second sentence that agrees, and pairs of unrelated texts."""
    examples = []
    for _ in range(count):
        family, other = rng.sample(families, 2)
        pair = rng.choice(from_families([family], rng) + from_families([family], rng)[:1])
        company = rng.choice((other.text, other.rewording))
        order = rng.choice((1, -1))
        a, b = " ".join((other.text, pair.a)[::order]), " ".join((company, pair.b)[::order])
        examples.append(Example(*normalise_pair(a, b), pair.same, pair.conflict, pair.similarity))
        if rng.random() < 0.5:
            unrelated = rng.choice((other.text, f"It is not true that {other.text.lower()}"))
            examples.append(Example(*normalise_pair(family.text, unrelated), 0, 0, (0, 0.2)))
    return examples
