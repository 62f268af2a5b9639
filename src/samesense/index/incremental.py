"""`dedupe` with a stored index: new rows meet the earlier ones, and are stored in their turn.

The rows that are kept become entries. For each duplicate the verdict is stored, so that a row met
again, and judged in the same way, gets the same answer and changes nothing.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple

import numpy as np

from samesense.index.dedupe import CANDIDATES, find_duplicates
from samesense.index.engine import Engine, embed
from samesense.index.entries import Duplicate, Entry, NewEntry, by_scope, digest, scope_of
from samesense.index.job import Job, Outcome, Records
from samesense.index.judge import Judge, joined
from samesense.index.matcher import Batch
from samesense.index.neighbours import Vectors
from samesense.index.store.base import Store
from samesense.index.template import Fields
from samesense.results import Comparison, Match

LEARNT_FROM = 200  # stored rows, which with the new ones show the template and the kind of table
_ROWS_AT_ONCE = 256
_RECORDED = ("similarity", "probability", "verdict", "unsure", "reason", "signature")


@dataclass
class Changes:
    dropped: list[str] = field(default_factory=list)  # the ids of the sure duplicates
    entries: list[NewEntry] = field(default_factory=list)
    vectors: list[Vectors] = field(default_factory=list)
    duplicates: list[Duplicate] = field(default_factory=list)
    learnt: dict[str, object] = field(default_factory=dict)

    def write(self, store: Store) -> None:
        store.remove(self.dropped)
        store.add(self.entries, self.vectors)
        store.add_duplicates(self.duplicates)
        store.set(**self.learnt)


def run_with_store(
    job: Job, store: Store, new: Records, order: Sequence[int], signature: str, ttl: float | None
) -> tuple[Outcome, Changes]:
    """Return what was found, and what the caller is to write. Equal ids must have equal rows."""
    new = Records(new.rows, new.ids, [*map(scope_of, new.keys)])
    cleaned = job.cleaned(new.rows)
    with store.transaction():
        past = _Past(store, new, order, digest(signature, job.products, job.ignoring.patterns()))
    judge, learnt = past.judge_for(job, cleaned)
    fresh = {
        row: fields
        for row in order
        if (fields := cleaned[row]) and (row != past.first(row) or row not in past.known)
    }
    search = _Search(job, judge, new, fresh, is_empty=not past.latest)
    old = past.representatives | {str(entry.id): entry for entry in search.candidates(store)}
    outcome = _judged(job, replace(judge, engine=search.engine), past, old, cleaned, list(fresh))

    changes = Changes(learnt=learnt)
    for row in (row for row in fresh if row == past.first(row)):
        if outcome.kept[row]:
            changes.entries.append(NewEntry(search.entry(row), search.labels[row], ttl))
            changes.vectors.append(search.engine.vectors[search.texts[row]])
        else:
            changes.dropped.append(str(new.ids[row]))
        if match := outcome.found.matches[outcome.start + row]:
            changes.duplicates.append(past.record(row, match, outcome.records))
    return outcome, changes


class _Past:
    """What the store holds under the ids of a table's rows, and what earlier runs have learnt."""

    def __init__(self, store: Store, new: Records, order: Sequence[int], settings: str) -> None:
        self.new, self._settings = new, settings
        self.place = {str(new.ids[row]): row for row in reversed(order) if new.rows[row]}
        stored, recorded = store.entries(list(self.place)), store.duplicates(list(self.place))
        self.representatives = store.entries([str(x.representative) for x in recorded.values()])
        self.latest: list[Fields | None] = [*map(_fields, store.latest(LEARNT_FROM))]
        self._template, self._products = store.get("template") or [], store.get("products")

        self.standing = {
            name
            for name, entry in stored.items()
            if (entry.scope, _fields(entry)) == (new.keys[self.place[name]], self._row(name))
        }
        self.edited = sorted(stored.keys() - self.standing)
        self.orphans = [x for x in store.duplicates_of(self.edited) if x not in self.place]
        alone = self.standing - recorded.keys()
        self.repeated = self._still_true(recorded, alone)
        self.known = {self.place[name] for name in (*alone, *self.repeated)}

    def _row(self, name: str) -> Fields | None:
        return self.new.rows[self.place[name]]

    def _grounds(self, name: str, representative: Fields | None) -> str:
        key = self.new.keys[self.place[name]]
        return digest(key, self._row(name), representative, self._settings)

    def _still_true(self, recorded: dict[str, Duplicate], alone: set[str]) -> dict[str, Duplicate]:
        """A verdict falls with its grounds, or if its representative is itself judged again."""
        true = {
            name: each
            for name, each in recorded.items()
            if (entry := self.representatives.get(str(each.representative)))
            if entry.scope == self.new.keys[self.place[name]]
            if each.digest == self._grounds(name, _fields(entry))
        }
        while True:
            judged = self.place.keys() - alone - true.keys()
            left = {name: x for name, x in true.items() if str(x.representative) not in judged}
            if len(left) == len(true):
                return true
            true = left

    def first(self, row: int) -> int:
        """Return the first row with this one's id."""
        return self.place[str(self.new.ids[row])]

    def judge_for(self, job: Job, rows: list[Fields | None]) -> tuple[Judge, dict[str, object]]:
        """Return the judge, and what it has learnt that later runs are to go by."""
        sample = [*filter(None, job.cleaned(self.latest) + rows)]
        judge = job.judge_for(sample, self._template, self._products)
        learnt: dict[str, object] = {}
        if judge.template.parts != set(self._template):
            learnt["template"] = sorted(judge.template.parts)
        is_guessed = job.products is None and job.method.refuses_clashes
        if is_guessed and self._products is None and len(sample) >= LEARNT_FROM:
            learnt["products"] = judge.products
        return judge, learnt

    def record(self, row: int, match: Match, records: Records) -> Duplicate:
        name, result = self.new.ids[row], match.comparison.to_dict()
        grounds = self._grounds(str(name), records.rows[match.index])
        said = {each: _plain(result[each]) for each in _RECORDED}
        return Duplicate(name, grounds, records.ids[match.index], said)


class _Search:
    """Embeds the rows that are to be judged, and finds the stored rows that they may match."""

    def __init__(
        self, job: Job, judge: Judge, new: Records, rows: dict[int, Fields], *, is_empty: bool
    ) -> None:
        self._job, self._new = job, new
        self.texts = {row: judge.embedded(each) for row, each in rows.items()}
        # Codes are always labels, since a later run may be the first to take these for products.
        labels_of = replace(judge, products=True).labels
        self.labels = {row: labels_of(each) for row, each in rows.items()}
        # A row that was stored before the template was learnt has the vector of its whole text.
        whole = [(row, joined(each)) for row, each in rows.items()]
        self._queries = [] if is_empty else list(dict.fromkeys([*self.texts.items(), *whole]))
        texts = list(dict.fromkeys([*self.texts.values(), *(text for _, text in self._queries)]))
        vectors = embed(texts, job.engine, job.progress)
        self.engine = _Knowing(job.engine, dict(zip(texts, vectors, strict=True)))

    def candidates(self, store: Store) -> Iterator[Entry]:
        floor = self._job.method.candidate_floor(len(self.texts))
        scopes = by_scope(str(self._new.keys[row]) for row, _ in self._queries)
        with self._job.progress(len(self._queries), "texts looked up") as bar:
            for scope, places in scopes.items():
                for start in range(0, len(places), _ROWS_AT_ONCE):
                    some = [self._queries[at] for at in places[start : start + _ROWS_AT_ONCE]]
                    vectors = np.array([self.engine.vectors[text] for _, text in some])
                    labels = [self.labels[row] for row, _ in some]
                    with store.transaction():
                        # One more, since the nearest may be the row's own earlier text.
                        near = [*store.nearest(scope, vectors, labels, CANDIDATES + 1, floor)]
                        copies = [store.copy_of(scope, self.entry(row).text) for row, _ in some]
                    yield from filter(None, chain(*near, copies))
                    bar.update(len(some))

    def entry(self, row: int) -> Entry:
        fields, embedded = self._new.rows[row] or (), self.texts[row]
        text, fields = joined(fields), fields if len(fields) > 1 else ()
        name, scope = self._new.ids[row], str(self._new.keys[row])
        return Entry(name, scope, text, None, fields, None if embedded == text else embedded)


def _judged(
    job: Job,
    judge: Judge,
    past: _Past,
    old: dict[str, Entry],
    cleaned: list[Fields | None],
    fresh: list[int],
) -> Outcome:
    """Judge the fresh rows against the `old` and each other, and repeat the others' verdicts."""
    others = [entry for name, entry in old.items() if name not in past.place]
    start = len(others)
    records = Records([*map(_fields, others)], [x.id for x in others], [x.scope for x in others])
    rows = job.cleaned(records.rows) + cleaned
    records += past.new
    position = {str(entry.id): at for at, entry in enumerate(others)}
    position |= {name: start + row for name, row in past.place.items()}
    fixed = [at for at in map(position.__getitem__, old) if at < start or at - start in past.known]
    judged = [start + row for row in fresh]
    found = find_duplicates(
        rows,
        judge,
        records.keys,
        (fixed + judged) if judged else [],
        old=len(fixed),
        conflicts=job.conflicts,
        progress=job.progress,
    )
    kept = job.finish(found, records, rows, fixed, judged)[start:]
    for name, before in past.repeated.items():
        match = Match(position[str(before.representative)], Comparison(**before.comparison))
        found.matches[position[name]], kept[past.place[name]] = match, name in past.standing
    for row in fresh:
        if (first := past.first(row)) != row:  # one row, given twice
            match = Match(start + first, judge.plain(True, "They are exact copies."))
            found.matches[start + row], kept[row] = found.matches[start + first] or match, False
    return Outcome(records, start, found, kept, judge.products, past.edited, past.orphans)


class _Knowing(NamedTuple):
    """An engine that is not asked again for the vectors that it has made."""

    engine: Engine
    vectors: dict[str, Vectors]

    def embed(self, batches: Iterable[list[str]]) -> Iterator[Vectors]:
        for texts in batches:
            unknown = [text for text in texts if text not in self.vectors]
            made = dict(zip(unknown, embed(unknown, self.engine), strict=True))
            yield np.array([made[x] if x in made else self.vectors[x] for x in texts])

    def compare(self, batches: Iterable[Batch]) -> Iterator[list[Comparison]]:
        return self.engine.compare(batches)


def _fields(entry: Entry) -> Fields:
    return tuple(entry.fields) or (entry.text,)


def _plain(value: object) -> object:
    """A user's own method may score in NumPy's numbers."""
    return value.item() if isinstance(value, np.generic) else value
