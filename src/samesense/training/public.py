"""Training examples from the public sets. Only train splits, and part of two dev splits."""

import random
from collections import defaultdict
from pathlib import Path

import numpy as np

from samesense.results import Pair
from samesense.signals.tidy import tidy_pair
from samesense.training import teachers
from samesense.training.examples import Example, labelled
from samesense.training.splits import Row, divide_dev, read_split

RECOMBINED_PAIRS = 7000


def _pair(row: Row) -> Pair:
    return tidy_pair(row["text_a"], row["text_b"])


def _mutual_entailment(pairs: list[Pair], work: Path) -> list[float]:
    chances = teachers.entailment(pairs + [(b, a) for a, b in pairs], work)
    return [float(chance) for chance in chances.reshape(2, -1).min(axis=0)]


def stsb(data: Path, work: Path) -> list[Example]:
    """A high rating is half of the case for "same"; mutual entailment is the other half."""
    rated = [(_pair(row), float(row["score"]) / 5) for row in read_split(data, "pairs/stsb/train")]
    close = [pair for pair, score in rated if score >= 0.7]
    mutual = dict(zip(close, _mutual_entailment(close, work), strict=True))
    return [
        Example(
            *pair,
            same=(mutual.get(pair, 0) + float(np.interp(score, (0.7, 0.96), (0, 1)))) / 2,
            conflict=0 if score >= 0.7 or score <= 0.2 else None,
            similarity=(score, score),
        )
        for pair, score in rated
    ]


def recombined(data: Path, work: Path) -> list[Example]:
    """New pairs of training sentences on one subject, rated by the similarity teacher."""
    rng = random.Random(0)
    rows = read_split(data, "pairs/stsb/train")
    texts = sorted({text for row in rows for text in _pair(row) if len(text) < 160})
    words = {text: set(text.lower().rstrip(".").split()) for text in texts}
    having = defaultdict(list)
    for text in texts:
        for word in words[text]:
            having[word].append(text)
    known = {frozenset(_pair(row)) for row in rows}
    pairs = []
    for text in rng.sample(texts, min(len(texts), RECOMBINED_PAIRS)):
        shared: dict[str, float] = defaultdict(float)
        for word in sorted(words[text]):
            for other in having[word] if len(having[word]) < 300 else ():
                if other != text and frozenset((text, other)) not in known:
                    shared[other] += (len(having[word]) * len(words[other])) ** -0.25
        if shared:
            pairs.append((text, max(shared, key=shared.__getitem__)))
            known.add(frozenset(pairs[-1]))
    captions = read_split(data, "pairs/snli_counterfactual/train")
    pairs += [_pair(row) for row in rng.sample(captions, len(captions) * 2 // 5)]
    return [
        Example(*pair, same=0 if score < 0.6 else None, similarity=(score, score))
        for pair, score in zip(pairs, teachers.similarity(pairs, work).tolist(), strict=True)
    ]


def qqp(data: Path, work: Path) -> list[Example]:
    return [
        Example(*_pair(row), same=1, conflict=0, similarity=(0.76, 1))
        if row["label"] == "1"
        else Example(*_pair(row), same=0, conflict=0, similarity=(0, 0.8))
        for row in read_split(data, "pairs/qqp/train")
    ]


def paws(data: Path, work: Path) -> list[Example]:
    return [
        labelled(*_pair(row), "same")
        if row["label"] == "1"
        else Example(*_pair(row), same=0, similarity=(0.3, 0.7))
        for row in divide_dev(data, "paws")[0]
    ]


def cannot(data: Path, work: Path) -> list[Example]:
    """A kept pair often drops a detail, so it says "no contradiction"; the teacher says "same"."""
    rows = divide_dev(data, "cannot")[0]
    kept = [_pair(row) for row in rows if row["label"] == "0"]
    return [labelled(*_pair(row), "contradiction") for row in rows if row["label"] == "1"] + [
        Example(*pair, same=mutual, conflict=0, similarity=(0.6 + 0.25 * mutual, 1))
        for pair, mutual in zip(kept, _mutual_entailment(kept, work), strict=True)
    ]


def cannot_sources(data: Path, work: Path) -> list[Example]:
    held_out = {text for row in divide_dev(data, "cannot")[1] for text in _pair(row)}
    pairs = map(_pair, read_split(data, "pairs/cannot_sources/train"))
    return [labelled(*pair, "contradiction") for pair in pairs if held_out.isdisjoint(pair)]


def inference(data: Path, work: Path) -> list[Example]:
    """These sets' contradictions are often just another scene, so they teach no conflict."""
    rows = read_split(data, "pairs/snli_counterfactual/train")
    return [
        Example(
            *_pair(row),
            same=None if row["label"] == "entailment" else 0,
            conflict=None if row["label"] == "contradiction" else 0,
            inference=(row["label"],),
        )
        for row in rows
    ]
