"""`samesense train`: the default model, fitted to a user's own labelled pairs."""

import os
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from samesense.errors import SamesenseError
from samesense.evaluation import metrics
from samesense.evaluation.gold import Positive, is_graded, read_grades, read_labels
from samesense.files import atomic_folder
from samesense.methods.sense import Sense, folder
from samesense.methods.sense.decision import Floats, logistic
from samesense.methods.sense.folder import ModelSettings
from samesense.results import Pair
from samesense.training.calibration import Flags, choose_threshold, fit_logistic

FEWEST_PAIRS, FEWEST_OF_A_CLASS, FEWEST_FOR_ADAPTER = 20, 5, 100
SAME_FROM = 0.8  # of a graded scale: 4 out of 5
HELD_OUT, CALIBRATING = 0.25, 0.2
LEAST_SLOPE = 0.02
Advance = Callable[[int], object]


@dataclass(frozen=True, slots=True)
class Training:
    """Where the model is, and its figures on pairs that were not fitted on."""

    folder: Path
    threshold: float
    fitted_pairs: int
    held_out_pairs: int
    before: dict[str, float | None]
    after: dict[str, float | None]
    notes: tuple[str, ...]
    signature: str


def train_on(
    pairs: Sequence[Pair],
    gold: Sequence[object],
    out: str | os.PathLike[str],
    *,
    positive: Positive = None,
    scale: Sequence[float] | None = None,
    min_precision: float | None = None,
    adapter: bool = False,
    rules: str | os.PathLike[str] | None = None,
    seed: int = 0,
    advance: Advance = lambda pairs: None,
    **runtime: Any,
) -> Training:
    labels, notes = _labels(gold, positive, scale)
    _check(pairs, labels, min_precision, adapter)
    place = _places(pairs, labels, seed)
    held = place < HELD_OUT
    # A tuned model is too sure of the rows that it saw, so others calibrate it.
    calibrating = ~held & (place < HELD_OUT + CALIBRATING) if adapter else ~held
    with atomic_folder(out, replaces=(folder.SETTINGS, folder.ADAPTER, folder.RULES)) as scratch:
        rule_file = Path(rules or folder.SHIPPED / folder.RULES)
        model = Sense(rules=rule_file, **runtime)
        _spare_edited_rules(Path(out).expanduser() / folder.RULES, rule_file)
        shutil.copyfile(rule_file, scratch / folder.RULES)
        for name in (folder.SETTINGS, folder.ADAPTER):
            shutil.copyfile(folder.SHIPPED / name, scratch / name)
        shipped = model.decider.settings
        odds = _odds(model, pairs, held if adapter else np.ones_like(held), advance)
        before = _figures(shipped, odds[held], labels[held])
        if adapter:
            from samesense.training.tuning import tune

            tuning = np.flatnonzero(~held & ~calibrating).tolist()
            tune(
                model,
                [pairs[at] for at in tuning],
                labels[tuning],
                scratch / folder.ADAPTER,
                advance,
            )
            odds = _odds(Sense(model=scratch, **runtime), pairs, held | calibrating, advance)
        settings = _refit(shipped, odds[calibrating], labels[calibrating], min_precision)
        (scratch / folder.SETTINGS).write_text(settings.to_json(), "utf-8")
        fitted = Sense(model=scratch, **runtime)
    after = _figures(settings, odds[held], labels[held])
    if min_precision and (after["precision"] or 0) < min_precision:
        notes.append(
            f"On the held-out pairs, precision is below {min_precision:g}. Ask for more, or label "
            "more pairs."
        )
    if not fitted.refuses_clashes:
        notes.append("As fitted, texts that differ in a number or a date can come out as same.")
    if held.sum() < 50:
        notes.append("So few pairs are held out that these figures are rough. Label 200 or more.")
    return Training(
        Path(out),
        settings.threshold,
        int((~held).sum()),
        int(held.sum()),
        before,
        after,
        tuple(notes),
        fitted.signature,
    )


def _spare_edited_rules(present: Path, new: Path) -> None:
    harmless = (new.read_bytes(), (folder.SHIPPED / folder.RULES).read_bytes())
    if present.is_file() and present.read_bytes() not in harmless:
        raise SamesenseError(
            f"{present} differs from the shipped rules, and would be lost. Fit with it by "
            f"--rules {present}, or name another folder.",
            code="cannot-write",
        )


def _labels(
    gold: Sequence[object], positive: Positive, scale: Sequence[float] | None
) -> tuple[Flags, list[str]]:
    if not is_graded(gold, positive, scale):
        return read_labels(gold, positive), []
    grades, (low, high) = read_grades(gold, scale)
    note = (
        f"The gold is graded from {low:g} to {high:g}: {low + SAME_FROM * (high - low):g} or more "
        "counts as same."
    )
    return grades >= SAME_FROM - 1e-9, [note]


def _check(
    pairs: Sequence[Pair], labels: Flags, min_precision: float | None, adapter: bool
) -> None:
    if len(pairs) != len(labels):
        raise SamesenseError(
            f"There are {len(pairs):,} pairs but {len(labels):,} labels. Give one for each.",
            "bad-gold",
        )
    if min_precision is not None and not 0 < min_precision < 1:
        raise SamesenseError(
            f"A precision of {min_precision:g} cannot be promised. Give a share between 0 and 1, "
            "such as 0.95.",
            code="bad-option",
        )
    distinct = {frozenset(pair): label for pair, label in zip(pairs, labels, strict=True)}
    same, fewest = sum(distinct.values()), FEWEST_FOR_ADAPTER if adapter else FEWEST_PAIRS
    if len(labels) and labels.all() == labels.any():
        raise SamesenseError(
            f"The labels have one class only: every pair is {'same' if same else 'not same'}. Add "
            "pairs of the other kind, or name the label that means same with --positive.",
            code="one-class",
        )
    if len(distinct) < fewest or min(same, len(distinct) - same) < FEWEST_OF_A_CLASS:
        raise SamesenseError(
            f"Too few rows: {len(distinct):,} distinct pairs, {same:,} of them same. Label at "
            "least "
            f"{fewest}, with at least {FEWEST_OF_A_CLASS} of each class.",
            code="too-few-rows",
        )
    if adapter:
        from samesense.training.tuning import require_torch

        require_torch()


def _places(pairs: Sequence[Pair], labels: Flags, seed: int) -> Floats:
    """Spread each class evenly from 0 to 1. Copies of a pair share a place, so none leaks."""
    rng = np.random.default_rng(abs(seed))
    distinct = {frozenset(pair): label for pair, label in zip(pairs, labels, strict=True)}
    place: dict[frozenset[str], float] = {}
    for wanted in (False, True):
        members = [pair for pair, label in distinct.items() if label == wanted]
        place |= dict(
            zip(members, (rng.permutation(len(members)) + 0.5) / len(members), strict=True)
        )
    return np.array([place[frozenset(pair)] for pair in pairs])


def _odds(model: Sense, pairs: Sequence[Pair], wanted: Flags, advance: Advance) -> Floats:
    odds, rows = np.zeros(len(pairs)), np.flatnonzero(wanted)
    for chunk in np.array_split(rows, -(-len(rows) // 1024)):
        odds[chunk] = [
            each.decision.odds for each in model.deciding_pieces([pairs[at] for at in chunk])
        ]
        advance(len(chunk))
    return odds


def _refit(
    shipped: ModelSettings, odds: Floats, labels: Flags, min_precision: float | None
) -> ModelSettings:
    slope, intercept = fit_logistic(
        odds, labels, np.array([shipped.slope, shipped.intercept])
    ).tolist()
    if slope < LEAST_SLOPE:
        raise SamesenseError(
            "The labels run against the texts' meaning, or have nothing to do with it. Check the "
            "column, and name the label that means same with --positive.",
            code="bad-gold",
        )
    threshold = choose_threshold(logistic(slope * odds + intercept), labels, min_precision)
    if threshold is None:
        raise SamesenseError(
            f"No threshold shows a precision of {min_precision:g} on these {len(labels):,} pairs. "
            "Ask for less, label more pairs, or tune the model with --adapter.",
            code="precision-unreachable",
        )
    unsure_within = shipped.unsure_within * min(1, slope / shipped.slope)
    return replace(
        shipped,
        slope=slope,
        intercept=intercept,
        threshold=round(threshold, 6),
        unsure_within=unsure_within,
    )


def _figures(settings: ModelSettings, odds: Floats, labels: Flags) -> dict[str, float | None]:
    probabilities = logistic(settings.slope * odds + settings.intercept)
    said = probabilities >= settings.threshold
    right = int((said & labels).sum())
    return {
        "accuracy": float((said == labels).mean()),
        "precision": right / int(said.sum()) if said.any() else None,
        "recall": right / int(labels.sum()) if labels.any() else None,
        "f1": 2 * right / max(1, int(said.sum() + labels.sum())),
        "auc": metrics.auc(labels, probabilities),
        "calibration_error": metrics.calibration_error(labels, probabilities),
    }
