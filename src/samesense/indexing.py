"""`Index`: stored texts, found again by their meaning. With values, it is a semantic cache."""

import logging
import math
import os
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING, Any, Self

from samesense.errors import SamesenseError
from samesense.index.arguments import (
    check_id,
    check_ttl,
    check_value,
    check_whole,
    one_each,
    spread,
)
from samesense.index.entries import Entry, NewEntry, by_scope, scope_of
from samesense.index.frames import Groups, Source
from samesense.limits import check_pairs, check_text, check_texts, items_of
from samesense.methods.base import check_share
from samesense.results import Comparison, Hit
from samesense.scorer import DEFAULT_SCORER, Scorer, job_of, matcher_of, method_of, settler_of

if TYPE_CHECKING:
    from samesense.evaluation.gold import Positive
    from samesense.index.ignoring import Ignorable
    from samesense.index.job import Job, Outcome, Records
    from samesense.index.layout import Layout

MOST_FOUND = 1000
_TEXTS_AT_ONCE = 512
_THRESHOLD = "threshold "  # and a signature: the name under which `calibrate` stores one

log = logging.getLogger(__name__)


class Index:
    """Stored texts, found again by their meaning. Threads and processes may share one.

    `location` is a SQLite file, which is made if need be, or a postgresql:// address. With none,
    the index is in memory. `ttl` is the default life of an entry, in seconds. Past `max_size`
    entries, the least recently used go. A hit is a sure `same`, or with `min_precision` a `same` of
    that probability. `settle` lets the large model decide where the method is unsure. `reembed`
    makes the vectors again if another encoder made them.
    """

    def __init__(
        self,
        location: str | os.PathLike[str] | None = None,
        *,
        scorer: Scorer | None = None,
        ttl: float | timedelta | None = None,
        max_size: int | None = None,
        min_precision: float | None = None,
        settle: bool | Scorer = False,
        reembed: bool = False,
    ) -> None:
        from samesense.index.judge import Judge
        from samesense.index.store import store_at

        self._ttl = check_ttl(ttl)
        self._max_size = (
            None if max_size is None else check_whole("max_size", max_size, 1, math.inf)
        )
        self._floor = 0.0 if min_precision is None else check_share("min_precision", min_precision)
        self._store = store_at(location)
        # Reads have a connection of their own, since a write may wait long for another writer.
        self._reader = self._store if self._store.is_in_memory else store_at(location)
        self._scorer = scorer or DEFAULT_SCORER
        self._matcher = matcher_of(self._scorer)
        if self._matcher.method.needs_corpus:
            raise SamesenseError(
                "This method's results depend on all the texts of a job, and an index meets them "
                "one by one. Give the method a corpus, or use another.",
                code="bad-option",
            )
        self._settle = settle and settler_of(self._scorer, settle)
        self._signature = self._scorer.signature
        if self._settle:
            self._signature += f"|settled-by:{self._settle.signature}"
        self._has_warned = False
        job = job_of(self._scorer, settle=self._settle)
        self._judge = Judge(job.method, job.engine, settler=job.settler)
        # A user's own floor on the probability takes the place of the method's margin of doubt.
        last = job_of(Scorer(method_of(self._settle or self._scorer).without_margin())).engine
        self._with_floor = (
            replace(self._judge, settler=last) if job.settler else replace(self._judge, engine=last)
        )
        # The hits since the last write, so that a read writes nothing.
        self._used: dict[str, float] = {}
        self._dimensions = self._matcher.embed(["text"]).shape[1]
        try:
            self._store.open(self._matcher.encoder_name, self._dimensions, any_encoder=reembed)
            if reembed:
                with self._store.transaction(write=True, check=False):
                    self._store.embed_again(self._embed, self._dimensions)
            self._reader.open(self._matcher.encoder_name, self._dimensions)
        except BaseException:
            self.close()
            raise

    def __repr__(self) -> str:
        return f"<Index {self._store.name}>"

    def __len__(self) -> int:
        with self._reader.transaction():
            return self._reader.count()

    def __bool__(self) -> bool:
        return True  # even when it is empty, so that `index or Index()` keeps it

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def add(
        self,
        texts: Iterable[str],
        ids: Iterable[str | int] | None = None,
        values: Iterable[Any] | None = None,
        within: Any = None,
        ttl: Any = None,
    ) -> list[str | int]:
        """Store all the texts or none, and return their ids. An entry with a known id is replaced.

        A value is anything that JSON holds. `within` is a key, such as a tenant or a tuple of model
        and system prompt, and only a query with an equal key finds the entry. `within` and `ttl`
        are one for all the texts, or a list with one for each.
        """
        checked = check_texts(texts)
        count = len(checked)
        names: list[str | int] = [uuid.uuid4().hex for _ in checked if ids is None]
        if ids is not None:
            names = [*map(check_id, one_each("ids", ids, count))]
        held = [None] * count if values is None else one_each("values", values, count)
        scopes = [*map(scope_of, spread("within", within, count))]
        lives = [check_ttl(each) or self._ttl for each in spread("ttl", ttl, count)]
        new = [
            NewEntry(
                Entry(name, scope, text, check_value(value)), self._judge.labels((text,)), life
            )
            for name, scope, text, value, life in zip(
                names, scopes, checked, held, lives, strict=True
            )
        ]
        vectors = self._embed(checked)
        with self._writing():
            self._store.add(new, vectors)
        return names

    def match(self, text: str, within: Any = None) -> Hit | None:
        """Return the entry that surely says the same as `text`, or None."""
        return self.match_many([check_text(text, "The text")], [within])[0]

    def match_many(self, texts: Iterable[str], within: Any = None) -> list[Hit | None]:
        """Return what `match` does for each text, in order. Faster than one at a time."""
        checked = check_texts(texts)
        scopes = [*map(scope_of, spread("within", within, len(checked)))]
        hits: list[Hit | None] = []
        for start in range(0, len(checked), _TEXTS_AT_ONCE):
            some = slice(start, start + _TEXTS_AT_ONCE)
            hits += self._match(checked[some], scopes[some])
        if self._max_size:
            self._used.update({str(hit.id): time.time() for hit in hits if hit})
        return hits

    def search(self, text: str, top: int = 10, within: Any = None) -> list[Hit]:
        """Return the nearest entries, whatever their verdicts, highest similarity first."""
        text, top = check_text(text, "The text"), check_whole("top", top, 0, MOST_FOUND)
        [entries] = self._nearest([text], [scope_of(within)], max(top, 10), -2.0)
        results = self._judge.compare([((entry.text,), (text,)) for entry in entries])
        return sorted(map(_hit, entries, results), key=lambda x: -x.comparison.similarity)[:top]

    def remove(self, ids: Iterable[str | int]) -> int:
        """Remove the entries with these ids, and return how many there were."""
        names = [str(check_id(each)) for each in items_of(ids, "ids")]
        with self._store.transaction(write=True):
            return self._store.remove(names)

    def clear(self) -> None:
        """Remove every entry."""
        with self._store.transaction(write=True):
            self._store.clear()

    def calibrate(
        self,
        pairs: Iterable[Sequence[str]],
        gold: Iterable[object],
        min_precision: float = 0.95,
        *,
        positive: "Positive" = None,
    ) -> float:
        """Find the lowest probability at which hits among your labelled pairs are this precise.

        It is returned, and stored in the index for this method, whose hits need it from then on.
        """
        import numpy as np

        from samesense.evaluation.gold import read_labels
        from samesense.fitting.calibration import choose_threshold

        checked, min_precision = check_pairs(pairs), check_share("min_precision", min_precision)
        labels = np.asarray(read_labels(one_each("gold", gold, len(checked)), positive, "same"))
        results = list(self._with_floor.compare([((a,), (b,)) for a, b in checked]))
        sure = [at for at, result in enumerate(results) if _is_hit(result, 0.0)]
        scores = np.array([results[at].probability for at in sure])
        threshold = choose_threshold(scores, labels[sure], min_precision) if sure else None
        if threshold is None:
            raise SamesenseError(
                f"No threshold shows a precision of {min_precision:g} on these {len(checked):,} "
                "pairs. Label more of them, ask for less, or train the model on them.",
                code="no-threshold",
            )
        with self._store.transaction(write=True):
            self._store.set(**{_THRESHOLD + self._signature: threshold})
        return threshold

    def dedupe(
        self,
        texts: Any,
        *,
        ids: Any = None,
        within: Any = None,
        columns: str | Sequence[str] | None = None,
        prefer: str = "first",
        ignore: "Ignorable" = (),
        products: bool | None = None,
        conflicts: bool = False,
        force: bool = False,
    ) -> Groups:
        """Do what `samesense.dedupe` does, against the stored rows too, and store those it keeps.

        `ids` is a list or a column's name, by default the column `id` if there is one. `within`
        names a table's columns, or is what `add` takes. A row that was met before gets the same
        answer, and changes nothing. `columns`, `within`, `ids` and `ignore` must read the table as
        they did for the stored rows, unless `force` is given.
        """
        from samesense.index.layout import Layout
        from samesense.index.naming import content_of, id_column, name_rows, own_id

        source = Source(texts)
        keys: list[int] | None = [] if within is None else None
        if source.names_columns(within):
            keys = source.places(within, "within=")
        else:
            within = spread("within", within, len(source))
        records, names = source.records(columns, within), [*map(str, source.columns)]
        if ids is None and (at := id_column(names, None, "ids=")) is not None:
            ids = names[at]
        cells = source.column(ids, "ids=") if isinstance(ids, str) else ids
        cells = [None] * len(source) if cells is None else one_each("ids", cells, len(source))
        records.ids = [*map(own_id, cells)]
        if errors := name_rows(records, "row", content_of(records)):
            raise SamesenseError(f"At index {min(errors)}: {errors[min(errors)]}", code="bad-id")
        job = job_of(self._scorer, ignore, products, conflicts, self._settle)
        id_at = source.places(ids, "ids=") if isinstance(ids, str) else [] if ids is None else None
        layout = Layout(names, source.places(columns, "columns="), keys, id_at, force)
        order = source.order(prefer, records)
        return source.groups(run_on_index(self, job, records, order, layout))

    def close(self) -> None:
        """Let go of the file or the connection. What was added is stored already."""
        if self._used:
            with suppress(SamesenseError), self._writing():
                pass
        self._reader.close()
        self._store.close()

    def _calibrated(self) -> float:
        """Return the threshold that `calibrate` stored for this method, or 0."""
        threshold: float | None = self._reader.get(_THRESHOLD + self._signature)
        if threshold is None and not self._has_warned and self._reader.names(_THRESHOLD):
            self._has_warned = True
            log.warning(
                "The index %s was calibrated for another method, version or setting, so that "
                "threshold does not apply and hits may be less precise. Call calibrate again.",
                self._reader.name,
            )
        return threshold or 0.0

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._store.transaction(write=True):
            used, self._used = self._used, {}
            self._store.mark_used(dict(used))
            yield
            if self._max_size:
                self._store.shrink_to(self._max_size)

    def _embed(self, texts: list[str]) -> Any:
        from samesense.index.engine import embed

        return embed(texts, self._judge.engine)

    def _nearest(
        self, texts: list[str], scopes: list[str], count: int, floor: float
    ) -> list[list[Entry]]:
        vectors = self._embed(texts)
        found: dict[int, list[Entry]] = {}
        labels = [self._judge.labels((text,)) for text in texts]
        with self._reader.transaction():
            for scope, places in by_scope(scopes).items():
                own = [labels[at] for at in places]
                near = self._reader.nearest(scope, vectors[places], own, count, floor)
                found.update(zip(places, near, strict=True))
        return [found[at] for at in range(len(texts))]

    def _match(self, texts: list[str], scopes: list[str]) -> list[Hit | None]:
        """Try each text's candidates, the nearest first, with all the texts in one batch."""
        from samesense.index.dedupe import NEIGHBOURS

        with self._reader.transaction():
            floor = max(self._floor, self._calibrated())
            copies = [*map(self._reader.copy_of, scopes, texts)]
        hits = [x and _hit(x, self._judge.plain(True, "They are exact copies.")) for x in copies]
        if not (rest := [at for at, hit in enumerate(hits) if hit is None]):
            return hits
        near = self._nearest(
            [texts[at] for at in rest],
            [scopes[at] for at in rest],
            NEIGHBOURS,
            self._judge.method.candidate_floor(1),
        )
        left = {at: self._worth_judging(texts[at], x) for at, x in zip(rest, near, strict=True)}
        judge = self._with_floor if floor else self._judge
        while trials := [(at, x.pop(0)) for at, x in left.items() if x and hits[at] is None]:
            results = judge.compare([((x.text,), (texts[at],)) for at, x in trials])
            for (at, entry), result in zip(trials, results, strict=True):
                hits[at] = _hit(entry, result) if _is_hit(result, floor) else None
        return hits

    def _worth_judging(self, text: str, entries: list[Entry]) -> list[Entry]:
        from samesense.index.dedupe import CANDIDATES
        from samesense.index.values import Values

        newest: dict[str, Entry] = {}
        for entry in entries:
            newest.setdefault(entry.text, entry)
        entries = list(newest.values())
        if self._judge.method.refuses_clashes and self._judge.labels((text,)):
            values = Values([*newest, text])
            entries = [x for at, x in enumerate(entries) if not values.clash(at, len(newest))]
        return entries[:CANDIDATES]


def run_on_index(
    index: Index, job: "Job", records: "Records", order: Sequence[int], layout: "Layout | None"
) -> "Outcome":
    """Find the rows' duplicates, and store what is new in one transaction.

    `layout` is None for the rest of a stream, whose first row has been checked.
    """
    from samesense.index.incremental import run_with_store

    before: dict[str, list[str]] = {}
    flags = before
    if layout and any(records.rows):
        with index._reader.transaction():
            if index._reader.count():
                before = index._reader.get("flags") or {}
        flags = layout.follow(before, job.ignoring.names, index._reader.name)
    outcome, changes = run_with_store(
        job, index._reader, records, order, index._signature, index._ttl
    )
    if flags != before:
        changes.learnt["flags"] = flags
    if changes.entries or changes.dropped or flags != before:
        with index._writing():
            changes.write(index._store)
    return outcome


def remove_prefixed(index: Index, prefix: str) -> None:
    """Remove the entries whose ids start so."""
    with index._store.transaction(write=True):
        index._store.remove_prefixed(prefix)


def _hit(entry: Entry, result: Comparison) -> Hit:
    return Hit(entry.id, entry.text, entry.value, result)


def _is_hit(result: Comparison, floor: float) -> bool:
    return result.verdict == "same" and not result.unsure and result.probability >= floor
