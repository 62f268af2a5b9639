"""The checks on a caller's texts, which every job shares."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import islice
from typing import Any

from samesense.errors import SamesenseError
from samesense.results import Pair

LONGEST_TEXT = 20_000
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u2060\ufeff\0"))
_SURROGATE = re.compile("[\ud800-\udfff]")
# How None, each kind of NaN, and pandas' and numpy's other missing values print.
_MISSING = ("None", "nan", "NaN", "<NA>", "NaT")


def is_blank(text: str) -> bool:
    return not text.translate(_INVISIBLE).strip()


def is_missing(value: object) -> bool:
    return is_blank(value) if isinstance(value, str) else str(value) in _MISSING


def replace_surrogates(text: str) -> str:
    """Put U+FFFD for each half of a surrogate pair, which has no UTF-8. No offset moves."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def check_text(text: object, name: str) -> str:
    """Return the text as it is to be judged. `name` is what an error calls it."""
    if not isinstance(text, str):
        raise SamesenseError(f"{name} is {type(text).__name__}, not text. Give a str.", "not-text")
    if len(text) > LONGEST_TEXT:
        raise SamesenseError(
            f"{name} has {len(text):,} characters, and the limit is {LONGEST_TEXT:,}. "
            "Give it in parts.",
            code="too-long",
        )
    if is_blank(text):
        raise SamesenseError(f"{name} is blank. Give it some text.", code="blank")
    return replace_surrogates(text)


def check_texts(texts: Iterable[str]) -> list[str]:
    return [
        check_text(text, f"The text at index {index}")
        for index, text in enumerate(items_of(texts, "texts"))
    ]


def check_pairs(pairs: Iterable[Sequence[str]]) -> list[Pair]:
    return [
        (
            check_text(a, f"The first text of the pair at index {index}"),
            check_text(b, f"The second text of the pair at index {index}"),
        )
        for index, (a, b) in enumerate(pairs_of(pairs))
    ]


def pairs_of(pairs: Iterable[Sequence[str]]) -> Iterator[Pair]:
    for index, pair in enumerate(items_of(pairs, "pairs")):
        is_row = isinstance(pair, Iterable) and not isinstance(pair, str | bytes | Mapping | Set)
        texts = list(islice(pair, 3)) if is_row else []
        if len(texts) != 2:
            raise SamesenseError(
                f"The item at index {index} is not a pair. Give each as (text_a, text_b).",
                code="not-a-pair",
            )
        yield texts[0], texts[1]


def items_of(items: object, what: str) -> Iterable[Any]:
    if isinstance(items, Mapping) or hasattr(items, "columns"):  # these iterate over their keys
        raise SamesenseError(
            f"Expected a list of {what}, not a whole {type(items).__name__}. Give one column, or "
            "for pairs two columns zipped.",
            "not-a-list",
        )
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise SamesenseError(
            f"Expected a list of {what}, not {type(items).__name__}. Put them in a list.",
            "not-a-list",
        )
    return items
