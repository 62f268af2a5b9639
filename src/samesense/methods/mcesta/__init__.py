"""MCESTA: fuzzy rules over three similarities."""

from samesense.methods.mcesta.method import Mcesta

__all__ = ["Mcesta"]
