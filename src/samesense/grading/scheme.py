"""A key as teachers write it: alternatives, "any two of", lists and key points."""

import re
from functools import partial
from typing import NamedTuple

from samesense.errors import SamesenseError
from samesense.grading.exact import Rule, by_order, rule_for
from samesense.grading.key import Key, WrongAnswer
from samesense.grading.words import Words, words_of
from samesense.text.detection import ENGLISH
from samesense.text.reading import language_of
from samesense.text.scripts import word_count

_COUNTS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNT = rf"({'|'.join(_COUNTS)}|\d{{1,2}})"
_CHOOSE = rf"(?:accept )?(?:(?:any|at least) {_COUNT}|{_COUNT}(?= of\b)|any|either)"
_ANY = re.compile(
    rf"{_CHOOSE}(?: of| from)?(?: (?:the following|these)(?: \w+)?)?"
    r"(?P<sign> *(?:[:\n]|[–—-] )|(?<=of) |(?<=from) )\s*(?P<items>.*)",
    re.I | re.S,
)
_ANY_AFTER = re.compile(rf"(.*\S)\s*\(({_CHOOSE})(?: of these)?\)\.?", re.I | re.S)
_NOTES = re.compile(
    r"(.*\S)\s*[(\[]((?:(?:also|do not) )?(?:accept|allow)\b[^()]*)[)\]]\.?", re.I | re.S
)
_NOTE = re.compile(
    r"(?:also |(do not ))?(?:accept|allow):? (.+?)(?=[;,.] *(?:also|do not|accept|allow) |$)", re.I
)
_BULLET = re.compile(r"^(?:[-*•]|\d{1,2}[.)]) +")
_JOINTS = (  # the first that a text has is the one between its items
    re.compile(r"\s*\n\s*"),
    re.compile(r"[;；] *(?:(?:and|or) )?"),
    re.compile(r", +(?:(?:and|or) )?| (?:and|or) (?!.*,)"),
    re.compile(r"[、،] *"),
    re.compile(r" / "),
)
_ALTERNATIVE = re.compile(r" / | OR ")
_ASKS_FOR_A_QUOTIENT = re.compile(r"formula|equation|calculat|\bunits?\b|\bratio\b", re.I)
_QUOTIENT = re.compile(
    r"=|\d ?[^\W\d]+ / [^\W\d]+\d?\W*$|/ (?:time|volume|area|mass|distance|length|current|total)\b",
    re.I,
)
_ASKS_FOR_A_LIST = re.compile(
    r"(?:^|[.?!]\s+)(?:list|enumerate|name (?:the )?(?:\w+ )?\w+s)\b|\b(?:what|which) are\b"
    r"|\b(?:name|give|state|identify|which|what) (?:the |at least )?"
    r"(?:both|two|three|four|five|six|[2-9])\b",
    re.I,
)
_ASKS_FOR_SOME = re.compile(
    rf"\b(?:(?:name|give|state|identify|list) (?:any )?{_COUNT}|name an?) ", re.I
)
_ORDER = re.compile(
    r"\b(?:order|sequence|rank|arrange|sort|respectively|chronolog\w+|from (?:\w+est|first))\b",
    re.I,
)
_SHORT_ITEM = 3  # words


class Target(NamedTuple):
    """One text of the key that an answer is set against."""

    words: Words
    rule: Rule | None = None
    weight: float = 1


class Points(NamedTuple):
    """Each that an answer makes earns its weight, and `needed` earns full credit."""

    targets: list[Target]
    needed: float
    source: str  # the reference that they came from
    whole: Target | None  # all of them as one text
    is_guess: bool = False  # the question may ask for only some of them, or for their order


class Scheme:
    def __init__(self, key: Key) -> None:
        self.language = language_of("\n".join([key.question or "", *key.references])).CODE
        self.question = words_of(key.question or "", self.language)
        self.references: list[Target] = []  # any one of these will do
        self.points: list[Points] = []
        accepted, refused = _with_notes(key.references)
        for text in dict.fromkeys(accepted):
            self._add(text, has_points=bool(key.key_points))
        if key.key_points:
            targets = [self._target(point.text, point.weight) for point in key.key_points]
            joined = "; ".join(point.text.rstrip(". ") for point in key.key_points)
            whole = self.references.pop(0) if self.references else Target(words_of(joined))
            needed = sum(each.weight for each in targets)
            self.points.append(Points(targets, needed, whole.words.text, whole))
        wrong = [*map(WrongAnswer, refused), *key.wrong_answers]
        self.mistakes = {each.text: (self._target(each.text), each) for each in wrong}
        self.wholes = [*self.references, *(each.whole for each in self.points if each.whole)]
        self.source = key.references[0] if key.references else self.points[0].source
        self.texts = [x.words for x in self.wholes + [x for y in self.points for x in y.targets]]
        self.wants_a_list = bool(_ASKS_FOR_A_LIST.search(self.question.text)) or any(
            _choice(text) or is_terse(items(text)) for text in key.references
        )
        # Names and values are right or wrong, where prose has degrees.
        self.is_closed = all(
            each.rule
            or word_count(each.words.text) <= _SHORT_ITEM
            or is_terse(items(each.words.text))
            for each in self.references + [x for y in self.points for x in y.targets]
        )

    def _target(self, text: str, weight: float = 1) -> Target:
        return Target(words_of(text, self.language), rule_for(text, self.language), weight)

    def _add(self, text: str, *, has_points: bool) -> None:
        whole, asked = self._target(text), self.question.text
        if choice := _choice(text) or (
            None if whole.rule or has_points else _asked_for(text, asked)
        ):
            needed, targets = choice[0], [*map(self._target, choice[1])]
            if needed == 1:
                self.references += targets
            else:
                self.points.append(Points(targets, needed, text, None))
        elif whole.rule or has_points:
            self.references.append(whole)
        elif _ORDER.search(asked) and is_terse(listed := items(text)) and len(listed) > 2:
            self.references.append(whole._replace(rule=partial(by_order, listed)))
        elif _is_list(whole.words, asked):
            targets = [*map(self._target, items(text))]
            self.points.append(Points(targets, len(targets), text, whole, self.language != ENGLISH))
        else:
            self.references += map(self._target, _alternatives(text, asked))


def readable(key: Key) -> Key:
    """Raise for a choice, tolerance or pattern that cannot be read. A stored key must still open,
    so `Key` itself does not."""
    Scheme(key)
    return key


def items(text: str) -> list[str]:
    joint = next((each for each in _JOINTS if each.search(text.strip())), _JOINTS[0])
    found = (_BULLET.sub("", item).rstrip(" .") for item in joint.split(text.strip()))
    return [item for item in found if item]


def is_terse(texts: list[str]) -> bool:
    return len(texts) > 1 and all(word_count(text) <= _SHORT_ITEM for text in texts)


def _choice(text: str) -> tuple[int, list[str]] | None:
    """Return how many of which items are asked for, as in "any two of: a, b, c"."""
    after = _ANY_AFTER.fullmatch(text.strip())
    if not (found := _ANY.fullmatch(f"{after[2]}: {after[1]}" if after else text.strip())):
        return None
    needed, offered = _number(found[1] or found[2]), items(found["items"])
    if found["sign"] == " " and (not is_terse(offered) or offered[0].startswith("the ")):
        return None  # prose, as in "any of its edges"
    if not 0 < needed <= len(offered):
        raise SamesenseError(
            f'The reference "{text}" asks for {needed} and lists {len(offered)}. Put '
            "commas, semicolons or line breaks between its items.",
            code="bad-key",
        )
    return needed, offered


def _number(count: str | None) -> int:
    return int(count) if count and count.isdigit() else _COUNTS.index((count or "one").lower()) + 1


def _asked_for(text: str, question: str) -> tuple[int, list[str]] | None:
    """Return the same for "Name two …", where the reference lists more than that."""
    asked, offered = _ASKS_FOR_SOME.search(question), items(text)
    if not asked or " and " in question[asked.end() :] or _ORDER.search(question):
        return None
    needed = _number(asked[1])
    if needed == 1 and re.search(r"\d| and ", text):  # one thing of several parts, as 3, 4, 5 is
        return None
    return (needed, offered) if is_terse(offered) and len(offered) > max(2, needed) else None


def _with_notes(references: tuple[str, ...]) -> tuple[list[str], list[str]]:
    """Return what is accepted and refused, as in "oxygen (accept O2; do not accept air)"."""
    accepted, refused = list[str](), list[str]()
    for text in references:
        noted = _NOTES.fullmatch(text.strip())
        accepted.append(noted[1] if noted else text)
        for is_refused, listed in _NOTE.findall(noted[2]) if noted else ():
            (refused if is_refused else accepted).extend(items(listed))
    return accepted, refused


def _alternatives(text: str, question: str) -> list[str]:
    """A lone slash in a sentence offers another word, not another answer."""
    parts = _ALTERNATIVE.split(text)
    is_division = _QUOTIENT.search(text) or _ASKS_FOR_A_QUOTIENT.search(question)
    is_choice = all(words_of(part).content for part in parts) and (
        len(parts) > 2 or is_terse(parts) or " OR " in text
    )
    return parts if is_choice and not is_division else [text]


def _is_list(reference: Words, question: str) -> bool:
    """Whether every item is wanted, in any order. Two need a question that asks for several."""
    text, found = reference.text, items(reference.text)
    is_one_thing = any(each.kind == "date" for each in reference.reading.quantities)
    if is_one_thing or re.search(r"\bor\b|[=/]|^[(\[]", text, re.I) or _ORDER.search(question):
        return False
    asks_for_several = " and " in text and bool(_ASKS_FOR_A_LIST.search(question))
    return is_terse(found) and (len(found) > 2 or asks_for_several)
