"""Finding where a text speaks of a claim, so that the model reads only that."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from samesense.checking.outline import leads_of, unstruck, with_leads
from samesense.methods.base import Encoder
from samesense.results import Evidence
from samesense.sense.pieces import parts_of
from samesense.text import is_function_word
from samesense.text.detection import ENGLISH
from samesense.text.normalise import normalise
from samesense.text.reading import language_of, pronouns_in
from samesense.text.scripts import COMBINING, UNSPACED, UNSPACED_WORD

# In bytes of UTF-8, which follow the count of tokens in any script.
WHOLE, LONGEST_PASSAGE = 650, 1200  # of a text that is read at once, and of a part of a longer one
NEAREST, MOST_PARTS = 3, 8  # more than the nearest are read only for words that those lack
RIVALS, RIVAL_FROM = 3, 0.55  # other places that may contradict: how many, and their least cosine
MOST_SENTENCES = 8000  # past this, very short ones are joined
_STEM = 6  # letters
_WORD = re.compile(rf"{UNSPACED_WORD}|(?:[^\W{UNSPACED}][{COMBINING}]*+)++")
_REFERS_BACK = re.compile(
    r"\W*(?:he|she|it|they|his|her|its|their|this|that|these|those|but|however|instead|actually|"
    r"in fact|correction|yes|no|wrong|false)\b",
    re.IGNORECASE,
)


class Found(NamedTuple):
    passage: str
    core: str  # the nearest sentence alone, with what it depends on
    spans: list[Evidence]  # those that speak most of the claim, the nearest first
    rivals: list[tuple[str, Evidence]]  # each place that speaks of it, where there are several
    lead: str = ""  # of the list that the nearest sentence is in


def stems(text: str) -> set[str]:
    words = (word for word in _WORD.findall(text.casefold()) if not is_function_word(word))
    return {word[:_STEM] if word.isalpha() else word for word in words}


class Source:
    """A text in sentences, with their embeddings and an index of their words."""

    def __init__(self, text: str, encoder: Encoder) -> None:
        self.text, self._encoder = text, encoder
        self._is_short = len(text.encode()) <= WHOLE
        spans = parts_of(readable := unstruck(text), MOST_SENTENCES, fragment=0)
        self._spans = [Evidence("passage", "a", *span, text[slice(*span)]) for span in spans]
        self._parts = parts = [readable[slice(*span)] for span in spans]
        self._leads = leads_of(readable, spans)
        if len(parts) == 1:
            return
        self._language = language_of(text[:LONGEST_PASSAGE]).CODE
        self._alone = [with_leads(parts, at, above) for at, above in enumerate(self._leads)]
        self._vectors = encoder.encode([*map(normalise, self._alone)])
        self._having: dict[str, list[int]] = defaultdict(list)
        for at, part in enumerate(self._alone):
            for stem in stems(part):
                self._having[stem].append(at)

    def find(self, claim: str, bare: str | None = None) -> Found:
        """Rivals are sought for `bare`, which is the claim without its context, if it is given."""
        if len(self._parts) == 1:
            return Found(self._parts[0], self._parts[0], self._spans, [])
        chosen, telling = self._choose(self._cosines(claim), stems(claim))
        best = chosen[0]
        near = self._rivals(self._cosines(bare), best) if bare else []
        shown = dict.fromkeys([*telling, *self._with_context(best)])
        return Found(
            " ".join(self._parts) if self._is_short else self._passage(chosen),
            self._passage([best]),
            [self._spans[at] for at in shown],
            [(self._passage([at]), self._spans[at]) for at in near if len(near) > 1],
            " ".join(self._parts[lead] for lead in self._leads[best]),
        )

    def _cosines(self, claim: str) -> np.ndarray:
        cosines: np.ndarray = self._vectors @ self._encoder.encode([normalise(claim)])[0]
        return cosines.round(4)

    def _rivals(self, cosines: np.ndarray, best: int) -> list[int]:
        """The nearest distinct sentences, but for the other items of a list, which add to it."""
        distinct: dict[str, int] = {}
        for at in np.argsort(-cosines, kind="stable").tolist():
            if len(distinct) == RIVALS or cosines[at] < RIVAL_FROM:
                break
            distinct.setdefault(self._alone[at], at)
        own = set(self._leads[best])
        return [
            at for at in distinct.values() if at == best or own.isdisjoint([at, *self._leads[at]])
        ]

    def _choose(self, cosines: np.ndarray, wanted: set[str]) -> tuple[list[int], list[int]]:
        """Take in turn the sentence that is nearest and has most of the words still lacking."""
        count = len(self._parts)
        rarity = {
            stem: math.log(1 + count / len(self._having[stem]))
            for stem in sorted(wanted)
            if stem in self._having
        }
        total, chosen, telling = sum(rarity.values()), list[int](), list[int]()
        while len(chosen) < min(MOST_PARTS, count) and (rarity or len(chosen) < NEAREST):
            shares = np.zeros(count)
            for stem, weight in rarity.items():
                shares[self._having[stem]] += weight / total
            scores = cosines + shares
            scores[chosen] = -np.inf
            chosen.append(best := int(scores.argmax()))
            if not telling or (shares[best] > 0.15 and len(telling) < NEAREST):
                telling.append(best)
            said = stems(self._alone[best])
            rarity = {stem: weight for stem, weight in rarity.items() if stem not in said}
        return chosen, telling

    def _passage(self, chosen: Iterable[int]) -> str:
        """Join sentences in their own order, each with those that it cannot be read without."""
        kept: dict[int, str] = {}
        for at in (each for first in chosen for each in self._with_context(first)):
            longer = "".join([*kept.values(), self._parts[at]])
            if not kept or len(longer.encode()) <= LONGEST_PASSAGE:
                kept[at] = self._parts[at]
        return " ".join(kept[at] for at in sorted(kept))

    def _refers_back(self, part: str) -> bool:
        if self._language == ENGLISH:
            return bool(_REFERS_BACK.match(part))
        return 0 in pronouns_in(part, self._language)

    def _with_context(self, at: int) -> list[int]:
        parts, found = self._parts, [at]
        if at + 1 < len(parts) and self._refers_back(parts[at + 1]):
            found.append(at + 1)
        if self._leads[at]:
            found += self._leads[at]
        elif at and self._refers_back(parts[at]):
            found.append(at - 1)
        return found
