"""`dedupe` with a stored index: new rows meet the earlier ones, and are stored in their turn.

The rows that are kept become entries. For each duplicate the verdict is stored, so that a row met
again gets the same answer and changes nothing.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from samesense.index.dedupe import CANDIDATES, find_duplicates
from samesense.index.engine import Engine, embed
from samesense.index.entries import (
    Duplicate,
    Entry,
    NewEntry,
    by_scope,
    copy_label,
    digest,
    scope_of,
)
from samesense.index.job import Job, Outcome, Records, finish
from samesense.index.judge import joined
from samesense.index.matcher import Batch
from samesense.index.neighbours import Vectors
from samesense.index.store.base import Store
from samesense.index.template import Fields
from samesense.results import Comparison, Match

LEARNT_FROM = 200  # stored rows, which with the new ones show the template
_ROWS_AT_ONCE = 256
_RECORDED = ("similarity", "probability", "verdict", "unsure", "reason", "signature")


def made_up_id(source: str, number: int, content: str) -> str:
    """Name a row that has no id. Tomorrow's file may have today's name, but not its content."""
    return f"{source}:{number}:{content[:10]}"


def run_with_store(
    job: Job, store: Store, new: Records, order: Sequence[int], ttl: float | None = None
) -> tuple[Outcome, "Changes"]:
    """Return what was found, and what the caller is to write. Equal ids must have equal rows."""
    new = Records(new.rows, new.ids, [*map(scope_of, new.keys)])
    place = {str(new.ids[row]): row for row in reversed(order) if new.rows[row]}
    with store.transaction():
        stored, recorded = store.entries(list(place)), store.duplicates(list(place))
        old = store.entries([str(each.representative) for each in recorded.values()])
        latest = [*map(_fields, store.latest(LEARNT_FROM))]

    def row_digest(row: int) -> str:
        return digest(new.keys[row], new.rows[row])

    standing = {
        name
        for name, entry in stored.items()
        if digest(entry.scope, _fields(entry)) == row_digest(place[name])
    }
    edited = stored.keys() - standing
    repeated = {
        name: each
        for name, each in recorded.items()
        if each.digest == row_digest(place[name]) and str(each.representative) in old
        if str(each.representative) not in edited
    }
    known = {place[name] for name in (*standing, *repeated)}
    fresh = [row for row in order if new.rows[row] and row not in known]

    cleaned = job.cleaned(new.rows)
    judge = job.judge_for([*job.cleaned([*latest]), *cleaned])
    searched = {row: each for row in fresh if (each := cleaned[row])}
    texts = {row: judge.embedded(each) for row, each in searched.items()}
    labels = {row: judge.labels(each) for row, each in searched.items()}
    distinct = list(dict.fromkeys(texts.values()))
    vectors = dict(zip(distinct, embed(distinct, job.engine, job.progress), strict=True))
    queries = [
        (
            str(new.keys[row]),
            vectors[texts[row]],
            [*labels[row], copy_label(joined(new.rows[row] or ()))],
        )
        for row in fresh
    ]
    old |= {str(entry.id): entry for entry in _neighbours(job, store, queries)}

    others = [entry for name, entry in old.items() if name not in place]
    start = len(others)
    records = Records([*map(_fields, others)], [x.id for x in others], [x.scope for x in others])
    rows = job.cleaned(records.rows) + cleaned
    records += new
    position = {str(entry.id): at for at, entry in enumerate(others)}
    position |= {name: start + row for name, row in place.items()}
    fixed = [position[name] for name in old if name not in edited]
    judged = [start + row for row in fresh]
    found = find_duplicates(
        rows,
        replace(judge, engine=_Knowing(job.engine, vectors)),
        records.keys,
        (fixed + judged) if judged else [],
        old=len(fixed),
        conflicts=job.conflicts,
        progress=job.progress,
    )
    kept = finish(found, records, rows, judged)[start:]
    for name, before in repeated.items():
        match = Match(position[str(before.representative)], Comparison(**before.comparison))
        found.matches[position[name]], kept[place[name]] = match, name in standing
    for row in fresh:
        if (first := place[str(new.ids[row])]) != row:  # one row, given twice
            match = Match(start + first, judge.plain(True, "They are exact copies."))
            found.matches[start + row], kept[row] = found.matches[start + first] or match, False

    fresh = [row for row in fresh if place[str(new.ids[row])] == row]
    changes = Changes([str(new.ids[row]) for row in fresh if str(new.ids[row]) not in standing])
    for row in fresh:
        if kept[row]:
            entry = _entry(new.ids[row], str(new.keys[row]), new.rows[row] or (), texts[row])
            changes.entries.append(NewEntry(entry, labels[row], ttl))
            changes.vectors.append(vectors[texts[row]])
        if duplicate := found.matches[start + row]:
            result = duplicate.comparison.to_dict()
            said = {name: _plain(result[name]) for name in _RECORDED}
            representative = records.ids[duplicate.index]
            changes.duplicates.append(
                Duplicate(new.ids[row], row_digest(row), representative, said)
            )
    return Outcome(records, start, found, kept, judge.products, len(edited)), changes


class Changes:
    def __init__(self, ids: list[str]) -> None:
        self.ids = ids  # of the rows that are new, or have changed
        self.entries: list[NewEntry] = []
        self.vectors: list[Vectors] = []
        self.duplicates: list[Duplicate] = []

    def write(self, store: Store) -> None:
        store.remove(self.ids)
        store.add(self.entries, self.vectors)
        store.add_duplicates(self.duplicates)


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


def _neighbours(
    job: Job, store: Store, queries: list[tuple[str, Vectors, list[str]]]
) -> Iterator[Entry]:
    floor = job.method.candidate_floor(len(queries))
    with job.progress(len(queries), "texts looked up") as bar:
        for scope, places in by_scope(scope for scope, _, _ in queries).items():
            for start in range(0, len(places), _ROWS_AT_ONCE):
                _, vectors, labels = zip(
                    *(queries[x] for x in places[start : start + _ROWS_AT_ONCE]), strict=True
                )
                with store.transaction():
                    # One more, since the nearest may be the row's own earlier text.
                    near = [*store.nearest(scope, np.array(vectors), labels, CANDIDATES + 1, floor)]
                yield from (entry for entries in near for entry in entries)
                bar.update(len(near))


def _fields(entry: Entry) -> Fields:
    return tuple(entry.fields) or (entry.text,)


def _entry(name: str | int, scope: str, row: Fields, embedded: str) -> Entry:
    text, fields = joined(row), row if len(row) > 1 else ()
    return Entry(name, scope, text, None, fields, None if embedded == text else embedded)


def _plain(value: object) -> object:
    """A user's own method may score in NumPy's numbers."""
    return value.item() if isinstance(value, np.generic) else value
