"""Plain embedding cosine: the fastest method, and blind to negation."""

import math
from collections.abc import Sequence
from pathlib import Path

import samesense.runtime as runtime
from samesense.methods.base import BaseMethod, Encoder, by_threshold, check_threshold
from samesense.methods.languages import languages_of
from samesense.probability import Floats, sigmoid
from samesense.results import Comparison, Pair
from samesense.text.reading import is_in
from samesense.version import __version__

# A logistic fit of MiniLM's cosine to 3,000 pairs of qqp/dev. Elsewhere it is only a guide.
SLOPE, MIDPOINT = 9.2, 0.756


def cosine(encoder: Encoder, pairs: Sequence[Pair]) -> Floats:
    """Return values from 0 to 1; the rare negative cosine counts as 0."""
    vectors = encoder.encode([text for pair in pairs for text in pair]).astype(float)
    products: Floats = (vectors[::2] * vectors[1::2]).sum(axis=1)
    return products.clip(0, 1)


class Cosine(BaseMethod):
    encoder: runtime.Encoder

    def __init__(
        self,
        *,
        encoder: str | Path = runtime.MINILM,
        threshold: float = 0.5,
        precision: str | None = None,
        threads: int | None = None,
        device: str = "cpu",
    ) -> None:
        self._threshold = check_threshold(threshold)
        self.threads = threads
        self.encoder = runtime.Encoder(encoder, runtime.Settings(precision, threads, device))
        self.languages = languages_of(self.encoder.signature)
        self.signature = (
            f"samesense:{__version__}|method:cosine|encoder:{self.encoder.signature}"
            f"|threshold:{self._threshold:g}"
        )

    def compare(self, pairs: Sequence[Pair], *, explain: bool = False) -> list[Comparison]:
        cosines = cosine(self.encoder, pairs)
        probabilities = sigmoid(SLOPE * (cosines - MIDPOINT))
        return [
            self._result(*row)
            for row in zip(pairs, cosines.tolist(), probabilities.tolist(), strict=True)
        ]

    def candidate_floor(self, texts: int) -> float:
        """The cosine at the threshold, less what rounding could cost."""
        probability = min(max(self._threshold, 1e-9), 1 - 1e-9)
        return MIDPOINT + math.log(probability / (1 - probability)) / SLOPE - 1e-5

    def _result(self, pair: Pair, similarity: float, probability: float) -> Comparison:
        same = probability >= self._threshold
        readable = all(is_in(text, self.languages) for text in pair)
        return Comparison(
            similarity=similarity,
            **by_threshold(probability, self._threshold, readable=readable),
            reason=(
                f"Their embeddings are {'close' if same else 'too far apart'}, at a cosine of "
                f"{similarity:.2f}."
            ),
            signals={"cosine": similarity},
            signature=self.signature,
        )
