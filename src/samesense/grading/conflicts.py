"""Conflicts that words alone prove: a statement denied, and a value that cannot be right."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from samesense.grading.words import Span, Words, stem
from samesense.text import Negation, sentences
from samesense.text.lexicon import words as word_list

_CONDITIONS = {"if", "unless", "when", "whenever", "until", "otherwise", "only", "except", "else"}
_EXAMPLE = re.compile(
    r"\b(?:e\.?g\b|for (?:example|instance)|such as)(?:[^.;]|\.\S|(?<=g)\.)*", re.I
)


class Denial(NamedTuple):
    """The same statement in both texts. `cue` is the word that negates it in one of them."""

    in_answer: Span
    in_reference: Span
    cue: Span
    by_answer: bool


def denial(answer: Words, reference: Words) -> Denial | None:
    """Find a statement of one text that the other repeats word for word, but negated."""
    for cue, denied, stated in _denied(answer, reference):
        return Denial(denied, stated, (cue.start, cue.end), by_answer=True)
    for cue, denied, stated in _denied(reference, answer):
        return Denial(stated, denied, (cue.start, cue.end), by_answer=False)
    return None


def _denied(denier: Words, other: Words) -> Iterator[tuple[Negation, Span, Span]]:
    cues = denier.reading.negations
    if not cues:
        return
    stated, own = _claim(other), _claim(denier)
    keys, other_sentences = [key for _, key in stated], sentences(other.text)
    for start, end in sentences(denier.text):
        inside = [cue for cue in cues if start <= cue.start < end]
        if len(inside) != 1 or not (cue := inside[0]).focus:
            continue
        conditions = _conditions(denier, (start, end))
        opening = max(start, *(denier.text.rfind(mark, start, cue.start) + 1 for mark in ";:"))
        claim = [
            (span, stem(denier.text[slice(*cue.focus)].lower()) if span[0] == cue.start else key)
            for span, key in own
            if opening <= span[0] < max(cue.scope[1], cue.focus[1])
            and (cue.affix or not cue.start <= span[0] < cue.end)
        ]
        wanted = [key for _, key in claim]
        if len(wanted) < max(1, min(2, len(keys))):
            continue
        places = [
            (stated[at][0][0], stated[at + len(wanted) - 1][0][1])
            for at, key in enumerate(keys)
            if key == wanted[0] and keys[at : at + len(wanted)] == wanted
        ]
        around = [span for span in other_sentences for at, _ in places if span[0] <= at < span[1]]
        if places and not any(
            _conditions(other, span) != conditions
            or any(span[0] <= each.start < span[1] for each in other.reading.negations)
            for span in around
        ):
            yield cue, (min(cue.start, claim[0][0][0]), max(cue.end, claim[-1][0][1])), places[0]


def _claim(text: Words) -> list[tuple[Span, str]]:
    """Drop the words that come and go when a sentence is negated, or its subject is left out."""
    idle = word_list("function", "auxiliaries") | {"a", "an", "the", "any", "it", "it's", "they"}
    return [
        ((token.start, token.end), stem(norm))
        for token, norm in zip(text.tokens, text.norms, strict=True)
        if norm not in idle
    ]


def _conditions(text: Words, span: Span) -> set[str]:
    return _CONDITIONS.intersection(t.norm for t in text.tokens if span[0] <= t.start < span[1])


def clashes(answer: Words, reference: Words) -> list[tuple[Span, Span]]:
    """Return the values that cannot both hold. Those of an example bind nobody."""
    found = answer.beside(reference).values.clashes
    if not found:
        return []
    examples = [example.span() for example in _EXAMPLE.finditer(reference.text)]
    return [
        ((mine.start, mine.end), (theirs.start, theirs.end))
        for mine, theirs in found
        if not any(start <= theirs.start < end for start, end in examples)
    ]
