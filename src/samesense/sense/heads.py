"""The cross-encoder's heads by name, and how a one-way input is worded."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from samesense.errors import SamesenseError
from samesense.probability import Floats
from samesense.results import Pair
from samesense.runtime import Settings, open_cross_encoder
from samesense.runtime.checkpoint import LARGE_VOCABULARY
from samesense.text.normalise import normalise, normalise_pair
from samesense.text.scripts import word_count

INFERENCE = ("inference.contradiction", "inference.entailment", "inference.neutral")
GRADE = tuple(
    f"grade.{label}" for label in ("correct", "partial", "incorrect", "contradictory", "irrelevant")
)
SUPPORT = ("support.supported", "support.contradicted", "support.missing")
REQUIRED = (*INFERENCE, "closeness", "sameness", "conflict", *GRADE)  # all that format 1 has
ALL = (*REQUIRED, *SUPPORT, "credit")

_QUESTION_WORDS = 20
_PIECES_OF_A_SCRIPT = 1000  # a vocabulary with fewer only spells its words, letter by letter
_THAI_AM = "\u0e33", "\u0e4d\u0e32"  # a tokenizer takes this vowel apart, and loses nothing
_SENTENCE_END = re.compile(r"(?<=[.?!؟])\s+|(?<=[。？！])(?!$)")


def one_way_pair(text: str, claim: str, question: str = "") -> Pair:
    """The text follows the part of the question that asks, which gives "it" a meaning."""
    parts = _SENTENCE_END.split(normalise(question))
    asking = max(parts[::-1], key=lambda part: (word_count(part) > 3, part.endswith((*"?？؟",))))
    asking = " ".join(asking.split()[-_QUESTION_WORDS:])
    if word_count(asking) > _QUESTION_WORDS:  # it is written without spaces
        asking = asking[-3 * _QUESTION_WORDS :]
    text, claim = normalise_pair(text, claim)
    return f"{asking} Answer: {text}".strip(), claim


def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0].partition("-")[0]


class CrossEncoder:
    """A base model with an adapter, whose outputs are the heads that its folder names."""

    def __init__(self, base: str, adapter: Path, heads: Sequence[str], runtime: Settings) -> None:
        self.session, self.signature = open_cross_encoder(base, runtime, adapter)
        self._heads = list(heads)

    def logits(self, pairs: Sequence[Pair]) -> dict[str, Floats]:
        return dict(zip(self._heads, self._outputs(pairs).T, strict=True))

    def is_word(self, word: str) -> bool | None:
        rows = self.session.tokenize([word, word.title()])
        if any(len(row.ids) == 3 for row in rows):  # one piece, between the two markers
            return True
        # A vocabulary for many languages has even "proton" in pieces.
        return None if self.session.vocabulary_size() >= LARGE_VOCABULARY else False

    def can_read(self, word: str) -> bool:
        scripts = {_script(letter) for letter in word if not letter.isascii()} - {"LATIN"}
        if scripts and not scripts <= self._scripts:
            return False
        seen = self.session.as_read(word).strip()
        return seen in (word, word.replace(*_THAI_AM))

    @cached_property
    def _scripts(self) -> set[str]:
        pieces = (piece for piece in self.session.vocabulary() if not piece[-2:].isascii())
        counts = Counter(_script(piece[-1]) for piece in pieces if len(piece.lstrip("▁#")) > 1)
        return {script for script, count in counts.items() if count >= _PIECES_OF_A_SCRIPT}

    def _outputs(self, pairs: Sequence[Pair]) -> Floats:
        """A pair past the window is halved, and its worse half counts."""
        rows = self.session.tokenize(pairs)
        fitting = [at for at, row in enumerate(rows) if len(row.ids) <= self.session.max_tokens]
        found = np.zeros((len(pairs), len(self._heads)))
        if fitting:
            outputs = self.session.run([rows[at] for at in fitting])
            if outputs.shape[1] != len(self._heads):
                raise SamesenseError(
                    f"The adapter has {outputs.shape[1]} outputs, and its folder names "
                    f"{len(self._heads)} heads. Restore the folder, or train it again.",
                    code="damaged-model",
                )
            found[fitting] = outputs
        for at in set(range(len(pairs))).difference(fitting):
            a, b = ((text[: len(text) // 2], text[len(text) // 2 :]) for text in pairs[at])
            halves = self._outputs(list(zip(a, b, strict=True)))
            found[at] = halves[halves[:, self._heads.index("sameness")].argmin()]
        return found
