"""All that is read from one text."""

from dataclasses import dataclass

from samesense.text.negation import Negation, find_negations
from samesense.text.quantity import Quantity
from samesense.text.scanning import find_quantities
from samesense.text.tokens import Token, tokenize


@dataclass(frozen=True, slots=True)
class Reading:
    """A text and what it holds, each in order of appearance. Offsets index `text`."""

    text: str
    tokens: tuple[Token, ...]
    negations: tuple[Negation, ...]
    quantities: tuple[Quantity, ...]


def read(text: str) -> Reading:
    """Find the tokens, negations and quantities of any string."""
    tokens = tokenize(text)
    return Reading(text, tokens, find_negations(tokens), find_quantities(text, tokens))
