"""Words that negate, told apart from those that only look as if they did."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from samesense.text.affixes import negated_stem
from samesense.text.lexicon import is_function_word, words
from samesense.text.scope import focus_of, scope_of
from samesense.text.tokens import Token

_STOPS = frozenset(".!?;")
_REACH = 30  # tokens between "neither" and its "nor", or "not just" and its "but"


@dataclass(frozen=True, slots=True)
class Negation:
    """Offsets of a cue, of the clause or phrase around it, and of the main word it negates.

    With `affix`, the cue is the whole word ("impossible") and the focus its stem ("possible").
    """

    start: int
    end: int
    affix: bool
    scope: tuple[int, int]
    focus: tuple[int, int] | None


def find_negations(tokens: Sequence[Token]) -> tuple[Negation, ...]:
    """Return the negations in order. "Neither ... nor" is one, whose cue is "neither"."""
    norms = [token.norm for token in tokens]
    phrases = _phrases()
    found = []
    resume = 0
    for first, norm in enumerate(norms):
        if first < resume:
            continue
        cue = None
        for phrase, negates in phrases.get(norm, ()):
            if norms[first : first + len(phrase)] == phrase:
                resume = first + len(phrase)
                if negates and not _is_idle(norms, first, resume - 1):
                    cue = _word_cue(tokens, norms, first, resume - 1)
                break
        else:
            cue = _affix_cue(tokens, norms, first)
        if cue:
            found.append(cue)
            while resume < len(tokens) and tokens[resume].start < cue.end:
                resume += 1
    return tuple(found)


@cache
def _phrases() -> dict[str, list[tuple[list[str], bool]]]:
    """Index cues and false friends by first word, the longest first."""
    cues = words("negation", "cues", "contractions", "verbs", "prepositions")
    index: dict[str, list[tuple[list[str], bool]]] = {}
    for phrase in sorted(cues | words("negation", "false friends"), key=len, reverse=True):
        parts = phrase.split()
        index.setdefault(parts[0], []).append((parts, phrase in cues))
    return index


def _is_idle(norms: Sequence[str], first: int, last: int) -> bool:
    """Say whether its neighbours show that a cue word negates nothing here."""
    word = norms[first]
    before = norms[first - 1] if first else ""
    after, later, latest = [*norms[last + 1 : last + 4], "", "", ""][:3]
    if word == "no" and first == last:
        if after == "-":
            return not later.isalpha()
        if not later and after in ("", ".", "!"):
            return False  # "No." as the whole answer
        # An opening ("No, it is") or the short form of "number".
        return not after[:1].isalnum() or after in words("function", "subjects")
    if word == "nor":
        return "neither" in _sentence(norms[max(0, first - _REACH) : first][::-1])
    if word == "not" or word.endswith("n't"):
        if after in ("just", "merely", "simply"):
            return "but" in _sentence(norms[last : last + _REACH])
        if before == "or" and not after[:1].isalnum():
            return True  # "ready or not"
        if after in words("function", "subjects"):
            if word == "not":
                return False
            return before == "," and later in ("?", "")  # a tag: ", isn't it?"
        if before in words("function", "subjects") and after == "?":
            return first >= 3 and norms[first - 3] == ","  # ", is it not?"
        return after == "help" and (later == "but" or later.endswith("ing") or latest == "but")
    return False


def _sentence(norms: Sequence[str]) -> Sequence[str]:
    return next((norms[:i] for i, norm in enumerate(norms) if norm in _STOPS), norms)


def _word_cue(tokens: Sequence[Token], norms: Sequence[str], first: int, last: int) -> Negation:
    left, right = scope_of(norms, first, last, affix=False)
    focus = focus_of(norms, left, first, last, right)
    return Negation(
        tokens[first].start,
        tokens[last].end,
        affix=False,
        scope=(tokens[left].start, tokens[right].end),
        focus=None if focus is None else (tokens[focus].start, tokens[focus].end),
    )


def _affix_cue(tokens: Sequence[Token], norms: Sequence[str], first: int) -> Negation | None:
    token, last = tokens[first], first
    if first + 2 < len(tokens) and norms[first + 1] in "-‐‑" and (stem := _joined(tokens, first)):
        last, focus = first + 2, (stem.start, stem.end)
    elif len(token.norm) > 4 and (span := negated_stem(token.norm)):
        in_step = len(token.norm) == len(token.text)
        focus = (token.start + span[0], token.start + span[1]) if in_step else token[1:3]
    else:
        return None
    left, right = scope_of(norms, first, last, affix=True)
    scope = (tokens[left].start, tokens[right].end)
    return Negation(token.start, tokens[last].end, affix=True, scope=scope, focus=focus)


def _joined(tokens: Sequence[Token], first: int) -> Token | None:
    """Return the stem of "non-toxic" or "sugar-free"."""
    head, tail = tokens[first], tokens[first + 2]
    if tail.start != head.end + 1 or not (head.norm.isalpha() and tail.norm.isalpha()):
        return None
    if head.norm in ("non", "un") and head.text != "UN":
        return tail
    return head if tail.norm in ("free", "less") and not is_function_word(head.norm) else None
