"""The report's plots, as SVG. None holds a user's text: the page names the methods."""

import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from samesense.evaluation.metrics import calibration_bins, threshold_counts
from samesense.evaluation.result import Evaluation

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's palette, which colour-blind readers can tell apart.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
_GUIDE = "#999999"


def colour(position: int) -> str:
    """Return the colour of the method at this position."""
    return _COLOURS[position % len(_COLOURS)]


def roc_plot(results: Sequence[Evaluation]) -> bytes:
    """Draw each method's ROC curve. The gold must have both classes."""
    axes = _unit_axes("False positive rate", "True positive rate")
    for position, result in enumerate(results):
        true, false = threshold_counts(result.expected == 1, result.scores)
        axes.plot(false / false[-1], true / true[-1], color=colour(position))
    return _svg(axes)


def precision_recall_plot(results: Sequence[Evaluation]) -> bytes:
    """Draw each method's precision against recall. The gold must have both classes."""
    axes = _unit_axes("Recall", "Precision", chance=float(results[0].expected.mean()))
    for position, result in enumerate(results):
        true, false = threshold_counts(result.expected == 1, result.scores)
        precision = true[1:] / (true + false)[1:]
        axes.step(true / true[-1], np.append(precision[0], precision), color=colour(position))
    return _svg(axes)


def calibration_plot(results: Sequence[Evaluation]) -> bytes:
    """Draw how often the gold says "same" against the probability that each method gave."""
    axes = _unit_axes("Probability", "Share that is the same")
    for position, result in enumerate(results):
        _, stated, observed = calibration_bins(result.expected, result.scores)
        axes.plot(stated, observed, marker="o", markersize=4, color=colour(position))
    return _svg(axes)


def scatter_plot(result: Evaluation, position: int) -> bytes:
    """Draw a dot for each pair: its score against its gold."""
    gold = result.expected
    if result.kind == "grades":
        axes = _unit_axes("Gold, from 0 to 1", "Similarity")
    else:
        axes = _axes("Gold", "Probability")
        axes.set(xlim=(-0.5, 1.5), ylim=(-0.02, 1.02))
        axes.set_xticks([0, 1], ["not same", "same"])
        gold = gold + np.random.default_rng(0).uniform(-0.35, 0.35, result.count)  # spread the dots
    alpha = min(0.8, max(0.05, 12 / result.count**0.5))
    # As pixels, so that the page's size does not grow with the number of pairs.
    axes.scatter(gold, result.scores, s=14, c=colour(position), alpha=alpha, lw=0, rasterized=True)
    return _svg(axes)


def _axes(x_label: str, y_label: str) -> "Axes":
    from matplotlib.figure import Figure  # not pyplot: no window, no global state

    axes = Figure(figsize=(3.7, 3.5), layout="constrained").subplots()
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _unit_axes(x_label: str, y_label: str, chance: float | None = None) -> "Axes":
    axes = _axes(x_label, y_label)
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    axes.plot([0, 1], [0, 1] if chance is None else [chance] * 2, "--", color=_GUIDE, linewidth=1)
    return axes


def _svg(axes: "Axes") -> bytes:
    from matplotlib import rc_context

    image = io.BytesIO()
    # No date and no random ids: the same results give the same bytes.
    with rc_context({"svg.hashsalt": "samesense"}):
        axes.figure.canvas.print_figure(image, format="svg", dpi=170, metadata={"Date": None})
    return image.getvalue()
