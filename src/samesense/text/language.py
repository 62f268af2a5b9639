"""Telling English from other languages, with the benefit of the doubt for English."""

import re
from functools import cache

from samesense.text.lexicon import is_function_word, words

_WORD = re.compile(r"[^\W\d_]+")
_ADDRESS = re.compile(r"[@/_\d]|\w\.\w")
# "José de la Cruz"
_PARTICLES = re.compile(
    r"\b[A-Z]\w++ (?:(?:de|la|del|della|van|von|der|da|di|dos|el|al) ){1,2}(?=[A-Z])"
)
_SYMBOL = re.compile(r"(?<![Ͱ-Ͽ])[Ͱ-Ͽµ](?![Ͱ-Ͽἀ-῿])")  # a lone Greek letter
_ENOUGH = 1.5  # one borrowed word, as in "en route", stays English


def is_english(text: str) -> bool:
    """False for other scripts and for sentences in other languages; true where it cannot tell."""
    if not text.isascii():
        text = _SYMBOL.sub("", text)
        if _mostly_other_script(text):
            return False
    prose = " ".join(piece for piece in text.split() if not _ADDRESS.search(piece))
    prose = prose.lower() if prose.isupper() else _PARTICLES.sub("", prose)
    foreign, shared = words("foreign", "words"), words("foreign", "also english")
    loans = words("foreign", "loans")
    english = 0.0
    signs = {}  # by word, so that repeating one adds nothing
    for place, word in enumerate(_WORD.findall(prose)):
        norm = word.lower()
        if norm in loans:
            continue
        if norm in shared:
            english += 0.25
        elif is_function_word(norm):
            english += 1
        elif (place and not word.islower()) or (word.isupper() and len(word) > 1):
            continue  # a name says nothing about the sentence around it
        elif norm in foreign:
            signs[norm] = 1.0 if len(norm) > 1 else 0.5  # a letter may be a label: "bulb c"
        elif not norm.isascii():
            signs[norm] = 1.0 if word.islower() else 0.25
        elif len(norm) > 3 and norm.endswith(_endings()):
            signs[norm] = 0.5 if word.islower() else 0.25
    weight = sum(signs.values())
    if max(signs.values(), default=0) < 1:
        weight /= 2  # endings alone fit "pizza, pasta, risotto" too
    return weight < _ENOUGH or weight <= english


@cache
def _endings() -> tuple[str, ...]:
    return tuple(words("foreign", "endings"))


def _mostly_other_script(text: str) -> bool:
    letters = [c for c in text if c.isalpha()]
    other = sum(
        2 if c >= "\u2e80" else 1  # a CJK character says as much as several letters
        for c in letters
        if c >= "\u0370" and not ("\u1e00" <= c <= "\u1eff" or "\uff21" <= c <= "\uff5a")
    )
    return other > 1 and other * 2 >= len(letters)
