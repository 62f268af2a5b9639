"""The checks on a caller's texts, which every job shares."""

from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import islice
from typing import Any

from samesense.errors import SamesenseError
from samesense.results import Pair

LONGEST_TEXT = 20_000
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200c\u200d\u2060\ufeff\0"))


def is_blank(text: str) -> bool:
    return not text.translate(_INVISIBLE).strip()


def check_text(text: object, name: str) -> str:
    """Return the text if it can be judged. `name` is what an error calls it."""
    if not isinstance(text, str):
        raise SamesenseError(f"{name} is {type(text).__name__}, not text. Give a str.", "not-text")
    if len(text) > LONGEST_TEXT:
        raise SamesenseError(
            f"{name} has {len(text):,} characters, and the limit is {LONGEST_TEXT:,}. "
            "Compare it in parts.",
            code="too-long",
        )
    if is_blank(text):
        raise SamesenseError(f"{name} is blank. Give it some text.", code="blank")
    return text


def check_texts(texts: Iterable[str]) -> list[str]:
    return [
        check_text(text, f"The text at index {index}")
        for index, text in enumerate(items_of(texts, "texts"))
    ]


def check_pairs(pairs: Iterable[Sequence[str]]) -> list[Pair]:
    checked = []
    for index, pair in enumerate(items_of(pairs, "pairs")):
        is_row = isinstance(pair, Iterable) and not isinstance(pair, str | bytes | Mapping | Set)
        texts = list(islice(pair, 3)) if is_row else []
        if len(texts) != 2:
            raise SamesenseError(
                f"The item at index {index} is not a pair. Give each as (text_a, text_b).",
                code="not-a-pair",
            )
        where = f"text of the pair at index {index}"
        checked.append(
            (
                check_text(texts[0], f"The first {where}"),
                check_text(texts[1], f"The second {where}"),
            )
        )
    return checked


def is_missing(text: object) -> bool:
    if isinstance(text, str):
        return is_blank(text)
    return text is None or (isinstance(text, float) and text != text)  # NaN, from a data frame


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
