"""Judging two rows of a table: field by field, without their template, and by model codes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import NamedTuple

from rapidfuzz.distance import Indel

from samesense.batches import batched
from samesense.index import products
from samesense.index.engine import Engine
from samesense.index.matcher import Batch
from samesense.index.neighbours import Vectors
from samesense.index.template import Fields, Template
from samesense.index.values import value_label
from samesense.methods.base import BaseMethod
from samesense.results import Comparison, Pair
from samesense.text import is_english
from samesense.text.scripts import UNSPACED_LETTER, word_count

PAIRS_AT_ONCE = 512
# Two people's accounts of one thing seldom say the same. They agree if they are this long, this
# near, and not one text with a few words changed, which would then be the point.
ACCOUNT_WORDS, ACCOUNT_COSINE, EDITED = 10, 0.7, 0.7
TITLE_WORDS = 3  # a shorter first field is a category, and vouches for nothing


def joined(row: Fields) -> str:
    return "\n".join(row)


class _Plan(NamedTuple):
    pairs: list[Pair]  # of the fields that the method is to compare
    titles: Comparison | None = None  # the first fields' result, if it took no model


@dataclass(frozen=True)
class Judge:
    method: BaseMethod
    engine: Engine
    template: Template = field(default_factory=Template)
    products: bool = False
    settler: Engine | None = None  # has the last word where the method is unsure
    trusts_codes: bool = False  # if the user said that they are products: tickets quote codes too

    def embedded(self, row: Fields) -> str:
        """Return the text by which the row is searched for."""
        return joined(tuple(map(self.template.without, row)))

    def labels(self, row: Fields) -> list[str]:
        """Return what its duplicates share with it, and an embedding barely sees."""
        codes = [f"code {stem}" for stem in products.stems(row[0])] if self.products else []
        return codes + [f"values {label}" for label in [value_label(joined(row))] if label]

    def plain(self, same: bool, reason: str, similarity: float = 1.0) -> Comparison:
        """Return a result that took no model."""
        return Comparison(
            similarity=similarity,
            probability=float(same),
            verdict="same" if same else "different",
            reason=reason,
            signature=self.method.signature,
        )

    def compare(
        self, pairs: Sequence[tuple[Fields, Fields]], vectors: "Sequence[Vectors] | None" = None
    ) -> Iterator[Comparison]:
        """Yield a result for each pair. `vectors` has those of its two rows, if they are known."""
        plans = [self._plan(a, b) for a, b in pairs]
        asked = [
            (texts, at, texts == (self.embedded(a), self.embedded(b)))
            for at, ((a, b), plan) in enumerate(zip(pairs, plans, strict=True))
            for texts in plan.pairs
        ]
        batches = (
            Batch.of(
                [texts for texts, _, _ in some],
                [vectors[at] for _, at, _ in some] if vectors and all(x[2] for x in some) else [],
            )
            for some in batched(asked, PAIRS_AT_ONCE, lambda each: sum(map(len, each[0])))
        )
        results: Iterator[Comparison] = chain.from_iterable(self.engine.compare(batches))
        if self.settler:
            results = _settled([texts for texts, _, _ in asked], results, self.settler)
        for (a, b), plan in zip(pairs, plans, strict=True):
            result = _of_rows(a, b, plan, list(islice(results, len(plan.pairs))))
            if self.products:
                result = _of_products(a[0], b[0], result)
            yield _of_empty_fields(a, b, result)

    def _plan(self, a: Fields, b: Fields) -> _Plan:
        titles = self._of_titles(a[0], b[0]) if self.products else None
        if titles and titles.verdict != "same":
            return _Plan([], titles)
        if len(a) != len(b) or not (a[0] and b[0]):
            a, b, titles = (joined(a),), (joined(b),), None
        pairs = [self.template.apart(x, y) for x, y in zip(a, b, strict=True) if x and y]
        return _Plan(pairs[1:] if titles else pairs, titles)

    def _of_titles(self, a: str, b: str) -> Comparison | None:
        alike, apart, by_code_alone = products.relate(a, b)
        # In another language the word that they differ by may mean "case", or "not".
        if alike and is_english(a) and is_english(b) and not products.is_reworded_in_place(a, b):
            result = self.plain(True, f"They have {alike}.", products.SIMILARITY)
            return replace(result, unsure=by_code_alone and not self.trusts_codes)
        return self.plain(False, f"They differ in {apart}.", 0.0) if apart else None


def _settled(
    pairs: list[Pair], results: Iterator[Comparison], settler: Engine
) -> Iterator[Comparison]:
    for some in batched(zip(pairs, results, strict=True), 8 * PAIRS_AT_ONCE, lambda _: 0):
        doubted = (pair for pair, result in some if result.unsure)
        batches = batched(doubted, PAIRS_AT_ONCE // 4, lambda pair: sum(map(len, pair)))
        second = iter([x for batch in settler.compare(map(Batch.of, batches)) for x in batch])
        yield from (next(second) if result.unsure else result for _, result in some)


def _of_rows(a: Fields, b: Fields, plan: _Plan, results: list[Comparison]) -> Comparison:
    pairs = plan.pairs
    if plan.titles:
        pairs, results = [(a[0], b[0]), *pairs], [plan.titles, *results]
    result = _of_fields(pairs, results)
    # Offsets into a field, or into a text without its template, are not those of the rows.
    return result if pairs == [(joined(a), joined(b))] else replace(result, evidence=())


def _of_empty_fields(a: Fields, b: Fields, result: Comparison) -> Comparison:
    """What only one row fills in may be what tells them apart."""
    is_uneven = len(a) == len(b) and [*map(bool, a)] != [*map(bool, b)]
    if result.verdict == "same" and is_uneven:
        return replace(result, unsure=True, reason="They agree, but a field is empty in only one.")
    return result


def _of_fields(pairs: list[Pair], results: list[Comparison]) -> Comparison:
    """Rows are the same if every field is. Where only accounts differ, they may be: unsure."""
    if len(results) == 1:
        return results[0]
    differing = [at for at, result in enumerate(results) if result.verdict != "same"]
    if not differing:
        weakest = min(results, key=lambda result: result.probability)
        return replace(weakest, unsure=any(result.unsure for result in results))
    gravest = min(
        (results[at] for at in differing),
        key=lambda x: (x.verdict != "contradiction", not _is_opposed(x), x.probability),
    )
    if any(_is_opposed(results[at]) or _is_edited(pairs[at]) for at in differing):
        return gravest
    accounts = [at for at in range(1, len(pairs)) if _are_accounts(pairs[at], results[at])]
    if set(differing) <= set(accounts) and _words(pairs[0]) >= TITLE_WORDS:
        reason = "Their first fields say the same, and the others are on one subject."
        return replace(results[0], unsure=True, reason=reason)
    if differing == [0] and accounts and _cosine(results[0]) < ACCOUNT_COSINE:
        reason = "Their first fields are in other words, and the others say the same."
        return replace(results[accounts[0]], unsure=True, reason=reason)
    return gravest


def _is_opposed(result: Comparison) -> bool:
    clashes = result.signals.get("values") or result.signals.get("symbols") == 1
    return result.verdict == "contradiction" or bool(clashes)


def _are_accounts(pair: Pair, result: Comparison) -> bool:
    is_near = result.verdict == "same" or _cosine(result) >= ACCOUNT_COSINE
    return is_near and _words(pair) >= ACCOUNT_WORDS and not _is_edited(pair)


def _is_edited(pair: Pair) -> bool:
    a, b = (UNSPACED_LETTER.sub(r" \g<0> ", text).casefold().split() for text in pair)
    return Indel.normalized_similarity(a, b) >= EDITED


def _words(pair: Pair) -> int:
    return min(map(word_count, pair))


def _cosine(result: Comparison) -> float:
    return result.signals.get("cosine", result.similarity)


def _of_products(a: str, b: str, result: Comparison) -> Comparison:
    """Shops word one product more freely than a model of sentences allows."""
    if result.verdict == "same" or _is_opposed(result):
        return result
    if alike := products.relate(a, b).alike:
        reason = f"They have {alike}, but differ in other words."
    elif result.unsure and products.have_equal_numbers(a, b):
        reason = "They may be one product: the titles are alike, and have the same numbers."
    else:
        return result
    return replace(result, verdict="same", unsure=True, reason=reason)
