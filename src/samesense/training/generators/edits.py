"""Natural sentences beside a copy with one edit whose effect is known."""

import random
import re
from collections.abc import Callable, Sequence
from functools import cache

from samesense.results import Verdict
from samesense.text.normalise import normalise_pair
from samesense.training.examples import Example, labelled
from samesense.training.generators.noise import roughen
from samesense.training.generators.templates import fillers

Edited = tuple[str, Verdict] | None
_AUXILIARY = re.compile(r"\b(is|are|was|were|will|can|could|should|would|must)\b(?! not|')")
_NEGATED = re.compile(r"\b(not|no|never)\b|n't")
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]{2,}\b")
_NUMBER = re.compile(r"(?<![\w.,])\d+(?![\w])")


def from_edits(sentences: Sequence[str], count: int, rng: random.Random) -> list[Example]:
    examples: list[Example] = []
    edits: list[Callable[[str, random.Random], Edited]] = [_rough] * 5
    edits += [_negate, _negate_twice, _oppose, _oppose_and_negate, _renumber, _rename, _shorten]
    while len(examples) < count:
        edit = rng.choice(edits)
        for text in rng.choices(sentences, k=200):  # most edits fit few sentences
            edited = edit(text, rng)
            if edited and len(set(pair := normalise_pair(text, edited[0]))) == 2:
                examples.append(labelled(*pair, edited[1]))
                break
    return examples


def _clash(text: str) -> Verdict:
    return "different" if text.endswith("?") else "contradiction"


def _put(text: str, found: re.Match[str], new: str) -> str:
    return text[: found.start()] + new + text[found.end() :]


def _rough(text: str, rng: random.Random) -> Edited:
    return roughen(text, rng), "same"


def _negate(text: str, rng: random.Random) -> Edited:
    verb = _AUXILIARY.search(text)
    if not verb or _NEGATED.search(text) or text.endswith("?"):
        return None
    return _put(text, verb, f"{verb[0]} {rng.choice(('not', 'not', 'never'))}"), "contradiction"


def _negate_twice(text: str, rng: random.Random) -> Edited:
    negated = _negate(text, rng)
    if not negated or len(text) > 70:
        return None
    denial = rng.choice(("It is not true that", "It is false that", "It's not the case that"))
    inner, verdict = rng.choice(((negated[0], True), (negated[0], True), (text, False)))
    return f"{denial} {inner[0].lower()}{inner[1:]}", "same" if verdict else "contradiction"


@cache
def _opposites(*slots: str) -> dict[str, str]:
    entries = [entry for slot in slots for entry in fillers()[slot]]
    return dict(entries) | {b: a for a, b in entries}


def _predicate(text: str, opposites: dict[str, str]) -> re.Match[str] | None:
    found = re.finditer(r"(?:(?<= is )|(?<= are )|(?<= was )|(?<= were ))[a-z]+\b(?!-)", text)
    usable = not text.endswith("?") and not _NEGATED.search(text)
    return next((word for word in found if usable and word[0] in opposites), None)


def _oppose(text: str, rng: random.Random) -> Edited:
    opposites = _opposites("either", "opposed")
    word = _predicate(text, opposites)
    return (_put(text, word, opposites[word[0]]), "contradiction") if word else None


def _oppose_and_negate(text: str, rng: random.Random) -> Edited:
    opposites = _opposites("either")
    word = _predicate(text, opposites)
    return (_put(text, word, f"not {opposites[word[0]]}"), "same") if word else None


def _renumber(text: str, rng: random.Random) -> Edited:
    numbers = list(_NUMBER.finditer(text))
    if not numbers:
        return None
    number = rng.choice(numbers)
    return _put(text, number, str(int(number[0]) + rng.choice((1, 2, 3, 10, 20)))), _clash(text)


def _rename(text: str, rng: random.Random) -> Edited:
    names = list(_NAME.finditer(text))
    if not 0 < len(names) < 4:  # more capitals than that mean a headline
        return None
    other = rng.choice(fillers()[rng.choice(("name", "place"))])[0]
    return _put(text, rng.choice(names), other), "different"


def _shorten(text: str, rng: random.Random) -> Edited:
    """Drop a closing clause of at least four words."""
    joint = re.search(r",? (?:but|because|unless|if|while|and then|without|after|before) ", text)
    if not joint or len(text[: joint.start()].split()) < 4 or len(text[joint.end() :].split()) < 4:
        return None
    return text[: joint.start()] + ("?" if text.endswith("?") else "."), "different"
