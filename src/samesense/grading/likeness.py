"""Grouping answers that one mark will do for."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

import numpy as np

from samesense.grading.readers import Reader
from samesense.grading.result import Grade
from samesense.grading.words import Words, words_of
from samesense.limits import LONGEST_TEXT
from samesense.text.lexicon import words as word_list

ALIKE = 0.8  # the cosine that every two answers in a group reach
_FILLERS = {"because", "that", "so", "and", "of", "there", "also", "just", "very"}


def can_agree(a: Words, b: Words) -> bool:
    """False where one is negated and the other is not, or where their values clash."""
    return a.negated == b.negated and not a.beside(b).values.clashes


def groups(answers: Sequence[str], grades: Sequence[Grade], reader: Reader) -> list[list[int]]:
    piles: dict[Hashable, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, (text, grade) in enumerate(zip(answers, grades, strict=True)):
        wording = "" if grade.verdict == "blank" else text
        alone = text if len(text) > LONGEST_TEXT else None
        piles[grade.verdict, grade.mark, grade.review, alone][wording].append(index)
    found = []
    for pile in piles.values():
        texts = sorted(pile, key=lambda text: (-len(pile[text]), len(text)))
        first = grades[pile[texts[0]][0]]
        trusted = first.verdict == "correct" and not first.review
        for cluster in _clusters(texts, reader, trusted) if len(texts) > 1 else [[0]]:
            found.append([index for at in cluster for index in pile[texts[at]]])
    return sorted(
        found,
        key=lambda group: (
            not grades[group[0]].review,
            -max(grades[at].doubt for at in group),
            min(group),
        ),
    )


def _clusters(texts: list[str], reader: Reader, trusted: bool) -> list[list[int]]:
    """Each text joins the nearest cluster with all of whose members it is alike."""
    vectors, words = reader.embed(texts), [words_of(text) for text in texts]
    claims = [_claim(each) for each in words]
    clusters: list[list[int]] = []
    for at, vector in enumerate(vectors):
        cosines = vectors[:at] @ vector
        leaders = cosines[[cluster[0] for cluster in clusters]]
        for number in np.argsort(-leaders, kind="stable")[: (leaders >= ALIKE).sum()]:
            if cosines[clusters[number]].min() >= ALIKE and all(
                can_agree(words[at], words[other])
                and (trusted or _only_adds(claims[at], claims[other]))
                for other in clusters[number]
            ):
                clusters[number].append(at)
                break
        else:
            clusters.append([at])
    return clusters


def _claim(text: Words) -> list[str]:
    """Keep the small words that can turn a meaning, such as "before" and "after"."""
    idle = word_list("function", "determiners", "subjects", "auxiliaries") | _FILLERS
    stems = {token.start: key for token, key in text.keyed}
    return [
        stems.get(token.start, token.norm)
        for token in text.tokens
        if token.norm not in idle or (token.text == "A" and token.start)
    ]


def _only_adds(a: list[str], b: list[str]) -> bool:
    """Embeddings miss a word swapped for its opposite, or two that change places. This does not."""
    shorter, longer = sorted((a, b), key=len)
    remaining = iter(longer)
    return len(longer) - len(shorter) <= 1 + len(longer) // 4 and all(
        word in remaining for word in shorter
    )
