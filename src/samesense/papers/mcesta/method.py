"""`mcesta`: three signals of a pair, made one score by fuzzy rules or by fuzzy weights."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from samesense.errors import SamesenseError
from samesense.fuzzy import RuleSet, load_rules, parse_rules
from samesense.methods import folders
from samesense.methods.base import BaseMethod, by_threshold, check_choice, check_threshold
from samesense.methods.languages import languages_of
from samesense.probability import Floats, sigmoid
from samesense.results import Comparison, FiredRule, Pair
from samesense.runtime import Encoder, Settings, hub
from samesense.runtime.checkpoint import Array
from samesense.sense.signals import negation
from samesense.text import lexicon_digest
from samesense.text.normalise import normalise
from samesense.text.pair import read_pair
from samesense.text.reading import is_in
from samesense.text.tokens import jaccard, words_of
from samesense.version import __version__

SHIPPED = Path(__file__).parent / "model"
RULES = "mcesta.rules"
WEIGHTED = "weighted.json"  # shipped only: τ, slope and intercept under the other form
WINDOW = 128  # tokens
SIGNALS = ("cos", "man", "jac")
FORMS, MAN_FORMS = ("rules", "weighted"), ("scaled", "printed")
_CONTROLLERS = Path(__file__).parent / "weights"
_FORMAT_1 = {"polarity": False, "min_words": 0}
_POLARITY = """
input polarity
  kept     triangle 0 0 1
  flipped  triangle 0 1 1
IF polarity IS flipped THEN {lowest}
"""

_IN_WORDS = {"cos": "the embeddings' cosine", "man": "their closeness", "jac": "the word overlap"}

Signals = dict[str, Floats]


@dataclass(frozen=True)
class ModelSettings:
    """A model folder holds these, the rules and, for a tuned encoder, an adapter."""

    encoder: str  # name@revision, or a folder
    revision: str  # of that encoder: a folder can change and keep its name
    adapted: bool
    form: str
    man: str
    tau: float  # the least score of a paraphrase
    slope: float  # with the intercept, turns the score into a probability
    intercept: float
    polarity: bool = False
    min_words: int = 0

    def to_json(self) -> str:
        """Format 1 where it can be, so that the first release opens the folder too."""
        return folders.settings_json("mcesta", self, 2 if self.polarity or self.min_words else 1)

    def probability(self, score: Floats | float) -> Floats:
        return sigmoid(self.slope * score + self.intercept)


def read_settings(folder: Path) -> ModelSettings:
    return folders.read_folder(folder, "mcesta", ModelSettings, [RULES], _FORMAT_1)


class Scores(NamedTuple):
    score: Floats
    fired: list[tuple[FiredRule, ...]]
    weights: Signals


def measure(
    pairs: Sequence[Pair],
    vectors: Array,
    man: str = "scaled",
    polarity: bool = False,
    min_words: int = 0,
) -> Signals:
    """`vectors` has two of unit length for each pair."""
    u, v = vectors[::2].astype(np.float64), vectors[1::2].astype(np.float64)
    # The L1 distance of unit vectors grows with the root of their width.
    scale = np.sqrt(u.shape[1]) if man == "scaled" else 1
    signals = {
        "cos": (u * v).sum(axis=1).clip(0, 1),
        "man": np.exp(-abs(u - v).sum(axis=1) / scale),
        "jac": np.array([_overlap(pair, min_words) for pair in pairs]),
    }
    if polarity:
        signals["polarity"] = np.array([negation(read_pair(*pair)) for pair in pairs])
    return signals


def is_short(pair: Pair, min_words: int) -> bool:
    return min_words > 0 and min(len(words_of(text)) for text in pair) < min_words


def _overlap(pair: Pair, min_words: int) -> float:
    """Words are too coarse a measure of short texts, so those go by runs of three letters."""
    if not is_short(pair, min_words):
        return jaccard(*(set(words_of(text)) for text in pair))
    texts = (f" {' '.join(words_of(text))} " for text in pair)
    return jaccard(*({text[at : at + 3] for at in range(len(text) - 2)} for text in texts))


def open_rules(path: str | Path, polarity: bool) -> RuleSet:
    """With `polarity`, a file that does not read that signal gains a rule that does."""
    rules = load_rules(path, signals=(*SIGNALS, "polarity") if polarity else SIGNALS)
    if not polarity or "polarity" in rules.inputs:
        return rules
    lowest = min(rules.output.shapes, key=lambda term: sum(term.corners))
    return parse_rules(rules.text + _POLARITY.format(lowest=lowest.name), source=str(path))


class Scoring:
    """The paper's two forms. Weighted, each signal's weight comes from a rule set of its own."""

    def __init__(
        self, form: str, rules: str | Path = SHIPPED / RULES, polarity: bool = False
    ) -> None:
        self.rules = open_rules(rules, polarity) if form == "rules" else None
        paths = (_CONTROLLERS / f"{name}.rules" for name in SIGNALS)
        self._sets = [self.rules] if self.rules else [*map(load_rules, paths)]
        self.digest = "+".join(each.digest for each in self._sets)

    def __call__(self, signals: Signals) -> Scores:
        outputs, strengths = zip(*(each.infer(signals) for each in self._sets), strict=True)
        traces = (map(each.trace, x) for each, x in zip(self._sets, strengths, strict=True))
        fired = [
            tuple(sorted(chain(*parts), key=lambda rule: -rule.strength))
            for parts in zip(*traces, strict=True)
        ]
        if self.rules:
            low, high = self.rules.output.span
            return Scores((outputs[0] - low) / (high - low), fired, {})
        weights = np.array(outputs) / sum(outputs)
        score = (weights * [signals[name] for name in SIGNALS]).sum(axis=0)
        named = {f"{name}_weight": each for name, each in zip(SIGNALS, weights, strict=True)}
        return Scores(score.clip(0, 1), fired, named)


class Mcesta(BaseMethod):
    def __init__(
        self,
        *,
        model: str | Path = SHIPPED,
        encoder: str | Path | None = None,
        rules: str | Path | None = None,
        form: str | None = None,
        man: str | None = None,
        polarity: bool | None = None,
        min_words: int | None = None,
        threshold: float | None = None,
        precision: str | None = None,
        threads: int | None = None,
        device: str = "cpu",
    ) -> None:
        folder = Path(model)
        settings = read_settings(folder)
        form = check_choice("form", settings.form if form is None else form, FORMS)
        self._man = check_choice("form of man", settings.man if man is None else man, MAN_FORMS)
        self._polarity = settings.polarity if polarity is None else polarity
        self._min_words = settings.min_words if min_words is None else min_words
        check_options(form, rules, self._polarity, self._min_words)
        self.scoring = Scoring(form, rules or folder / RULES, self._polarity)
        self.rules = self.scoring.rules
        if form != settings.form:
            _refuse_unless_shipped(folder, f"the form {settings.form}", form)
            tau, slope, intercept = json.loads((folder / WEIGHTED).read_bytes())
            settings = replace(settings, tau=tau, slope=slope, intercept=intercept)
        self._settings, at_tau = settings, float(settings.probability(settings.tau))
        self._threshold = at_tau if threshold is None else check_threshold(threshold)
        runtime = Settings(precision, threads, device)
        self._encoder = _open_encoder(folder, settings, encoder, runtime)
        self.encoder_signature = self._encoder.signature
        self.languages = languages_of(self._encoder.signature)
        curve = hashlib.sha256(repr((settings.slope, settings.intercept)).encode()).hexdigest()[:8]
        options = f"|polarity:{lexicon_digest()}" if self._polarity else ""
        options += f"|min-words:{self._min_words}" if self._min_words else ""
        self.signature = (
            f"samesense:{__version__}|method:mcesta|encoder:{self._encoder.signature}|form:{form}"
            f"|man:{self._man}{options}|rules:{self.scoring.digest}|calibration:{curve}"
            f"|threshold:{self._threshold:g}"
        )

    def encode(self, texts: Sequence[str]) -> Array:
        return self._encoder.encode([*map(normalise, texts)])

    def signals(self, pairs: Sequence[Pair]) -> Signals:
        vectors = self.encode([text for pair in pairs for text in pair])
        return measure(pairs, vectors, self._man, self._polarity, self._min_words)

    def compare(self, pairs: Sequence[Pair], *, explain: bool = False) -> list[Comparison]:
        signals = self.signals(pairs)
        scores, fired, weights = self.scoring(signals)
        probabilities = self._settings.probability(scores).tolist()
        results = [
            Comparison(
                similarity=float(scores[at]),
                **by_threshold(
                    probability,
                    self._threshold,
                    readable=all(is_in(text, self.languages) for text in pair),
                ),
                reason=_reason(
                    probability >= self._threshold,
                    scores[at],
                    fired[at][0],
                    {name: values[at] for name, values in weights.items()},
                ),
                signals={name: float(values[at]) for name, values in (signals | weights).items()},
                rules=fired[at],
                signature=self.signature,
            )
            for at, (pair, probability) in enumerate(zip(pairs, probabilities, strict=True))
        ]
        return [*map(self._doubted_if_short, results, pairs)]

    def _doubted_if_short(self, result: Comparison, pair: Pair) -> Comparison:
        if not is_short(pair, self._min_words) or words_of(pair[0]) == words_of(pair[1]):
            return result
        doubt = f"A text has under {self._min_words} words, too few to be sure."
        return replace(result, unsure=True, reason=f"{result.reason} {doubt}")


def check_options(form: str, rules: object, polarity: object, min_words: object) -> None:
    if form == "weighted" and (rules is not None or polarity):
        raise SamesenseError(
            f"The weighted form reads no {'polarity' if polarity else 'rule file'}. Leave out one "
            "of the two.",
            code="bad-option",
        )
    if not isinstance(polarity, bool):
        raise SamesenseError(f"polarity is {polarity!r}. Give True or False.", "bad-option")
    if type(min_words) is not int or min_words < 0:
        raise SamesenseError(
            f"A text cannot need {min_words!r} words. Give a whole number, such as 4.", "bad-option"
        )


def _open_encoder(
    folder: Path, settings: ModelSettings, given: str | Path | None, runtime: Settings
) -> Encoder:
    """Given to the shipped model, an encoder runs as published. A user's folder has its own."""
    source = hub.find(settings.encoder if given is None else given)
    if source.revision != settings.revision:
        own = f"{Path(settings.encoder.partition('@')[0]).name}@{settings.revision[:8]}"
        _refuse_unless_shipped(folder, f"the encoder {own}", str(source))
    adapted = settings.adapted and (given is None or folder != SHIPPED)
    if adapted:
        folders.require(folder, [folders.ADAPTER])
    adapter = folder / folders.ADAPTER if adapted else None
    return Encoder(source.address, runtime, adapter=adapter, window=WINDOW)


def _refuse_unless_shipped(folder: Path, own: str, other: str) -> None:
    if folder != SHIPPED:
        raise SamesenseError(
            f"{folder} was made for {own}, not {other}. Use that, or run `samesense train "
            "--method mcesta` again.",
            code="wrong-model",
        )


def _reason(same: bool, score: float, strongest: FiredRule, weights: dict[str, float]) -> str:
    said = f"They score {score:.2f}, {'enough' if same else 'too little'} for a paraphrase"
    if weights:
        shares = (f"{_IN_WORDS[name]} {weights[f'{name}_weight']:.0%}" for name in _IN_WORDS)
        return f"{said}, weighing {', '.join(shares)}."
    words = strongest.rule.split()
    conditions = words[1 : [word.lower() for word in words].index("then")]
    found = " ".join(_IN_WORDS.get(word, word.lower().replace("_", " ")) for word in conditions)
    return f"{said}; the strongest rule found that {found}."
