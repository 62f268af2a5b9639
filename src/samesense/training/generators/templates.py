"""Pairs from templates: roles, order, scope, quantifiers, modals, values and opposites."""

import random
import re
from collections import defaultdict
from functools import cache

from samesense.results import Verdict
from samesense.training.examples import Example, labelled
from samesense.training.generators.sources import data_text

Entry = list[str]
_SLOT = re.compile(r"\{([a-z_]+)(\d?)(?::(\d))?\}")
_VERDICTS: dict[str, Verdict] = {"=": "same", "!": "contradiction", "~": "different"}


@cache
def fillers() -> dict[str, list[Entry]]:
    sections = (section.split("\n", 1) for section in data_text("words.txt").split("\n\n"))
    return {
        name.strip("[]"): [entry.split("/") for entry in entries.split(", ")]
        for name, entries in sections
    }


def from_templates(count: int, rng: random.Random) -> list[Example]:
    """Each filling of a block gives a pair for every verdict, so that only the edit differs."""
    blocks = [block.splitlines() for block in data_text("templates.txt").split("\n\n")]
    examples: list[Example] = []
    while len(examples) < count:
        lines = _fill(rng.choice(blocks), rng)
        first = lines["="].pop(rng.randrange(len(lines["="])))
        for mark, others in lines.items():
            if others and mark == "?":
                loose = Example(first, rng.choice(others), 0.65, 0, similarity=(0.76, 0.9))
                examples.append(loose)
            elif others:
                examples.append(labelled(first, rng.choice(others), _VERDICTS[mark]))
    return examples[:count]


def _fill(block: list[str], rng: random.Random) -> dict[str, list[str]]:
    drawn: dict[str, list[Entry]] = {}

    def word(slot: re.Match[str]) -> str:
        if slot[1] not in drawn:
            drawn[slot[1]] = _three_of(slot[1], rng)
        return drawn[slot[1]][int(slot[2] or 1) - 1][int(slot[3] or 0)]

    lines = defaultdict(list)
    for line in block:
        text = _SLOT.sub(word, line[2:])
        lines[line[0]].append(text[0].upper() + text[1:])
    return lines


def _three_of(slot: str, rng: random.Random) -> list[Entry]:
    if slot == "number":
        scale = rng.choice((1, 1, 10, 100, 0.1))
        return [[f"{value * scale:g}"] for value in rng.sample(range(2, 100), 3)]
    if slot == "code":
        stem = "".join(rng.choices("ABCDEFGHKMNPRSTX", k=2)) + f"-{rng.randrange(10, 999)}"
        return [[f"{stem}{end}"] for end in rng.sample(range(10, 100), 3)]
    return rng.sample(fillers()[slot], 3)
