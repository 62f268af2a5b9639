"""Pairing the quantities of two texts."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from samesense.text.quantity import Quantity
from samesense.text.relations import Relation, relate

_WINDOW = 12  # where both texts have more unequal values than this, only neighbours are compared
_Left = dict[int, Quantity]
_Pairs = tuple[tuple[Quantity, Quantity], ...]


class QuantityMatch(NamedTuple):
    """Every quantity is in exactly one field. Pairs are (of a, of b), in a's order."""

    equal: _Pairs
    clashes: _Pairs
    only_a: tuple[Quantity, ...]
    only_b: tuple[Quantity, ...]


def match_quantities(a: Sequence[Quantity], b: Sequence[Quantity]) -> QuantityMatch:
    """Pair equal values, then those that cannot both hold. Swapping a and b mirrors the result."""
    if not a or not b:
        return QuantityMatch((), (), tuple(a), tuple(b))
    left_a, left_b = dict(enumerate(a)), dict(enumerate(b))
    equal = _take(left_a, left_b, _whole, _whole)
    equal += _take(left_a, left_b, _if_ambiguous, _if_certain)
    equal += [(i, j) for j, i in _take(left_b, left_a, _if_ambiguous, _if_certain)]
    clashes = _take_clashes(left_a, left_b)
    return QuantityMatch(
        tuple((a[i], b[j]) for i, j in sorted(equal)),
        tuple((a[i], b[j]) for i, j in sorted(clashes)),
        tuple(left_a.values()),
        tuple(left_b.values()),
    )


def _whole(quantity: Quantity) -> list[Hashable]:
    return [tuple(value[:2] for value in quantity.values)]


def _if_ambiguous(quantity: Quantity) -> list[Hashable]:
    return [value[:2] for value in quantity.values] if len(quantity.values) > 1 else []


def _if_certain(quantity: Quantity) -> list[Hashable]:
    return [quantity.values[0][:2]] if len(quantity.values) == 1 else []


def _take(
    seekers: _Left,
    others: _Left,
    wanted: Callable[[Quantity], Iterable[Hashable]],
    offered: Callable[[Quantity], Iterable[Hashable]],
) -> list[tuple[int, int]]:
    """Remove and return the pairs that share a key, first with first."""
    waiting: defaultdict[Hashable, deque[int]] = defaultdict(deque)
    for j, quantity in others.items():
        for key in offered(quantity):
            waiting[key].append(j)
    pairs = []
    for i, quantity in list(seekers.items()):
        if queue := next(filter(None, map(waiting.get, wanted(quantity))), None):
            pairs.append((i, queue.popleft()))
            del seekers[i], others[pairs[-1][1]]
    return pairs


def _take_clashes(left_a: _Left, left_b: _Left) -> list[tuple[int, int]]:
    """Remove and return clashing pairs. A value with a compatible partner clashes with nothing."""
    a, b = list(left_a), list(left_b)
    reach = _WINDOW if min(len(a), len(b)) > _WINDOW else len(a) + len(b)
    excused_a, excused_b, candidates = set(), set(), []
    for m, i in enumerate(a):
        for n in range(max(0, m - reach), min(len(b), m + reach + 1)):
            relation = relate(left_a[i], left_b[b[n]])
            if relation is Relation.COMPATIBLE:
                excused_a.add(i)
                excused_b.add(b[n])
            elif relation is Relation.CLASH:
                candidates.append((abs(m - n), m + n, i, b[n]))
    pairs = []
    # Two candidates that tie share no quantity, so the outcome does not depend on the side.
    for _, _, i, j in sorted(candidates):
        if i in left_a and j in left_b and i not in excused_a and j not in excused_b:
            pairs.append((i, j))
            del left_a[i], left_b[j]
    return pairs
