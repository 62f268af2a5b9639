"""Negation inside a word: "impossible" and "careless", but not "important" or "unless"."""

from functools import cache, lru_cache

from samesense.text.lexicon import words

_SHORTEST_STEM = 3


@lru_cache(maxsize=8192)
def negated_stem(norm: str) -> tuple[int, int] | None:
    """Return where the negated stem lies in a word, or None for a word that negates nothing."""
    if not norm.isalpha() or f"{norm}.".startswith(_list("not negative")):
        return None
    if norm.endswith(("less", "lessly", "lessness")) and norm.rfind("less") >= _SHORTEST_STEM:
        return 0, norm.rfind("less")
    if norm.startswith(_list("negative")):
        return (3 if norm.startswith("dis") else 2), len(norm)
    if norm.startswith("non") and len(norm) > 3 + _SHORTEST_STEM:
        return 3, len(norm)
    # "un" is productive, so it is taken as negative unless listed otherwise.
    if norm.startswith("un") and not norm.startswith(("uni", "under")):
        undoes = norm[2:].startswith(_list("undone"))
        # "unlocked" is a state, but "unlock" and "unlocking" are acts.
        if not undoes or norm.endswith(("ed", "able", "ly")):
            return 2, len(norm)
    return None


@cache
def _list(name: str) -> tuple[str, ...]:
    return tuple(words("affixes", name))
