"""Mending typos towards the key's own words, without turning one term into another."""

import re
from collections.abc import Callable, Iterable

from rapidfuzz import process
from rapidfuzz.distance import OSA

from samesense.grading.words import Words
from samesense.text import is_function_word

_CONTRASTS = re.compile(r"micro|macro|inter|intra|hyper|hypo|ab(?=[ds])|ad(?=[ds])|endo|ecto")
_SHORTEST, _LONG = 4, 8  # letters in a word that may have one slip, and two


class Speller:
    """`is_word` knows the language's words. Where it cannot tell, a changed letter is no typo."""

    def __init__(
        self, texts: Iterable[Words], is_word: Callable[[str], bool | None] | None
    ) -> None:
        self._known = sorted({norm for text in texts for norm in text.norms if norm.isalpha()})
        self._is_word = is_word
        self._meant = {word: word for word in self._known}

    def mend(self, answer: Words) -> Words:
        for word in set(answer.norms).difference(self._meant):
            self._meant[word] = self._guess(word)
        return answer.respelled(self._meant)

    def _guess(self, word: str) -> str:
        if len(word) < 3 or not word.isalpha() or is_function_word(word):
            return word
        near = process.extract(word, self._known, scorer=OSA.distance, score_cutoff=2)
        for meant, distance, _ in near:
            if is_function_word(meant) and distance == 1 and sorted(word) == sorted(meant):
                return meant
            if self._is_slip(word, meant, distance):
                return meant
        return word

    def _is_slip(self, word: str, meant: str, distance: float) -> bool:
        shuffled = sorted(word) == sorted(meant)
        if len(meant) < (_SHORTEST if distance == 1 else _LONG) - shuffled:
            return False
        if distance == 2 and not shuffled and _consonants(word) != _consonants(meant):
            return False
        if _are_two_terms(word, meant) and not (shuffled and distance == 1):
            return False
        if (is_word := self._is_word(word) if self._is_word else None) is None:
            return distance == 1 and (shuffled or len(word) != len(meant))
        return not is_word


def has_changed_letter(answer: Words) -> bool:
    mends = ((token.norm, norm) for token, norm in zip(answer.tokens, answer.norms, strict=True))
    return any(len(a) == len(b) and sorted(a) != sorted(b) for a, b in mends)


def _consonants(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", re.sub("[aeiouy]", "", word))


def _are_two_terms(a: str, b: str) -> bool:
    """Rare terms that differ as "abiotic", "alkyne" and "ethanal" do from their partners."""
    starts = [_CONTRASTS.match(word) for word in (a, b)]
    if a[0] != b[0] or (starts[0] and starts[1] and starts[0][0] != starts[1][0]):
        return True
    if f"an{a}" == b or f"an{b}" == a:
        return True
    return len(a) == len(b) and a[:-3] == b[:-3] and a[-1] == b[-1] in "el"
