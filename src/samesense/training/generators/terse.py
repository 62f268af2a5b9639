"""References of a few words: lists, terms that look alike, hedged names, and yes or no."""

import random
import re
from collections.abc import Sequence

from samesense.training.answers import graded, quiz_lines
from samesense.training.examples import Example
from samesense.training.generators.dressing import wrapped
from samesense.training.generators.families import Family
from samesense.training.generators.noise import misspell
from samesense.training.generators.sources import records
from samesense.training.generators.templates import fillers

CORRECT, PARTIAL, DENIED = ("correct",), ("partial",), ("contradictory",)
WRONG = ("incorrect", "contradictory")
_PLAIN = re.compile(r"((?:[\w'-]+ ){1,4}?)(is|are|was|were|can|will|must|should) ([^,]+)\.")
_NEGATED = re.compile(r"\b(not|no|never|neither|none|nobody|nothing|cannot)\b|n't", re.IGNORECASE)
_HEDGES = (
    "{} or {}",
    "Either {} or {}.",
    "maybe {}, maybe {}",
    "It could be {}, but it might be {}.",
)
_CHOICES = ("{}, not {}", "It is {} rather than {}.", "People often say {1}, but it is {0}.")


def terse_examples(statements: Sequence[Family], count: int, rng: random.Random) -> list[Example]:
    rivals = [
        (question, reference.rstrip("."), wrong)
        for question, reference, *_, wrong in quiz_lines()
        if max(len(reference.split()), len(wrong.split())) <= 3
        and not re.search("/| or ", reference)
    ]
    terms = records("terms.txt")
    plain = [
        each
        for each in statements
        if _PLAIN.fullmatch(each.text) and not _NEGATED.search(each.text)
    ]
    kinds = (
        lambda: _listed(rng),
        lambda: _term(*rng.sample(rng.choice(terms), 2), rng=rng),
        lambda: _hedged(*rng.choice([rng.choice(rivals), ("", *rng.choice(terms))]), rng=rng),
        lambda: _yes_or_no(*rng.sample(plain, 2), rng=rng),
    )
    return [kinds[number % len(kinds)]() for number in range(count)]


def _listed(rng: random.Random) -> Example:
    terms = [[term] for term, _ in records("terms.txt")]
    entries = rng.choice([fillers()["name"], fillers()["place"], terms, terms])
    other, *items = (entry[0] for entry in rng.sample(entries, rng.randint(3, 5)))

    def joined(words: list[str]) -> str:
        *first, last = rng.sample(words, len(words))
        return f"{', '.join(first)}{rng.choice((', ', ' and '))}{last}" if first else last

    if len(items) > 2 and rng.random() < 0.3:
        reference = f"{rng.choice(('Any two of:', 'two from'))} {', '.join(items)}"
        items = rng.sample(items, 2)
    else:
        reference = joined(items)
    said, grade = rng.choice(
        [(items, CORRECT), (items, CORRECT), (items[1:], PARTIAL), ([other, *items[1:]], PARTIAL)]
    )
    return graded(joined(said), reference, "", grade)


def _term(term: str, other: str, *, rng: random.Random) -> Example:
    said, grade = rng.choice([(term, CORRECT), (other, WRONG)])
    slipped = misspell(said, rng)
    said = (
        slipped
        if slipped not in (term, other) and (grade == CORRECT or rng.random() < 0.3)
        else said
    )
    frame = rng.choice(("{}", "{}", "it is {}", "I think it's called {}."))
    return graded(frame.format(said), term, rng.choice(("", "What is this called?")), grade)


def _hedged(question: str, right: str, wrong: str, *, rng: random.Random) -> Example:
    answer, grade = rng.choice(
        [(rng.choice(_HEDGES).format(*rng.sample((right, wrong), 2)), ("partial", "irrelevant"))]
        * 2
        + [(rng.choice(_CHOICES).format(right, wrong), CORRECT)] * 2
        + [(rng.choice(_CHOICES).format(wrong, right), DENIED)]
    )
    return graded(answer, right, question, grade)


def _yes_or_no(family: Family, other: Family, *, rng: random.Random) -> Example:
    subject, verb, rest = _PLAIN.findall(family.text)[0]
    question = f"{verb.title()} {subject[0].lower()}{subject[1:]}{rest}?"
    expected = rng.choice(("Yes", "No"))
    answer, means = rng.choice(
        [(family.rewording, "Yes"), (family.contradiction, "No")] * 3 + [(other.rewording, "")]
    )
    grade = CORRECT if means == expected else DENIED if means else ("irrelevant",)
    return graded(wrapped(answer, rng) if rng.random() < 0.3 else answer, expected, question, grade)
