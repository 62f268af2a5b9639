"""Where sentences begin and end."""

import re
from itertools import pairwise

from samesense.text.lexicon import is_function_word, words

_BREAK = re.compile(
    r"""(?P<stop>[.!?…]++)["'’”»)\]]*+|[。！？｡।؟]++[」』”’）]*+|(?P<line>[\n\r\u2028\u2029]\s*+)"""
)
_LAST_WORD = re.compile(r"[\w.]*\Z")
_NEXT_WORD = re.compile(r"""\s*+["'‘“(\[]?(\w{0,20})""")
_INITIALS = re.compile(r"(?:[^\W\d]\.)*[^\W\d]")
_LONGEST_ABBREVIATION = 12


def sentences(text: str) -> list[tuple[int, int]]:
    """Return `(start, end)` of each sentence. Together they cover all but the white space."""
    cuts = [0, *(found.end() for found in _BREAK.finditer(text) if _ends(text, found)), len(text)]
    spans = []
    for start, end in pairwise(cuts):
        piece = text[start:end]
        if length := len(piece.strip()):
            first = end - len(piece.lstrip())
            spans.append((first, first + length))
    return spans


def _ends(text: str, mark: re.Match[str]) -> bool:
    start, end = mark.span()
    following = found[1] if (found := _NEXT_WORD.match(text, end)) else ""
    if mark["line"]:
        wrapped = len(mark[0].replace("\r\n", "\n").rstrip(" \t")) == 1 and following[:1].islower()
        return not wrapped
    if not mark["stop"]:
        return True
    if not text[end : end + 1].isspace():
        return False
    if mark[0] != ".":
        trails_off = mark[0] != mark["stop"] or mark["stop"][-1] in ".…"
        return not (trails_off and following[:1].islower())
    before = text[max(0, start - _LONGEST_ABBREVIATION) : start]
    word = found[0].lower() if (found := _LAST_WORD.search(before)) else ""
    if word in words("abbreviations", "never last"):
        return False
    if word in words("abbreviations", "before a number"):
        return not following[:1].isdigit()
    if word in words("abbreviations", "sometimes last") or _INITIALS.fullmatch(word):
        is_initial = len(following) == 1 and following not in "AI"
        return following.istitle() and is_function_word(following.lower()) and not is_initial
    # "1. Open the lid" is one sentence.
    return not (word.isdigit() and len(word) <= 2 and before.split("\n")[-1].strip() == word)
