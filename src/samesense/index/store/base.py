"""What both stores share: the tables of entries, and their format."""

import json
import time
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from samesense.errors import SamesenseError
from samesense.index.entries import Duplicate, Entry, NewEntry, by_scope, copy_label, digest
from samesense.index.neighbours import Vectors
from samesense.index.store.database import Database

FORMAT = 1
LATEST_OF_A_LABEL, NEAREST_OF_A_LABEL = 50, 3
ROWS_AT_ONCE = 20_000

_TABLES = (
    "CREATE TABLE samesense_meta (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE samesense_entries (number {key}, id TEXT NOT NULL UNIQUE, scope TEXT NOT NULL,"
    " expires DOUBLE PRECISION, used DOUBLE PRECISION NOT NULL, data TEXT NOT NULL)",
    "CREATE INDEX samesense_by_expiry ON samesense_entries (expires) WHERE expires IS NOT NULL",
    "CREATE INDEX samesense_by_use ON samesense_entries (used, number)",
    "CREATE TABLE samesense_labels (label BIGINT, number BIGINT, PRIMARY KEY (label, number))"
    " {clustered}",
    "CREATE INDEX samesense_labels_by_number ON samesense_labels (number)",
    "CREATE TABLE samesense_duplicates"
    " (id TEXT PRIMARY KEY, representative TEXT NOT NULL, data TEXT NOT NULL)",
    "CREATE INDEX samesense_by_representative ON samesense_duplicates (representative)",
)
LIVE = "(expires IS NULL OR expires > ?)"


class Store(Database):
    """Every method but `open` and `close` is called inside `transaction`. Threads may share it."""

    is_in_memory = False  # then no second store can open it
    vector_tables: ClassVar[Sequence[str]] = ("vectors",)

    def __init__(self) -> None:
        super().__init__()
        self.encoder = ""

    @abstractmethod
    def _exists(self) -> bool:
        """Whether the tables are there. Raise if the place holds something else."""

    @abstractmethod
    def _reset_vectors(self, dimensions: int) -> None: ...

    @abstractmethod
    def _add_vectors(self, scope: str, numbers: list[int], vectors: Vectors) -> None: ...

    @abstractmethod
    def _remove_vectors(self, numbers: list[int]) -> None: ...

    @abstractmethod
    def _vectors(self, numbers: list[int]) -> dict[int, Vectors]: ...

    @abstractmethod
    def _shortlists(self, scope: str, queries: Vectors, count: int) -> Iterator[list[int]]:
        """Yield live entries for each query, among which its `count` nearest are likely to be."""

    def open(self, encoder: str, dimensions: int, *, any_encoder: bool = False) -> None:
        """Make the tables if there are none. An index that exists is only read."""
        self.encoder = encoder
        for write in (False, True):
            with self.transaction(write=write, check=False):
                if self._exists():
                    self._check_format()
                    if not any_encoder:
                        self._check()
                    return
                if write:
                    for statement in _TABLES:
                        self.run(statement.format_map(self.dialect))
                    self._reset_vectors(dimensions)
                    self.set(format=FORMAT, encoder=encoder, count=0, added=0)

    def _check_format(self) -> None:
        found = self.get("format")
        if not isinstance(found, int):
            raise self.not_an_index()
        if found > FORMAT:
            raise SamesenseError(
                f"The index {self.name} has format {found}, and this samesense reads up to "
                f"{FORMAT}. Upgrade samesense.",
                code="newer-format",
            )

    def _check(self) -> None:
        """Another process may have embedded it again."""
        if (found := self.get("encoder")) != self.encoder:
            raise SamesenseError(
                f"The index {self.name} was made with the encoder {found}, and this method has "
                f"{self.encoder}. Use the method that made it, or embed it again with --reembed "
                "(in Python, reembed=True).",
                code="other-encoder",
            )

    def not_an_index(self) -> SamesenseError:
        return SamesenseError(
            f"{self.name} is not a samesense index, or is damaged. Name an index, or a new file.",
            code="not-an-index",
        )

    def get(self, name: str) -> Any:
        found = self.run("SELECT value FROM samesense_meta WHERE name = ?", name)
        return json.loads(found[0][0]) if found else None

    def names(self, prefix: str) -> list[str]:
        """Return the settings whose names start so."""
        sql = "SELECT name FROM samesense_meta WHERE substr(name, 1, ?) = ?"
        return [name for (name,) in self.run(sql, len(prefix), prefix)]

    def set(self, **settings: object) -> None:
        self.run_many(
            "INSERT INTO samesense_meta VALUES (?, ?)"
            " ON CONFLICT (name) DO UPDATE SET value = excluded.value",
            [(name, json.dumps(value)) for name, value in settings.items()],
        )

    def count(self) -> int:
        sql = "SELECT count(*) FROM samesense_entries WHERE expires <= ?"
        return int(self.get("count") - self.run(sql, time.time())[0][0])

    def add(self, new: Sequence[NewEntry], vectors: Vectors | Sequence[Vectors]) -> None:
        """Of entries with one id, the last stays."""
        now = time.time()
        self._remove(self.run("SELECT number, id FROM samesense_entries WHERE expires <= ?", now))
        last = {str(each.entry.id): at for at, each in enumerate(new)}
        self._vacate(list(last))
        places, first = sorted(last.values()), self.get("added") + 1
        self.set(count=self.get("count") + len(places), added=first + len(places) - 1)
        for start in range(0, len(places), ROWS_AT_ONCE):
            some = places[start : start + ROWS_AT_ONCE]
            numbered = {number: new[at] for number, at in enumerate(some, first + start)}
            self.run_many(
                "INSERT INTO samesense_entries VALUES (?, ?, ?, ?, ?, ?)",
                (
                    (number, str(entry.id), entry.scope, ttl and now + ttl, now, _packed(entry))
                    for number, (entry, _, ttl) in numbered.items()
                ),
            )
            self.run_many(
                "INSERT INTO samesense_labels VALUES (?, ?)",
                sorted(
                    (_label(entry.scope, label), number)
                    for number, (entry, labels, _) in numbered.items()
                    for label in {copy_label(entry.text), *labels}
                ),
            )
            entries = {number: each.entry for number, each in numbered.items()}
            self._place(entries, np.array([vectors[at] for at in some]))

    def _place(self, entries: dict[int, Entry], vectors: Vectors) -> None:
        numbers = list(entries)
        for scope, places in by_scope(entry.scope for entry in entries.values()).items():
            self._add_vectors(scope, [numbers[at] for at in places], vectors[places])

    def remove(self, ids: Sequence[str]) -> int:
        """Return how many of them were there."""
        self._forget_duplicates_of(ids)
        return self._vacate(ids)

    def _vacate(self, ids: Sequence[str]) -> int:
        """The verdicts on their duplicates stay, and hold if the same texts take their places."""
        self.run_among("DELETE FROM samesense_duplicates WHERE id IN (...)", ids)
        sql = "SELECT number, expires FROM samesense_entries WHERE id IN (...)"
        rows = self.run_among(sql, ids)
        self._delete([number for number, _ in rows])
        return sum(expires is None or expires > time.time() for _, expires in rows)

    def _remove(self, rows: list[Any]) -> None:
        self._forget_duplicates_of([name for _, name in rows])
        self._delete([number for number, _ in rows])

    def _forget_duplicates_of(self, ids: Sequence[str]) -> None:
        self.run_among("DELETE FROM samesense_duplicates WHERE representative IN (...)", ids)

    def _delete(self, numbers: list[int]) -> None:
        if numbers:
            self._remove_vectors(numbers)
            self.run_among("DELETE FROM samesense_entries WHERE number IN (...)", numbers)
            self.run_among("DELETE FROM samesense_labels WHERE number IN (...)", numbers)
            self.set(count=self.get("count") - len(numbers))

    def remove_prefixed(self, prefix: str) -> None:
        sql = "SELECT id FROM samesense_entries WHERE substr(id, 1, ?) = ?"
        self.remove([name for (name,) in self.run(sql, len(prefix), prefix)])

    def clear(self) -> None:
        for table in ("entries", "labels", "duplicates", *self.vector_tables):
            self.run(f"DELETE FROM samesense_{table}")
        self.set(count=0, template=None, products=None, flags=None)

    def mark_used(self, times: Mapping[str, float]) -> None:
        sql = "UPDATE samesense_entries SET used = ? WHERE id = ? AND used < ?"
        self.run_many(sql, [(when, name, when) for name, when in times.items()])

    def shrink_to(self, size: int) -> None:
        """Remove the least recently used."""
        if (over := self.get("count") - size) > 0:
            sql = "SELECT number, id FROM samesense_entries ORDER BY used, number LIMIT ?"
            self._remove(self.run(sql, over))

    def embed_again(self, embed: Callable[[list[str]], Vectors], dimensions: int) -> None:
        if self.get("encoder") == self.encoder:
            return
        self._reset_vectors(dimensions)
        sql = (
            "SELECT number, scope, data FROM samesense_entries WHERE number > ? ORDER BY 1 LIMIT ?"
        )
        done = 0
        while entries := self._unpacked(self.run(sql, done, ROWS_AT_ONCE)):
            self._place(entries, embed([x.embedded or x.text for x in entries.values()]))
            done = max(entries)
        self.set(encoder=self.encoder)

    def _unpacked(self, rows: list[Any]) -> dict[int, Entry]:
        try:
            return {number: Entry(scope=scope, **json.loads(data)) for number, scope, data in rows}
        except (ValueError, TypeError):
            raise self.not_an_index() from None

    def _entries(self, column: str, wanted: Sequence[object]) -> dict[int, Entry]:
        sql = (
            f"SELECT number, scope, data FROM samesense_entries WHERE {column} IN (...) AND {LIVE}"
        )
        return self._unpacked(self.run_among(sql, wanted, time.time()))

    def entries(self, ids: Sequence[str]) -> dict[str, Entry]:
        return {str(entry.id): entry for entry in self._entries("id", ids).values()}

    def latest(self, count: int) -> list[Entry]:
        sql = "SELECT number, scope, data FROM samesense_entries ORDER BY number DESC LIMIT ?"
        return list(self._unpacked(self.run(sql, count)).values())

    def _labelled(self, scope: str, label: str, count: int) -> list[int]:
        rows = self.run(
            "SELECT number FROM samesense_labels JOIN samesense_entries USING (number)"
            f" WHERE label = ? AND scope = ? AND {LIVE} ORDER BY number DESC LIMIT ?",
            *(_label(scope, label), scope, time.time(), count),
        )
        return [number for (number,) in rows]

    def copy_of(self, scope: str, text: str) -> Entry | None:
        """Return the newest entry with this very text."""
        found = self._entries("number", self._labelled(scope, copy_label(text), 1)).values()
        return next((entry for entry in found if entry.text == text), None)

    def nearest(
        self,
        scope: str,
        queries: Vectors,
        labels: Sequence[Sequence[str]],
        count: int,
        floor: float,
    ) -> Iterator[list[Entry]]:
        """Yield each query's `count` nearest entries, and the nearest few that share a label.

        They have a cosine of `floor` or more. The nearest is first, and of equals the newest.
        """
        shortlists = self._shortlists(scope, queries, count)
        for query, own, listed in zip(queries, labels, shortlists, strict=True):
            alike = {x for label in own for x in self._labelled(scope, label, LATEST_OF_A_LABEL)}
            vectors = self._vectors([*alike.union(listed)])
            cosines = {number: float(vector @ query) for number, vector in vectors.items()}
            near = [number for number, cosine in cosines.items() if cosine >= floor]
            near.sort(key=lambda number: (-cosines[number], -number))
            chosen = {*near[:count], *[x for x in near if x in alike][:NEAREST_OF_A_LABEL]}
            entries = self._entries("number", list(chosen))
            yield [entries[number] for number in near if number in entries]

    def duplicates(self, ids: Sequence[str]) -> dict[str, Duplicate]:
        rows = self.run_among("SELECT id, data FROM samesense_duplicates WHERE id IN (...)", ids)
        return {name: Duplicate(**json.loads(data)) for name, data in rows}

    def duplicates_of(self, ids: Sequence[str]) -> list[str]:
        sql = "SELECT id FROM samesense_duplicates WHERE representative IN (...)"
        return sorted(name for (name,) in self.run_among(sql, ids))

    def add_duplicates(self, found: Iterable[Duplicate]) -> None:
        self.run_many(
            "INSERT INTO samesense_duplicates VALUES (?, ?, ?) ON CONFLICT (id) DO NOTHING",
            ((str(x.id), str(x.representative), json.dumps(x._asdict())) for x in found),
        )


def from_halves(data: bytes, order: str = "<") -> Vectors:
    return np.frombuffer(data, f"{order}f2").astype(np.float32)


def _packed(entry: Entry) -> str:
    """JSON in ASCII holds what a column of text cannot, such as NUL."""
    fields, defaults = entry._asdict().items(), Entry._field_defaults
    return json.dumps({k: v for k, v in fields if k != "scope" and v != defaults.get(k)})


def _label(scope: str, label: str) -> int:
    return int(digest(scope, label)[:15], 16)
