"""Whether one text is negated and the other is not."""

from samesense.signals.pair import ReadPair


def negation(pair: ReadPair) -> float:
    """1 where the counts of negations differ by an odd number: two of them cancel."""
    return float((len(pair.a.negations) + len(pair.b.negations)) % 2)
