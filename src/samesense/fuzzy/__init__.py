"""Mamdani fuzzy inference from a rule file that a person can read."""

from samesense.fuzzy.parser import load_rules, parse_rules
from samesense.fuzzy.rules import Condition, Inference, Rule, RuleSet
from samesense.fuzzy.terms import Term, Variable

__all__ = [
    "Condition",
    "Inference",
    "Rule",
    "RuleSet",
    "Term",
    "Variable",
    "load_rules",
    "parse_rules",
]
