"""Fitting the shipped rules' weights, and the settings, to pairs that no adapter has seen."""

import random
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from samesense.checking.checker import Checker
from samesense.checking.claims import requests_of
from samesense.evaluation.metrics import spearman
from samesense.fitting.calibration import fit_logistic
from samesense.fuzzy import parse_rules
from samesense.methods.base import Calibration
from samesense.probability import Floats, logit
from samesense.results import Pair
from samesense.sense import Sense
from samesense.sense.decision import Decider
from samesense.sense.folder import ModelSettings
from samesense.training import public
from samesense.training.examples import Example
from samesense.training.generators.families import Family, from_families, read_families
from samesense.training.generators.sources import records
from samesense.training.splits import Row, divide_dev, read_split

TEMPLATE = Path(__file__).parent / "sense.rules.in"
QQP_PAIRS = 2500
SLOPE_WIDTH = 0.1  # of the cosine's terms
UNSURE_SHARE = 0.235  # of qqp and paws; signals at odds add a few more, up to a quarter
CHOICES = {  # the first of each is where the search starts
    "low_until": (0.5, 0.3, 0.4, 0.6, 0.65, 0.7),
    "close_weight": (0.6, 0.3, 0.4, 0.5, 0.7, 0.8, 0.9),
    "flipped_weight": (0.9, 0.5, 0.6, 0.7, 0.8),
    "clashing_weight": (0.1, 0.2, 0.3, 0.4),  # any higher, and a clash could come out as same
}


class Measured(NamedTuple):
    signals: dict[str, Floats]
    gold: Floats  # 1 for same and 0 for not, or a rating from 0 to 1


def with_gold(rows: list[Row], column: str = "label", top: int = 1) -> list[tuple[Pair, float]]:
    return [((row["text_a"], row["text_b"]), float(row[column]) / top) for row in rows]


def with_sameness(examples: list[Example]) -> list[tuple[Pair, float]]:
    return [((x.a, x.b), x.same or 0.0) for x in examples]


def family_pairs(families: list[Family]) -> list[tuple[Pair, float]]:
    return with_sameness(from_families(families, random.Random(0)))


def dev_pairs(data: Path, work: Path) -> dict[str, list[tuple[Pair, float]]]:
    requests = public.requests(data, "banking77", work, random.Random(0), held_out=True)
    return {
        "qqp": with_gold(read_split(data, "pairs/qqp/dev")[:QQP_PAIRS]),
        "paws": with_gold(divide_dev(data, "paws")[1]),
        "medical_questions": with_gold(read_split(data, "pairs/medical_questions/dev")),
        "banking77": [(pair, float(alike)) for pair, alike in requests[::3]],
        "families": family_pairs(read_families(held_out=True)),
        "stsb": with_gold(read_split(data, "pairs/stsb/dev"), "score", 5),
    }


def measured(model: Sense, sets: Mapping[str, list[tuple[Pair, float]]]) -> dict[str, Measured]:
    found = {}
    for name, rows in sets.items():
        signals = [each.signals for each in model.deciding_pieces([pair for pair, _ in rows])]
        columns = {signal: np.array([each[signal] for each in signals]) for signal in signals[0]}
        found[name] = Measured(columns, np.array([gold for _, gold in rows]))
    return found


def pooled(*sets: Measured) -> Measured:
    signals = {
        name: np.concatenate([each.signals[name] for each in sets]) for name in sets[0].signals
    }
    return Measured(signals, np.concatenate([each.gold for each in sets]))


def fit(dev: Mapping[str, Measured], start: ModelSettings) -> tuple[str, ModelSettings]:
    """Return the text of the rule file, and its settings."""
    labelled = pooled(*(rows for name, rows in dev.items() if name != "stsb"))
    chosen = {name: values[0] for name, values in CHOICES.items()}
    for name in [*CHOICES] * 2:
        chosen = min(
            (chosen | {name: value} for value in CHOICES[name]),
            key=lambda trial: _loss(_odds(trial, labelled, start), labelled.gold),
        )
    slope, intercept = fit_logistic(_odds(chosen, labelled, start), labelled.gold > 0.5)
    margins = abs(slope * _odds(chosen, pooled(dev["qqp"], dev["paws"]), start) + intercept)
    return _rule_text(chosen), replace(
        start,
        slope=round(slope, 4),
        intercept=round(intercept, 4),
        unsure_within=round(np.quantile(margins, UNSURE_SHARE), 2),
        cosine_share=_cosine_share(dev["stsb"]),
    )


def _rule_text(chosen: Mapping[str, float]) -> str:
    edges = {"low_gone": chosen["low_until"] + SLOPE_WIDTH}
    return TEMPLATE.read_text("utf-8").format_map(
        {name: f"{value:g}" for name, value in {**chosen, **edges}.items()}
    )


def _odds(chosen: Mapping[str, float], rows: Measured, settings: ModelSettings) -> Floats:
    rules = parse_rules(_rule_text(chosen), source=TEMPLATE.name, check=False)
    return np.array([each.odds for each in Decider(rules, settings).decide(rows.signals)])


def _loss(odds: Floats, gold: Floats) -> float:
    slope, intercept = fit_logistic(odds, gold > 0.5)
    calibrated = slope * odds + intercept
    return float((np.logaddexp(0, calibrated) - gold * calibrated).mean())


def _cosine_share(rated: Measured) -> float:
    def agreement(share: float) -> float:
        blend = (1 - share) * rated.signals["closeness"] + share * rated.signals["cosine"]
        return spearman(rated.gold, blend) or 0.0

    return max((step / 20 for step in range(11)), key=agreement)


def dev_checks(data: Path) -> dict[str, list[tuple[tuple[str, str, str], bool]]]:
    """Each check is a text, its claims and a question."""
    answers = read_split(data, "answers/evouna/dev_uq")[::3]
    summaries = read_split(data, "pairs/summedits/dev")[::4]
    replies, sources = (records(name, 7, held_out=True) for name in ("replies.txt", "sources.txt"))
    return {
        "evouna": [
            ((x["answer"], x["reference"], x["question"]), x["score"] == "1") for x in answers
        ],
        "summedits": [((x["text_a"], x["text_b"], ""), x["label"] == "1") for x in summaries],
        "replies": [
            ((text, expected, question), at < 2)
            for question, expected, *texts in replies
            for at, text in enumerate(texts)
        ],
        "sources": [
            ((passage, claim, ""), at < 2)
            for passage, *claims in sources
            for at, claim in enumerate(claims)
        ],
    }


def fit_checking(model: Sense, data: Path) -> Calibration:
    """The model must have no calibration of claims yet."""
    checks, labels = zip(*(row for rows in dev_checks(data).values() for row in rows), strict=True)
    results = Checker(model).check(requests_of(checks))
    logits = logit([each.probability for each in results])
    slope, intercept = fit_logistic(logits, np.array(labels)).round(4).tolist()
    return Calibration(slope, intercept)
