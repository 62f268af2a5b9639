"""The exact centre of area of clipped output terms."""

from functools import lru_cache
from itertools import combinations

import numpy as np

from samesense.fuzzy.terms import Floats, Variable

# Two-point Gauss quadrature is exact on a straight piece and never lands on a vertical edge.
_GAUSS = 0.5 + np.array([[-0.5], [0.5]]) / np.sqrt(3.0)
_VALUES_AT_ONCE = 32_768  # keeps the work in the CPU's cache, whatever the batch


def centroid(output: Variable, levels: Floats) -> Floats:
    """Return a score for each row of `levels`, the height at which each term is clipped.

    A row that is all zeros has no area, and gets the middle of the output's range.
    """
    fixed, feet, runs = _outline(output)
    step = max(1, _VALUES_AT_ONCE // (2 * (len(fixed) + len(feet) * levels.shape[1])))
    scores = np.full(len(levels), sum(output.span) / 2)
    for start in range(0, len(levels), step):
        block = levels[start : start + step]
        # The outline bends only at corners, where slopes cross, and where a slope meets a clip.
        clips = (feet + runs * block[:, :, None]).reshape(len(block), -1)
        knots = np.sort(np.hstack([np.tile(fixed, (len(block), 1)), clips]), axis=1)
        widths = np.diff(knots, axis=1)[:, None, :]
        x = knots[:, None, :-1] + widths * _GAUSS
        height = np.zeros_like(x)
        for term, level in zip(output.shapes, block.T, strict=True):
            np.maximum(height, np.minimum(term.membership(x), level[:, None, None]), out=height)
        mass = height * widths
        area = mass.reshape(len(block), -1).sum(axis=1)
        moment = (mass * x).reshape(len(block), -1).sum(axis=1)
        np.divide(moment, area, out=scores[start : start + step], where=area > 0)
    return scores


@lru_cache(maxsize=32)
def _outline(output: Variable) -> tuple[Floats, Floats, Floats]:
    """Return the bends that no input moves, and each slope as x = foot + run * height."""
    corners = [term.corners for term in output.shapes]
    slopes = [(a, b - a) for a, b, _, _ in corners if b > a]
    slopes += [(d, c - d) for _, _, c, d in corners if d > c]
    fixed = {x for four in corners for x in four}
    for (foot, run), (other_foot, other_run) in combinations(slopes, 2):
        if run != other_run and 0 < (height := (other_foot - foot) / (run - other_run)) < 1:
            fixed.add(foot + run * height)
    feet, runs = np.array(slopes).reshape(-1, 2).T
    return np.array(sorted(fixed)), feet, runs
