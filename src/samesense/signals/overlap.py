"""The share of their words that two texts have in common, negation words aside."""

from collections import Counter

from samesense.signals.pair import ReadPair
from samesense.text import Reading

_DO_SUPPORT = {"do", "does", "did"}  # "not" brings these along


def overlap(pair: ReadPair) -> float:
    a, b = _words(pair.a), _words(pair.b)
    total = a.total() + b.total()
    return 2 * (a & b).total() / total if total else 0.0


def _words(reading: Reading) -> Counter[str]:
    cues = {cue.start for cue in reading.negations if not cue.affix}
    return Counter(
        token.norm
        for token in reading.tokens
        if token.norm[:1].isalnum() and token.start not in cues and token.norm not in _DO_SUPPORT
    )
