"""How far a negation reaches, judged from punctuation and function words alone."""

from collections.abc import Sequence

from samesense.text.lexicon import is_function_word, words

_REACH = 40  # tokens each way, which keeps the cost linear
_MARKS = frozenset('.,;:!?()[]"“”—–…。！？，')


def scope_of(norms: Sequence[str], first: int, last: int, *, affix: bool) -> tuple[int, int]:
    """Return the first and last token of the scope of the cue at tokens `first` to `last`."""
    word = norms[first]
    before = norms[first - 1] if first else ""
    after = norms[last + 1] if last + 1 < len(norms) else ""
    determiners = words("function", "determiners")
    if affix and after.isalpha() and not is_function_word(after):
        return (first - 1 if before in determiners else first), last + 1  # "an unsafe bridge"
    phrasal = (
        " ".join(norms[first : last + 1]) in words("negation", "prepositions")
        or (word == "not" and after == "to")
        or (affix and before in determiners)
    )
    return (first if phrasal else _clause_start(norms, first)), _clause_end(norms, last)


def focus_of(norms: Sequence[str], left: int, first: int, last: int, right: int) -> int | None:
    """Return the first word of substance after the cue or, failing that, the last before it."""
    light = words("negation", "light")
    after, before = range(last + 1, right + 1), range(first - 1, left - 1, -1)
    for place in after:
        if _has_substance(norms[place]) and norms[place] not in light:
            return place
    for place in reversed(after):
        if norms[place] in light or norms[place] in words("negation", "focus at a pinch"):
            return place
    return next((place for place in before if _has_substance(norms[place])), None)


def _has_substance(norm: str) -> bool:
    return norm[0].isalnum() and not is_function_word(norm)


def _is_mark(norms: Sequence[str], place: int) -> bool:
    norm = norms[place]
    if norm == ".":
        return not (place and norms[place - 1] in words("abbreviations", "never last"))
    if norm in ("-", "'"):  # doubled, they are a dash and a quotation mark
        return norm in norms[place + 1 : place + 2] or (place > 0 and norms[place - 1] == norm)
    return norm in _MARKS


def _clause_start(norms: Sequence[str], first: int) -> int:
    openers = words("function", "subordinators", "relatives")
    subjects = words("function", "subjects")
    left = first
    while left > max(0, first - _REACH) and not _is_mark(norms, left - 1):
        norm = norms[left - 1]
        if norm in openers or norm in ("and", "or"):
            break
        left -= 1
        if norm in subjects and norm not in ("it", "you"):
            break
    return left


def _clause_end(norms: Sequence[str], last: int) -> int:
    closers = words("negation", "scope ends")
    clause = words("function", "subjects", "auxiliaries") | {"there", "so", "yet", "then", "no"}
    right = last
    while right < min(len(norms) - 1, last + _REACH) and not _is_mark(norms, right + 1):
        norm = norms[right + 1]
        if norm in closers and right > last:
            break
        if norm == "and" and right + 2 < len(norms) and norms[right + 2] in clause:
            break
        right += 1
    return right
