"""Reading one text, in its own language."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache

from samesense.text import english
from samesense.text.detection import ENGLISH, guess_language
from samesense.text.language import Language, Negation
from samesense.text.lexicon import words
from samesense.text.scripts import script_of, word_count
from samesense.text.tokens import Token
from samesense.text.values.quantity import Quantity

ANY = "mul"  # ISO 639's code for several languages, by which a model says that it reads any


@dataclass(frozen=True, slots=True)
class Reading:
    """A text and what it holds, each in order of appearance. Offsets index `text`.

    `language` is the ISO 639 code that it was read by, or "und" for a language that has no file.
    """

    text: str
    tokens: tuple[Token, ...]
    negations: tuple[Negation, ...]
    quantities: tuple[Quantity, ...]
    language: str = ENGLISH

    def is_function_word(self, norm: str) -> bool:
        return language_named(self.language).is_function_word(norm)


@cache
def language_named(code: str) -> Language:
    if code == ENGLISH:
        return english
    from samesense.text.listed import ListedLanguage  # its patterns are slow to compile

    return ListedLanguage(code)


def language_of(text: str) -> Language:
    guess = guess_language(text)
    return language_named(ENGLISH if guess.may_be_english else guess.code)


def is_in(text: str, codes: Collection[str]) -> bool:
    return ANY in codes or guess_language(text).code in codes


def read(text: str) -> Reading:
    """Find the language, tokens, negations and quantities of any string."""
    return read_as(text, language_of(text))


def read_among(text: str, usual: str) -> Reading:
    """Read a text with no sign of its own language, such as "1.500 kg", in the usual one."""
    return read(text) if guess_language(text).weight else read_as(text, language_named(usual))


def read_as(text: str, language: Language) -> Reading:
    tokens = language.tokenize(text)
    negations, values = language.negations(tokens), language.values(text, tokens)
    return Reading(text, tokens, negations, values, language.CODE)


def read_together(a: Reading, b: Reading) -> tuple[Reading, Reading]:
    """A text such as "1.500 kg", or one with most of the other's words, takes its language."""
    if a.language == b.language:
        return a, b
    weights = [(guess_language(each.text).weight, each.language) for each in (a, b)]
    weak, strong = (a, b) if weights[0] < weights[1] else (b, a)
    if not min(weights)[0] or _share_words(a, b):
        again = read_as(weak.text, language_named(strong.language))
        if len(again.negations) >= len(weak.negations):
            return (again, b) if weak is a else (a, again)
    return a, b


def are_in_two_languages(a: Reading, b: Reading) -> bool:
    """Whether their words differ for that reason, so that no alignment of them means anything."""
    if a.language == b.language == ENGLISH or _share_words(a, b):
        return False
    if script_of(a.text) != script_of(b.text):  # but "H2O" is in no language
        return all(word_count(x.text) > 1 and script_of(x.text) for x in (a, b))
    return a.language != b.language and all(guess_language(x.text).weight for x in (a, b))


def _share_words(a: Reading, b: Reading) -> bool:
    """Names and numbers are the same in any language, so they do not count."""
    xs, ys = (
        {x.norm for x in each.tokens if x.text.isalpha() and not x.text[0].isupper()}
        for each in (a, b)
    )
    return 4 * len(xs & ys) > len(xs) + len(ys)


def pronouns_in(text: str, code: str) -> list[int]:
    """Return which of its tokens may refer to an earlier sentence, by a language's file."""
    listed = words(f"languages/{code}", "pronouns")
    return [at for at, x in enumerate(language_named(code).tokenize(text)) if x.norm in listed]


def sentences(text: str) -> list[tuple[int, int]]:
    """Return `(start, end)` of each sentence. Together they cover all but the white space."""
    return language_of(text).sentences(text)
