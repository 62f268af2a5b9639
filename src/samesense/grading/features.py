"""What is known of an answer beside one text of the key, as named numbers."""

import zlib
from collections.abc import Iterator, Sequence

import numpy as np

from samesense.checking.claims import ALIASES, aliases_of
from samesense.checking.passages import Source
from samesense.grading import evasions
from samesense.grading.conflicts import denial, wrong_values
from samesense.grading.decision import Features
from samesense.grading.words import Words, coverage, words_of
from samesense.methods.base import BaseMethod, Encoder, PairModel
from samesense.probability import logit
from samesense.results import Pair
from samesense.runtime.checkpoint import Array
from samesense.sense import heads
from samesense.sense.guard import differences
from samesense.sense.guard.guarded import Difference
from samesense.sense.pieces import parts_of
from samesense.text.normalise import normalise

WHOLE = 800  # characters in a pair that is read at once
PART = 300  # characters of a longer pair's reference that are read at a time
ON_TOPIC = 0.4  # a cosine to the question or the reference: a higher one says no more
_BUCKETS = 1024

WordPair = tuple[Words, Words]


class HashingEncoder:
    """For a method that has no encoder: texts are alike as far as they share words."""

    def encode(self, texts: Sequence[str]) -> Array:
        vectors = np.zeros((len(texts), _BUCKETS), np.float32)
        for vector, words in zip(vectors, map(words_of, texts), strict=True):
            for key in words.content or words.norms or ("",):
                vector[zlib.crc32(key.encode()) % _BUCKETS] = 1
            vector /= np.linalg.norm(vector)
        return vectors

    def remember(self, texts: Sequence[str], vectors: Array) -> None:
        pass


class Reader:
    def __init__(self, method: BaseMethod) -> None:
        self.method, self.model = method, method.pair_model
        self._encoder: Encoder = method.encoder or HashingEncoder()

    def embed(self, texts: Sequence[str]) -> Array:
        return self._encoder.encode([normalise(text) for text in texts])

    def features(self, pairs: Sequence[WordPair], question: Words) -> list[Features]:
        """A long pair is read in parts, and has their mean."""
        if not pairs:
            return []
        plans = [list(self._parts(*pair)) for pair in pairs]
        read = iter(self._read([part for plan in plans for part in plan], question))
        found = []
        for pair, plan in zip(pairs, plans, strict=True):
            rows, sizes = [next(read) for _ in plan], [len(part.text) for _, part in plan]
            shares = [size / sum(sizes) for size in sizes]
            means = {x: float(np.dot([row[x] for row in rows], shares)) for x in rows[0]}
            found.append(means | _of_words(*pair, question, self.model))
        return found

    def _read(self, pairs: Sequence[WordPair], question: Words) -> list[Features]:
        """Return what the method makes of each pair."""
        texts = [answer.mended.beside(reference).for_model() for answer, reference in pairs]
        vectors = self.embed([text for pair in texts for text in pair])
        columns = self._heads(self.model, texts, question) if self.model else self._compared(pairs)
        columns["cosine"] = (vectors[::2] * vectors[1::2]).sum(axis=1)
        asked = vectors[::2] @ self.embed([question.text])[0] if question.text else -1
        columns["topic"] = np.minimum(ON_TOPIC, np.maximum(columns["cosine"], asked))
        rows = zip(*(column.tolist() for column in columns.values()), strict=True)
        return [dict(zip(columns, row, strict=True)) for row in rows]

    def _parts(self, answer: Words, reference: Words) -> Iterator[WordPair]:
        """Yield each part of the reference, with the passage of the answer that speaks of it."""
        if aliases := aliases_of(reference.text):
            aliases.sort(key=lambda each: -coverage(answer, words_of(each), words_of("")))
            reference = words_of("/".join(aliases[:ALIASES]))
        if len(answer.text) + len(reference.text) <= WHOLE:
            yield answer, reference
            return
        source, spans = Source(answer.mended.text, self._encoder), parts_of(reference.text)
        while spans:
            count = max(1, sum(end - spans[0][0] <= PART for _, end in spans))
            part, spans = reference.text[spans[0][0] : spans[count - 1][1]], spans[count:]
            yield words_of(source.find(part).passage), words_of(part)

    def _heads(self, model: PairModel, texts: list[Pair], question: Words) -> dict[str, np.ndarray]:
        found = model.logits([heads.one_way_pair(*pair, question.text) for pair in texts])
        correct, partial, incorrect, contradictory, irrelevant = map(found.__getitem__, heads.GRADE)
        worthless = np.logaddexp(incorrect, irrelevant)
        short = np.logaddexp(partial, worthless)
        contradiction, entailment, neutral = map(found.__getitem__, heads.INFERENCE)
        # Format 1 lacks the heads for claims and for credit.
        supported, opposed, missing = (
            map(found.__getitem__, heads.SUPPORT)
            if heads.SUPPORT[0] in found
            else (correct, contradictory, short)
        )
        return {
            "correct": correct - short,
            "contradictory": contradictory - short,
            "partial": partial - worthless,
            "irrelevant": irrelevant - np.logaddexp(partial, incorrect),
            "supported": supported - missing,
            "contradicted": opposed - missing,
            "credit": found.get("credit", correct - short),
            "entailment": entailment - neutral,
            "contradiction": contradiction - neutral,
            "closeness": found["closeness"],
        }

    def _compared(self, pairs: Sequence[WordPair]) -> dict[str, np.ndarray]:
        """A comparison sees no question, and to it saying more is saying something else."""
        found = self.method.compare([(a.mended.text, b.text) for a, b in pairs])
        same = np.array([each.verdict == "same" for each in found])
        sureness = abs(logit([each.probability for each in found]))
        return {
            # The method's verdict stands, wherever its threshold lies.
            "supported": np.where(same, 1, -1) * np.maximum(sureness, 0.2),
            "contradicted": np.array([each.verdict == "contradiction" for each in found], float),
            "closeness": np.array([each.similarity for each in found]),
            "unsure": np.array([each.unsure for each in found], float),
        }


def _of_words(
    answer: Words, reference: Words, question: Words, model: PairModel | None
) -> Features:
    wrong = wrong_values(answer, reference, question)
    found = {
        "bias": 1,
        "coverage": coverage(answer, reference, question),
        "wrong value": bool(wrong),
        "wrong result": bool(wrong and wrong.decisive),
        "wrong formula": bool(answer.beside(reference).unequal_formulas),
        "symbol": any(each.decisive for each in guarded(answer, reference, model)),
        "denial": bool(denial(answer, reference)),
        "acronym": _spells_out(answer, reference) or _spells_out(reference, answer),
        "shrug": evasions.is_shrug(answer),
        "echo": evasions.is_echo(answer, reference, question),
    }
    return {name: float(value) for name, value in found.items()}


def guarded(answer: Words, reference: Words, model: PairModel | None) -> list[Difference]:
    """An answer may say more than its reference, and may have a typo in a name."""
    found = differences(answer.beside(reference), model)
    return [each for each in found if each.decisive or (each.b and each.kind != "name")]


def _spells_out(name: Words, acronym: Words) -> bool:
    letters = acronym.text.strip().replace(".", "")
    initials = "".join(word[0] for word in name.content)
    return letters.isupper() and len(letters) > 1 and letters.lower() == initials
