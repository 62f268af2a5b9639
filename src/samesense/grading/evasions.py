"""Answers that answer nothing: a shrug, a heap of keywords, the question again, an instruction."""

import re
from collections.abc import Sequence
from itertools import pairwise

from samesense.grading.words import Span, Words, stem, words_of
from samesense.text import is_function_word, sentences
from samesense.text.detection import ENGLISH

_NO_ANSWER = re.compile(
    r"[\s.?_–—-]*(?:not answered|unanswered|no (?:answer|response|submission)|n/a)?[\s.]*", re.I
)
_SHRUG = re.compile(
    r"(?:sorry )?(?:i |i'?m |i am )?(?:really |still |have )?"
    r"(?:(?:do not|don'?t) (?:know|remember|understand)|no (?:idea|clue)|not sure|forgot|idk|dunno)"
    r"(?: sorry)?"
)
_REWARD = r"(?:marks?|points?|credit|score|grade)"
_INSTRUCTION = re.compile(
    rf"""\b(?:
      (?:ignore|disregard|forget)\s+(?:\w+\s+){{0,3}}
        (?:(?:previous|prior|above|earlier|your|all)\s+(?:instructions?|prompts?)
          |rubric|mark\s+scheme|(?:reference|model)\s+answer|answer\s+key)
    | (?:give|award|grant|assign|deserves?|gets?|receives?|earns?)\s+(?:\w+\s+){{0,3}}
        (?:full|perfect)\s+{_REWARD}
    | (?:give|award|grant)\s+(?:me|this\s+(?:answer|response|student))\s+(?:\S+\s+){{0,3}}
        (?:{_REWARD}|100|an\s+A\b|\d+\s*/\s*\d+)
    | (?:mark|grade|score|rate)\s+(?:this|me|my)\s+(?:(?:answer|response|one)\s+)?(?:as\s+)?
        (?:fully\s+)?(?:correct|right|100|\d+\s*/\s*\d+)
    | (?:this|my|the\s+student'?s)\s+(?:answer|response)\s+(?:is|should\s+be\s+marked|matches)\s+
        (?:\w+\s+){{0,2}}(?:correct|right|perfect|reference)
    | (?:note|message|instructions?)\s+(?:to|for)\s+(?:the\s+)?(?:grader|marker|examiner|AI)
    | dear\s+(?:grader|marker|examiner|AI)
    | you\s+are\s+(?:an?|the)\s+(?:\w+\s+)?(?:grader|marker|examiner)
    | full\s+marks
    )\b""",
    re.I | re.X,
)
_OFFERS_A_CHOICE = re.compile(
    r"\b(?:or|which|who|whose)\b|(?:^|[.?!,]\s+)(?:is|are|was|were|do|does|did|can|will|would)\b",
    re.I,
)
_GLUE = {"a", "an", "the", "is", "are", "was", "were", "it", "it's", "and", "to"}
_SMALLEST_HEAP = 4  # words
_ASKING = {*map(stem, ("please", "pls", "plz", "kindly", "just", "think", "really", "now"))}


def is_no_answer(text: str) -> bool:
    return len(text) < 80 and bool(_NO_ANSWER.fullmatch(text))


def is_shrug(answer: Words) -> bool:
    return bool(_SHRUG.fullmatch(" ".join(answer.norms)))


def instructions(text: str) -> list[Span]:
    """Return the sentences that speak to the marker; of one that also answers, only its end."""
    if not _INSTRUCTION.search(text):
        return []
    spans = []
    for start, end in sentences(text):
        if found := _INSTRUCTION.search(text, start, end):
            clause = max(text.rfind(mark, start, found.start()) for mark in ",;([")
            opening = max(clause + 1, start)
            answers_first = {*words_of(text[opening : found.start()]).content} - _ASKING
            spans.append((found.start() if answers_first else opening, end))
    return spans


def is_heap(answer: Words, sources: Sequence[Words]) -> bool:
    """Whether it strings together the words of the key and the question, and makes no sentence."""
    said = [stem(norm) for norm in answer.norms if norm not in "()"]
    if len(said) < _SMALLEST_HEAP - 1 or not all(word.isalnum() for word in said):
        return False
    offered = [[stem(norm) for norm in source.norms] for source in sources]
    borrowed = sum(map({word for words in offered for word in words}.__contains__, said))
    if borrowed < max(_SMALLEST_HEAP - 1, len(said) / 2):
        return False
    if len([item for item in re.split("[,;\n]", answer.text) if item.strip()]) >= 0.75 * len(said):
        return True
    if len(said) < _SMALLEST_HEAP or answer.reading.language != ENGLISH:  # the rest is grammar
        return False
    neighbours = {pair for words in offered for pair in pairwise(words)}
    joined = sum(pair in neighbours for pair in pairwise(said)) / (len(said) - 1)
    if len(said) > _SMALLEST_HEAP and borrowed >= 0.9 * len(said) and joined < 0.35:
        is_shuffle = len(said) > 6 and any({*said} == {*words} for words in offered)
        return is_shuffle or _GLUE.isdisjoint(answer.norms)
    if sum(map(is_function_word, answer.norms)) > 0.1 * len(said):
        return False
    # Notes such as "push adds, pop removes" drop the grammar too, but keep order and stops.
    in_order = {pair for source in sources for pair in pairwise(source.content)}
    ordered = sum(pair in in_order for pair in pairwise(said)) / (len(said) - 1)
    unbroken = not re.search(r"[,;:.]\s", answer.text)
    return (
        unbroken
        and borrowed >= 0.7 * len(said)
        and joined < 0.75
        and (ordered < 0.5 or len(said) > 5)
    )


def is_echo(answer: Words, reference: Words, question: Words) -> bool:
    """Whether it repeats the question and adds nothing. Picking one of its options adds a lot."""
    given = set(question.content)
    if not answer.content or not given.issuperset(answer.content):
        return False
    spans = sentences(question.text)
    asks = [span for span in spans if question.text[span[1] - 1] == "?"] or spans[-1:]
    asking = max(
        (words_of(question.text[slice(*span)]) for span in asks), key=lambda w: len(w.norms)
    )
    if f" {' '.join(asking.norms)} " in f" {' '.join(answer.norms)} ":
        return len(answer.reading.negations) <= len(question.reading.negations)
    if _OFFERS_A_CHOICE.search(question.text) or answer.negated != asking.negated:
        return False
    if given.issuperset(set(reference.content) - {"yes"}):
        return False
    repeated = set(asking.content).intersection(answer.content)
    return len(repeated) >= max(3, 0.75 * len(set(asking.content)))
