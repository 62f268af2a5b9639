"""Reading English text: tokens, negations, quantities and sentences, all by offset."""

from samesense.text.language import is_english
from samesense.text.lexicon import is_function_word, lexicon_digest
from samesense.text.matching import QuantityMatch, match_quantities
from samesense.text.negation import Negation
from samesense.text.quantity import Quantity
from samesense.text.reading import Reading, read
from samesense.text.splitting import sentences
from samesense.text.tokens import Token, tokenize

__all__ = [
    "Negation",
    "Quantity",
    "QuantityMatch",
    "Reading",
    "Token",
    "is_english",
    "is_function_word",
    "lexicon_digest",
    "match_quantities",
    "read",
    "sentences",
    "tokenize",
]
