"""A `Language` that is one file of word lists, in data/languages/."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from samesense.text.language import Negation
from samesense.text.lexicon import as_typed, words
from samesense.text.scripts import PUNCTUATION, UNSPACED_LETTER
from samesense.text.splitting import find_sentences
from samesense.text.tokens import Token, tokenize
from samesense.text.values.glossing import Glossary
from samesense.text.values.quantity import Quantity

_MARKS = frozenset(f'.,;:!?()[]"“”—–…{PUNCTUATION}')
_LONGEST_CLAUSE = 80  # tokens, which keeps the cost linear


class ListedLanguage:
    def __init__(self, code: str) -> None:
        self.CODE, self._file = code, f"languages/{code}"
        self.NEGATION_SUPPORT = self._words("particles")

    def _words(self, *names: str) -> frozenset[str]:
        return words(self._file, *names)

    def tokenize(self, text: str) -> tuple[Token, ...]:
        """A shortened word, such as the l' of "l'eau", is a token of its own."""
        elisions, tokens = self._words("elisions"), list[Token]()
        for token in tokenize(text):
            cut = token.norm.find("'") + 1
            if token.norm[:cut] in elisions and len(token.norm) == len(token.text):
                middle = token.start + cut
                tokens.append(Token(token.text[:cut], token.start, middle, token.norm[:cut]))
                token = Token(token.text[cut:], middle, token.end, token.norm[cut:])
            tokens.append(token)
        return tuple(tokens)

    def is_function_word(self, norm: str) -> bool:
        return norm in self._words("function")

    def sentences(self, text: str) -> list[tuple[int, int]]:
        return find_sentences(text, self._file, self.is_function_word)

    def values(self, text: str, tokens: Sequence[Token]) -> tuple[Quantity, ...]:
        return self._glossary.quantities(text)

    @cached_property
    def _glossary(self) -> Glossary:
        return Glossary(self._file)

    def negations(self, tokens: Sequence[Token]) -> tuple[Negation, ...]:
        """A cue's scope is its clause. In a clause, "no … nada" is one negation."""
        norms, found = [token.norm for token in tokens], []
        idle = self._inside("false friends", norms) - self._inside("true negations", norms)
        for clause in self._clauses(norms):
            scope = tokens[clause[0]].start, tokens[clause[-1]].end
            is_negated = has_particle = False
            for at in clause:
                norm, token = norms[at], tokens[at]
                has_particle = has_particle or norm in self.NEGATION_SUPPORT
                following = norms[min(at + 1, clause[-1])]
                is_subject = at == clause.start and following in self.NEGATION_SUPPORT
                agrees = norm in self._words("concord") or (
                    (has_particle or is_subject) and norm in self._words("after a particle")
                )
                # The second of "no no funciona" and of "não recebi não" only insists.
                insists = is_negated and (at == clause[-1] or norms[at - 1] == norm)
                if at in idle or (insists and norm in self._words("answers")):
                    continue
                if norm in self._words("cues") or (agrees and not is_negated):
                    if not self._is_idle(norms, at):
                        is_negated = True
                        focus = self._focus(tokens, clause, at)
                        found.append(Negation(token.start, token.end, False, scope, focus))
                elif norm.startswith(self._negative_starts):
                    prefix = next(n for x, n in self._negative_words.items() if norm.startswith(x))
                    focus = min(token.start + prefix, token.end - 1), token.end
                    found.append(Negation(token.start, token.end, True, scope, focus))
        return tuple(found)

    def _clauses(self, norms: Sequence[str]) -> Iterator[range]:
        start = 0
        for at, norm in enumerate([*norms, "."]):
            is_mark = norm in _MARKS
            if is_mark or norm in self._words("clause openers") or at - start >= _LONGEST_CLAUSE:
                if start < at:
                    yield range(start, at)
                start = at + is_mark

    def _is_idle(self, norms: Sequence[str], at: int) -> bool:
        """Nothing is denied by the first word of "No, gracias", by a tag, or by 是不是."""
        before, after = norms[max(0, at - 2) : at], norms[at + 1 : at + 3]
        is_repeated = before and after and (before[-1] == after[0] or before == after)
        if is_repeated and UNSPACED_LETTER.match(before[-1]):
            return True
        if after[:1] == ["."] and after[-1].isdigit() and norms[at] == "no":
            return True  # "No. 5"
        stands_alone = all(not side or side[0] in _MARKS for side in (before[::-1], after))
        return stands_alone and norms[at] in self._words("answers") and len(norms) > 3

    def _focus(self, tokens: Sequence[Token], clause: range, at: int) -> tuple[int, int] | None:
        """Return the first word of substance after the cue or, failing that, the last before it."""
        for place in (*range(at + 1, clause.stop), *range(at - 1, clause.start - 1, -1)):
            norm = tokens[place].norm
            if norm[0].isalnum() and not self.is_function_word(norm):
                return tokens[place].start, tokens[place].end
        return None

    def _inside(self, section: str, norms: list[str]) -> set[int]:
        """Return the places of the tokens that are part of a phrase in this section."""
        phrases = self._phrases[section]
        return {
            place
            for at, norm in enumerate(norms)
            for phrase in phrases.get(norm, ())
            if norms[at : at + len(phrase)] == phrase
            for place in range(at, at + len(phrase))
        }

    @cached_property
    def _phrases(self) -> dict[str, dict[str, list[list[str]]]]:
        """Return each section's phrases as norms, by their first."""
        index: dict[str, dict[str, list[list[str]]]] = {"false friends": {}, "true negations": {}}
        for section, phrases in index.items():
            for phrase in as_typed(dict.fromkeys(self._words(section))):
                norms = [token.norm for token in self.tokenize(phrase)]
                phrases.setdefault(norms[0], []).append(norms)
        return index

    @cached_property
    def _negative_words(self) -> dict[str, int]:
        """Return the length of each one's prefix."""
        listed = self._words("negative words")
        return as_typed({each.replace("|", "").casefold(): each.index("|") for each in listed})

    @cached_property
    def _negative_starts(self) -> tuple[str, ...]:
        return tuple(self._negative_words)
