"""Measuring a scorer against pairs whose right answer is known."""

from samesense.evaluation.measure import PairScorer, evaluate
from samesense.evaluation.report import render_report
from samesense.evaluation.result import Evaluation, Mistake
from samesense.evaluation.significance import McNemar, mcnemar

__all__ = ["Evaluation", "McNemar", "Mistake", "PairScorer", "evaluate", "mcnemar", "render_report"]
