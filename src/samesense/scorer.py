"""`Scorer`: any method behind the public verbs, with its input checked. `load` makes one."""

import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from samesense.batches import batched
from samesense.checking.result import Check
from samesense.errors import SamesenseError
from samesense.grading.key import Key
from samesense.grading.result import Grade
from samesense.index.frames import Groups, Source
from samesense.limits import check_pairs, check_text, check_texts, is_missing, items_of, pairs_of
from samesense.methods import DEFAULT, METHODS, find_method
from samesense.methods.base import BaseMethod, UsersMethod
from samesense.results import Comparison, Match, Method, Pair, quoting
from samesense.text.detection import ENGLISH

if TYPE_CHECKING:
    from samesense.checking.claims import Request
    from samesense.grading.marker import Marker
    from samesense.index.ignoring import Ignorable
    from samesense.index.job import Job
    from samesense.index.matcher import Matcher
    from samesense.index.neighbours import Vectors

_PAIRS_AT_ONCE = 2048  # enough to batch well, and few enough to bound the working memory
_CHECKS_AT_ONCE = 512
_CHARACTERS_AT_ONCE = 600_000
_MAY_BE_PATHS = ("rules", "encoder", "word_vectors", "corpus")


class Scorer:
    """Compares texts by one method. Get one from `samesense.load`; threads may share it."""

    def __init__(self, method: Method) -> None:
        self._given = method if isinstance(method, BaseMethod) else UsersMethod(method)

    def _method(self, *, one_way: bool = False) -> BaseMethod:
        return self._given

    def __repr__(self) -> str:
        return f"<Scorer {self.signature}>"

    @property
    def signature(self) -> str:
        """One line naming everything that can move the numbers."""
        return self._method().signature

    def compare(self, a: str, b: str, *, explain: bool = True) -> Comparison:
        """Say whether two texts say the same. `explain` puts the most decisive words first."""
        pair = check_text(a, "The first text"), check_text(b, "The second text")
        return quoting(self._run([pair], explain)[0], a, b)

    def compare_many(
        self, pairs: Iterable[Sequence[str]], *, explain: bool = False
    ) -> list[Comparison]:
        """Return a result for each pair, in order. Much faster than one pair at a time."""
        given = list(pairs_of(pairs))
        results = self._run(check_pairs(given), explain)
        return [quoting(result, *pair) for result, pair in zip(results, given, strict=True)]

    def rank(
        self, query: str, texts: Iterable[str], top: int | None = None, *, explain: bool = False
    ) -> list[Match]:
        """Return the texts' indices and comparisons with `query`, highest similarity first.

        Where the texts are many times `top`, only those with the nearest embeddings are compared.
        """
        if top is not None and (not hasattr(top, "__index__") or top < 0):
            raise SamesenseError(
                f"top is {top!r}. Give a whole number, 0 or more, or None for all.", "bad-option"
            )
        own_query, own_texts = query, list(items_of(texts, "texts"))
        query, checked = check_text(query, "The query"), check_texts(own_texts)
        chosen: Sequence[int] = range(len(checked))
        if top is not None and checked:
            from samesense.index.ranking import shortlist

            chosen = shortlist(query, checked, top, matcher_of(self))
        scorer = with_corpus(self, [query, *checked])
        results = scorer._run([(query, checked[index]) for index in chosen], explain)
        matches = (
            Match(index, quoting(result, own_query, own_texts[index]))
            for index, result in zip(chosen, results, strict=True)
        )
        return sorted(matches, key=lambda match: -match.comparison.similarity)[:top]

    def dedupe(
        self,
        texts: Any,
        *,
        within: Any = None,
        columns: str | Sequence[str] | None = None,
        against: Any = None,
        prefer: str = "first",
        ignore: "Ignorable" = (),
        products: bool | None = None,
        conflicts: bool = False,
        settle: "bool | Scorer" = False,
    ) -> Groups:
        """Group the texts that say the same as an earlier one. A blank or missing one stands alone.

        `texts` and `against` are lists of texts, or tables: pandas or Polars frames, or lists of
        dicts, whose `columns` are compared. Only rows with equal keys are compared: `within` has
        one for each text, or names a table's columns. The other options are the command's flags.
        """
        source, other = Source(texts), None if against is None else Source(against, "other text")
        if other is not None and prefer != "first":
            raise SamesenseError("The rows of against always stay. Leave out prefer.", "bad-option")
        if other is not None and within is not None and not source.names_columns(within):
            raise SamesenseError(
                "With against, within must name columns that both tables have. Give two frames, "
                "or two lists of dicts.",
                code="bad-option",
            )
        new = source.records(columns, within)
        old = None if other is None else other.records(columns if other.is_table else None, within)
        order = source.order(prefer, new)
        if not new.rows:
            from samesense.index.dedupe import Duplicates
            from samesense.index.job import Outcome

            return source.groups(Outcome(new, 0, Duplicates([], []), [], False))
        scorer = with_corpus(self, (old + new if old else new).texts())
        job = job_of(scorer, ignore, products, conflicts, settle and settler_of(self, settle))
        return source.groups(job.run(new, order, old))

    def embed(self, texts: Iterable[str]) -> "Vectors":
        """Return a unit vector for each text, as a row. `dedupe` and `Index` search by them."""
        from samesense.index.engine import LocalEngine, embed

        checked = check_texts(texts)
        return embed(checked or ["text"], LocalEngine(matcher_of(self)))[: len(checked)]

    def grade(
        self,
        answers: Iterable[str | None],
        reference: str | Sequence[str] | Key,
        question: str | None = None,
        points: float = 1,
        *,
        step: float | None = None,
    ) -> list[Grade]:
        """Suggest a mark for each answer to one question, rounded to `step` if there is one.

        `reference` is a full answer, several, or a `Key`, whose own question and points come first.
        """
        key = reference if isinstance(reference, Key) else Key(reference)
        key = replace(
            key,
            question=key.question or question,
            points=points if key.points is None else key.points,
        )
        texts = ["" if is_missing(each) else each for each in items_of(answers, "answers")]
        for index, text in enumerate(texts):
            if not isinstance(text, str):
                check_text(text, f"The answer at index {index}")
        return self.marker().grade(texts, key, step=step)

    def check(
        self,
        text: str | Sequence[str] | None,
        claims: str | Sequence[str],
        question: str | None = None,
    ) -> Check:
        """Say whether `text` states the claims: a text, which is split into statements, or a list.

        It may say more than they do. A claim of a few words is read as the answer to `question`.
        A list of passages is one `text`, joined by blank lines.
        """
        from samesense.checking.claims import request_of

        return self._check([request_of(text, claims, question)])[0]

    def check_many(self, pairs: Iterable[Sequence[Any]]) -> list[Check]:
        """Return a result for each (text, claims) or (text, claims, question), in order."""
        from samesense.checking.claims import requests_of

        return self._check(requests_of(pairs))

    def _check(self, requests: "list[Request]") -> list[Check]:
        from samesense.checking.checker import Checker

        chunks = batched(requests, _CHECKS_AT_ONCE, lambda x: len(x.text), _CHARACTERS_AT_ONCE)
        return [each for some in chunks for each in Checker(self._method(one_way=True)).check(some)]

    def marker(self) -> "Marker":
        """Return what `grade` uses, which also groups answers and learns from a teacher's marks."""
        from samesense.grading.marker import Marker

        return Marker(self._method(one_way=True))

    def _run(self, pairs: list[Pair], explain: bool) -> list[Comparison]:
        if not pairs:
            return []
        method = self._method().with_corpus(text for pair in pairs for text in pair)
        chunks = batched(pairs, _PAIRS_AT_ONCE, lambda x: sum(map(len, x)), _CHARACTERS_AT_ONCE)
        return [each for chunk in chunks for each in method.compare(chunk, explain=explain)]


class NamedScorer(Scorer):
    """Opens a model when a job first needs it, once however many threads ask."""

    def __init__(self, method: str | os.PathLike[str] = DEFAULT, **options: Any) -> None:
        name, self._entry = find_method(method)
        if options and (unknown := sorted(options.keys() - set(self._entry.options()))):
            raise SamesenseError(
                f"The method {name} has no option {unknown[0]!r}. It takes: "
                f"{', '.join(self._entry.options())}.",
                code="bad-option",
            )
        self._name = name if name == method else Path(method).expanduser().resolve()
        self._options = {
            key: list(value) if isinstance(value, Iterator) else value
            for key, value in options.items()
        }
        self._paths = {
            key: Path(value).resolve()
            for key in _MAY_BE_PATHS
            if isinstance(value := options.get(key), str | Path) and os.access(value, os.F_OK)
        }
        self._opened: dict[bool, BaseMethod] = {}
        self._lock = threading.RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process loads the models itself, perhaps from another working folder."""
        signature = self._opened[False].signature if False in self._opened else ""
        import pickle

        return _unpickled, (pickle.dumps((self._name, self._options | self._paths)), signature)

    def _method(self, *, one_way: bool = False) -> BaseMethod:
        one_way = one_way and self._entry.one_way is not None
        if one_way not in self._opened:
            with self._lock:
                if one_way not in self._opened:
                    self._opened[one_way] = self._open(one_way)
        return self._opened[one_way]

    def _open(self, one_way: bool) -> BaseMethod:
        if not one_way:
            return self._entry.open(self._options)
        try:
            return METHODS[str(self._entry.one_way)].open(self._options | self._paths)
        except SamesenseError as error:
            if error.code != "cannot-fetch":
                raise
            try:
                smaller = self._method()
            except SamesenseError:
                raise error from None
            import logging

            logging.getLogger(__name__).warning(
                "%s Going on with the small model, which is less accurate.", error
            )
            return smaller


DEFAULT_SCORER = NamedScorer()


@lru_cache(2)
def _unpickled(recipe: bytes, signature: str) -> Scorer:
    """A worker outlives its task, so it loads the models once."""
    import pickle

    method, options = pickle.loads(recipe)
    scorer = NamedScorer(method, **options)
    if signature and scorer.signature != signature:
        raise SamesenseError(
            f"This process loaded {scorer.signature}, but was sent {signature}. Give every "
            "machine the same version of samesense and the same model and rule files.",
            code="other-model",
        )
    return scorer


def load(method: str | os.PathLike[str] | Method = "sense", **options: Any) -> Scorer:
    """Return a scorer for a method's name, a folder that `train` wrote, or your own `Method`."""
    if isinstance(method, str | os.PathLike):
        scorer = NamedScorer(method, **options)
        method_of(scorer)  # a bad option or a failed download is raised here
        return scorer
    if isinstance(method, type) or not isinstance(method, Method) or options:
        raise SamesenseError(
            "Give load a method's name, a model folder, or (with no options) an object that "
            "has `signature` and `compare(pairs, *, explain)`.",
            code="bad-method",
        )
    return Scorer(method)


def method_of(scorer: Scorer, *, one_way: bool = False) -> BaseMethod:
    """Return the method that compares, or the one that marks and checks."""
    return scorer._method(one_way=one_way)


def with_corpus(scorer: Scorer, texts: Iterable[str | None]) -> Scorer:
    """Return the scorer for a job on these texts, which may then be done in any batches."""
    method = method_of(scorer)
    return Scorer(method.with_corpus(filter(None, texts))) if method.needs_corpus else scorer


def matcher_of(scorer: Scorer) -> "Matcher":
    """Return what `dedupe` and `rank` search with."""
    from samesense.index.matcher import Matcher

    return Matcher(method_of(scorer))


def settler_of(scorer: Scorer, settle: "bool | Scorer") -> Scorer:
    """Return the scorer that was given, or else the large model, run as `scorer` is."""
    if isinstance(settle, Scorer):
        return settle
    if list(method_of(scorer).languages) != [ENGLISH]:
        raise SamesenseError(
            "Doubts are settled by the large model, which reads only English, and this method "
            "reads other languages. Leave out --settle (in Python, settle).",
            code="bad-option",
        )
    larger = method_of(scorer, one_way=True)
    return Scorer(
        method_of(DEFAULT_SCORER, one_way=True) if larger is method_of(scorer) else larger
    )


def job_of(
    scorer: Scorer,
    ignore: "Ignorable" = (),
    products: bool | None = None,
    conflicts: bool = False,
    settle: "bool | Scorer" = False,
) -> "Job":
    """Return a run of `dedupe` in this process."""
    from samesense.index.engine import LocalEngine
    from samesense.index.ignoring import Ignoring
    from samesense.index.job import Job

    ignoring, matcher = Ignoring(ignore or ()), matcher_of(scorer)
    settler = LocalEngine(matcher_of(settler_of(scorer, settle))) if settle else None
    return Job(matcher.method, LocalEngine(matcher), ignoring, products, settler, conflicts)
