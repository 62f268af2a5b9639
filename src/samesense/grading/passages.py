"""Reading answers and references that are longer than the model reads well, all of both."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from samesense.grading.readers import Chances, Reader, WordPair
from samesense.grading.words import Words, words_of
from samesense.text import sentences

WHOLE = 800  # characters in a pair that is read at once
PART, EXCERPT = 300, 500  # characters of a longer pair's reference, and of its answer, at a time
_SHORTEST = 40  # a shorter sentence joins its neighbour, which bounds the work
_FIRM = 0.7  # the chance at which one contradicting passage counts against the whole


class Plan(NamedTuple):
    parts: list[WordPair]  # each part of the reference, with what the answer says about it
    rest: list[WordPair]  # what else the answer says, with the part that is nearest


def read_in_full(reader: Reader, pairs: Sequence[WordPair], question: Words) -> list[Chances]:
    plans = [plan_for(reader, *pair) for pair in pairs]
    found = iter(reader.read([pair for plan in plans for pair in plan.parts + plan.rest], question))
    return [
        _weigh(plan, [next(found) for _ in plan.parts], [next(found) for _ in plan.rest])
        for plan in plans
    ]


def plan_for(reader: Reader, answer: Words, reference: Words) -> Plan:
    if len(answer.text) + len(reference.text) <= WHOLE:
        return Plan([(answer, reference)], [])
    parts = list(_packed(_sentences(reference.text), PART))
    said = _sentences(answer.mended.text)
    likeness = reader.embed(parts) @ reader.embed(said).T
    unread, planned = set(range(len(said))), []
    for part, row in zip(parts, likeness, strict=True):
        nearest = np.argsort(-row, kind="stable")
        fitting = np.cumsum([len(said[at]) for at in nearest]) <= EXCERPT
        chosen = sorted(nearest[fitting].tolist())
        unread.difference_update(chosen)
        planned.append((words_of(" ".join(said[at] for at in chosen)), words_of(part)))
    homes = likeness.argmax(axis=0)
    rest = [
        (words_of(passage), words_of(part))
        for home, part in enumerate(parts)
        for passage in _packed([said[at] for at in sorted(unread) if homes[at] == home], PART)
    ]
    return Plan(planned, rest)


def _sentences(text: str) -> list[str]:
    lines = [line for span in sentences(text) for line in textwrap.wrap(text[slice(*span)], PART)]
    return list(_packed(lines, 2 * _SHORTEST))


def _packed(texts: list[str], limit: int) -> Iterator[str]:
    """Join neighbours while they fit."""
    joined = ""
    for text in texts:
        if joined and len(joined) + len(text) >= limit:
            yield joined
            joined = ""
        joined = f"{joined} {text}".lstrip()
    if joined:
        yield joined


def _weigh(plan: Plan, parts: list[Chances], rest: list[Chances]) -> Chances:
    """All parts must be there for a correct answer; each that is there earns its share."""
    if len(parts) == 1 and not rest:
        return parts[0]
    weights = [len(part.text) for _, part in plan.parts]
    correct = float(np.exp(np.average(np.log([p.correct + 1e-9 for p in parts]), weights=weights)))
    contradictory = float(np.average([part.contradictory for part in parts], weights=weights))
    expected = float(np.average([part.expected for part in parts], weights=weights))
    gravest = max(each.contradictory for each in parts + rest)
    if gravest > _FIRM:
        correct, expected = min(correct, 1 - gravest), min(expected, 0.5)
    return Chances(
        correct,
        contradictory,
        worth=min(1.0, max(0.0, expected - correct) / max(1 - correct - contradictory, 1e-6)),
        off_topic=all(part.off_topic for part in parts),
        unsure=len(parts) > 1 or gravest > _FIRM or any(part.unsure for part in parts),
    )
