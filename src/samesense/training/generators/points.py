"""Answers that make some of a key's points: in other words, by their gist alone, or wrongly."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from samesense.training.generators.noise import misspell
from samesense.training.generators.sources import records

HELD_OUT_ONE_IN = 6
STATED, REWORDED, GIST, WRONG, ABSENT = range(5)  # the first four are a point's fields
TERSE_SHARE = 0.25  # of a key's points, which give only the gist themselves
_SHARES = (1, 5, 4, 1.5, 4.5)
_JOINTS = (", ", ". ", "; ", " + ")
_ENGLISH_JOINTS = (" and ", ", ", ". ", ". Also ", "; ", " + ")
_POINT_VALUES = ("", "", "", " (1)", " [2]", " (1 P)", " (0,5 P.)", " (0.25)", " (1 pt)")


class Marked(NamedTuple):
    question: str
    answer: str
    reference: str  # one point, or all of them
    grade: tuple[str, ...]  # any of these is right, the likeliest first
    credit: float
    by_gist: bool  # the gist earns the mark, but does not state the reference


def marked_answers(rng: random.Random, *, held_out: bool = False) -> Iterator[Marked]:
    """Yield one new answer to each question, beside each point and beside the whole."""
    for question, *fields in records("points.txt", HELD_OUT_ONE_IN, held_out=held_out):
        points = [field.split(" ; ") for field in fields]
        answer, ways = _answer(points, _ENGLISH_JOINTS, rng)
        for point, way in zip(points, ways, strict=True):
            is_terse = way in (STATED, REWORDED, ABSENT) and rng.random() < TERSE_SHARE
            listed = point[GIST if is_terse else STATED]
            yield Marked(question, answer, listed, *_mark([way]), way == GIST or is_terse)
        stated = [point[STATED] for point in points]
        later = (text[0].lower() + text[1:] if text[1].islower() else text for text in stated[1:])
        whole = rng.choice((". ".join(stated), ", and ".join([stated[0], *later]))) + "."
        yield Marked(question, answer, whole, *_mark(ways), GIST in ways)


def scheme_answers(rng: random.Random, *, held_out: bool = False) -> Iterator[Marked]:
    """Yield one new answer to each question in another language, beside its mark scheme.

    A scheme may have point values, and a remark to the marker, which no answer need repeat.
    """
    for question, remark, *fields in records(
        "languages/schemes.txt", HELD_OUT_ONE_IN, held_out=held_out
    ):
        points = [field.split(" ; ") for field in fields]
        answer, ways = _answer(points, _JOINTS, rng)
        value = rng.choice(_POINT_VALUES)
        sentences = [point[STATED] + value for point in points]
        if value and rng.random() < 0.7:  # without values, it would pass for one more point
            sentences.insert(rng.randint(0, len(sentences)), remark)
        stop = ". " if " " in remark else "。"
        scheme = (stop.join(sentences) + stop).strip()
        yield Marked(question, answer, scheme, *_mark(ways), GIST in ways)


def _answer(
    points: list[list[str]], joints: tuple[str, ...], rng: random.Random
) -> tuple[str, list[int]]:
    """Return an answer, and the way in which it treats each point."""
    ways = [ABSENT]
    while min(ways) == ABSENT:
        ways = rng.choices(range(5), _SHARES, k=len(points))
    said = [point[way] for point, way in zip(points, ways, strict=True) if way != ABSENT]
    return _joined(rng.sample(said, len(said)) if rng.random() < 0.4 else said, joints, rng), ways


def _mark(ways: list[int]) -> tuple[tuple[str, ...], float]:
    share = sum(way < WRONG for way in ways) / len(ways)
    if WRONG in ways:
        return ("contradictory", "partial" if share else "incorrect"), share / 2
    return ("correct",) if share == 1 else ("partial",) if share else ("incorrect",), share


def _joined(parts: list[str], joints: tuple[str, ...], rng: random.Random) -> str:
    numbered = " ".join(f"{at}) {part}" for at, part in enumerate(parts, 1))
    joined = rng.choice(joints).join(parts)
    text = numbered if len(parts) > 1 and rng.random() < 0.12 else joined
    text = misspell(text, rng) if rng.random() < 0.12 else text
    return text[0].upper() + text[1:] + "." if rng.random() < 0.5 else text
