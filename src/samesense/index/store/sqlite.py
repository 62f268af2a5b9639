"""An index in one SQLite file, with inverted lists that grow as it does.

Each scope's vectors are divided into lists, and a list that grows too long is split in two. A list
is one blob of its entries' numbers and the signs of their vectors. A search reads the lists with
the nearest centres and ranks them by Hamming distance, so nothing is loaded or built on opening.
"""

import secrets
import sqlite3
import time
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from samesense.errors import SamesenseError
from samesense.index.neighbours import Rows, Vectors
from samesense.index.store.base import Store, from_halves
from samesense.index.store.database import PATIENCE_SECONDS

LONGEST_LIST = 512
PROBES = 96  # lists read for a query, which is all of them up to about 30,000 entries
SHORTEST_SHORTLIST, LISTED_FOR_EACH = 64, 6
KMEANS_ROUNDS = 5
_SCOPES_KEPT, _QUERIES_AT_ONCE = 32, 512

Codes = NDArray[np.uint64]


class SqliteStore(Store):
    dialect: ClassVar[Mapping[str, str]] = {
        "parameter": "?",
        "key": "INTEGER PRIMARY KEY",
        "clustered": "WITHOUT ROWID",
    }
    vector_tables = ("vectors", "lists")

    def __init__(self, path: str | None) -> None:
        super().__init__()
        self.name, self.is_in_memory = path or "in memory", not path
        self._path = Path(path).expanduser().absolute() if path else None
        self._centres: dict[str, tuple[object, Rows, Vectors]] = {}

    def _connect(self) -> sqlite3.Connection:
        self._check_header()
        connection = sqlite3.connect(
            self._path or ":memory:",
            PATIENCE_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        try:
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA cache_size = -32000")  # kilobytes
            if not connection.execute("SELECT 1 FROM sqlite_master").fetchall():
                connection.execute("PRAGMA page_size = 8192")
                _start_log(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _before_fork(self) -> None:
        if self._path:  # what is in memory is copied
            self._disconnect()

    def _check_header(self) -> None:
        """SQLite takes a file of one byte for an empty database, and would write over it."""
        if self._path and self._path.is_file() and self._path.stat().st_size == 1:
            raise self.not_an_index()

    def _begin(self, write: bool) -> None:
        self.run("BEGIN IMMEDIATE" if write else "BEGIN")

    def _explain(self, error: Exception) -> SamesenseError | None:
        if not isinstance(error, sqlite3.Error):
            return None
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR):
            return self.not_an_index()
        if code == sqlite3.SQLITE_BUSY:
            return self.busy()
        return SamesenseError(
            f"Cannot use the index {self.name}: {error}. Nothing was changed. Check that its "
            "folder exists, that you may write there, and that the disk has room.",
            code="cannot-write",
        )

    def _exists(self) -> bool:
        names = {name for (name,) in self.run("SELECT name FROM sqlite_master")}
        if names and "samesense_meta" not in names:
            raise self.not_an_index()
        return bool(names)

    def _reset_vectors(self, dimensions: int) -> None:
        for statement in (
            "DROP TABLE IF EXISTS samesense_vectors",
            "DROP TABLE IF EXISTS samesense_lists",
            "CREATE TABLE samesense_vectors"
            " (number INTEGER PRIMARY KEY, list INTEGER, vector BLOB)",
            "CREATE TABLE samesense_lists"
            " (list INTEGER PRIMARY KEY, scope TEXT, centre BLOB, codes BLOB)",
            "CREATE INDEX samesense_lists_by_scope ON samesense_lists (scope)",
        ):
            self.run(statement)

    def _lists(self, scope: str) -> tuple[Rows, Vectors]:
        """A list's number is random and its centre is fixed, so their sum shows any change."""
        where = "FROM samesense_lists WHERE scope = ?"
        state = self.run(f"SELECT count(*), sum(list % 1000000007) {where}", scope)
        kept = self._centres.pop(scope, None)
        if kept is None or kept[0] != state:
            rows = self.run(f"SELECT list, centre {where} ORDER BY centre", scope)
            centres = np.array([np.frombuffer(centre, "<f4") for _, centre in rows])
            kept = state, np.array([number for number, _ in rows], np.int64), centres
        self._centres[scope] = kept
        if len(self._centres) > _SCOPES_KEPT:
            del self._centres[next(iter(self._centres))]
        return kept[1:]

    def _codes(self, lists: list[int]) -> dict[int, bytes]:
        sql = "SELECT list, codes FROM samesense_lists WHERE list IN (...)"
        return dict(self.run_among(sql, lists))

    def _add_vectors(self, scope: str, numbers: list[int], vectors: Vectors) -> None:
        lists, centres = self._lists(scope)
        codes = _encoded(numbers, vectors)
        homes = np.zeros(len(numbers), np.int64)  # 0 is no list
        for start in range(0, len(numbers) if len(lists) else 0, _QUERIES_AT_ONCE):
            some = slice(start, start + _QUERIES_AT_ONCE)
            homes[some] = lists[(vectors[some] @ centres.T).argmax(axis=1)]
        for home in np.unique(homes).tolist():
            new = np.flatnonzero(homes == home)
            old = _decoded(self._codes([home]).get(home, b""), codes.shape[1])
            if home and len(old) + len(new) <= LONGEST_LIST:
                self._write_list(home, np.vstack([old, codes[new]]))
            else:
                homes[new] = self._split(scope, home, old, codes[new], vectors[new])
        self.run_many(
            "INSERT INTO samesense_vectors VALUES (?, ?, ?)",
            zip(numbers, homes.tolist(), map(bytes, vectors.astype("<f2")), strict=True),
        )

    def _split(self, scope: str, home: int, old: Codes, new: Codes, vectors: Vectors) -> Rows:
        """Put new lists in the place of one, and return the list of each new entry."""
        numbers = old[:, 0].tolist()
        stored = self._vectors(numbers)
        codes, vectors = (
            np.vstack([old, new]),
            np.vstack([*map(stored.__getitem__, numbers), vectors]),
        )
        homes = np.zeros(len(codes), np.int64)
        self.run("DELETE FROM samesense_lists WHERE list = ?", home)
        for part in _parts(vectors, np.arange(len(codes))):
            homes[part] = number = 1 + secrets.randbits(62)
            centre = _centre(vectors[part]).astype("<f4").tobytes()
            sql = "INSERT INTO samesense_lists VALUES (?, ?, ?, ?)"
            self.run(sql, number, scope, centre, codes[part].astype("<u8").tobytes())
        moved = zip(homes[: len(old)].tolist(), numbers, strict=True)
        self.run_many("UPDATE samesense_vectors SET list = ? WHERE number = ?", moved)
        return homes[len(old) :]

    def _write_list(self, number: int, codes: Codes) -> None:
        if len(codes):
            sql = "UPDATE samesense_lists SET codes = ? WHERE list = ?"
            self.run(sql, codes.astype("<u8").tobytes(), number)
        else:
            self.run("DELETE FROM samesense_lists WHERE list = ?", number)

    def _remove_vectors(self, numbers: list[int]) -> None:
        sql = "SELECT list, number, length(vector) FROM samesense_vectors WHERE number IN (...)"
        leaving: dict[tuple[int, int], list[int]] = {}
        for home, number, size in self.run_among(sql, numbers):
            leaving.setdefault((home, 1 + -(-size // 128)), []).append(number)
        for (home, width), gone in leaving.items():
            codes = _decoded(self._codes([home])[home], width)
            self._write_list(home, codes[~np.isin(codes[:, 0], gone)])
        self.run_among("DELETE FROM samesense_vectors WHERE number IN (...)", numbers)

    def _vectors(self, numbers: list[int]) -> dict[int, Vectors]:
        sql = "SELECT number, vector FROM samesense_vectors WHERE number IN (...)"
        return {number: from_halves(data) for number, data in self.run_among(sql, numbers)}

    def _shortlists(self, scope: str, queries: Vectors, count: int) -> Iterator[list[int]]:
        lists, centres = self._lists(scope)
        sql = "SELECT number FROM samesense_entries WHERE expires <= ? AND scope = ?"
        expired = np.array(self.run(sql, time.time(), scope), np.uint64)
        size = max(SHORTEST_SHORTLIST, LISTED_FOR_EACH * count)
        codes = None
        for query, signs in zip(queries, _encoded([0] * len(queries), queries), strict=True):
            if codes is None or len(lists) > PROBES:
                near = np.argsort(-(centres.reshape(-1, len(query)) @ query), kind="stable")
                blobs = self._codes(lists[near[: max(PROBES, count // 16)]].tolist()).values()
                codes = _decoded(b"".join(blobs), len(signs))
                codes = codes[~np.isin(codes[:, 0], expired)] if len(expired) else codes
            distances = np.zeros(len(codes), np.uint64)
            for word in range(1, len(signs)):
                distances += np.bitwise_count(codes[:, word] ^ signs[word])
            ranks = ((distances + 1) << 48) - codes[:, 0]  # of equals, the newest first
            best = np.argpartition(ranks, size)[:size] if len(ranks) > size else slice(None)
            yield codes[best, 0].tolist()


def _start_log(connection: sqlite3.Connection) -> None:
    """Turn on the write-ahead log. SQLite does not wait here for a process that does the same."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)


def _encoded(numbers: list[int], vectors: Vectors) -> Codes:
    """Return a row for each entry: its number, and then its signs, 64 to a word."""
    signs = np.packbits(np.pad(vectors > 0, ((0, 0), (0, -vectors.shape[1] % 64))), axis=1)
    return np.column_stack([np.array(numbers, np.uint64), signs.view("<u8")])


def _decoded(blob: bytes, width: int) -> Codes:
    return np.frombuffer(blob, "<u8").reshape(-1, width)


def _centre(vectors: Vectors) -> Vectors:
    total: Vectors = vectors.sum(axis=0)
    return total / np.float32(max(float(np.linalg.norm(total)), 1e-12))


def _parts(vectors: Vectors, rows: Rows) -> Iterator[Rows]:
    """Halve the rows by 2-means until each part is short enough."""
    if len(rows) <= LONGEST_LIST:
        yield rows
        return
    own = vectors[rows]
    centred = own - own.mean(axis=0)
    along = centred @ centred[0]
    for _ in range(KMEANS_ROUNDS):  # towards the direction in which they spread most
        along = centred @ (np.sign(along) @ centred)
    side = along > 0
    for _ in range(KMEANS_ROUNDS):
        side = own @ (_centre(own[side]) - _centre(own[~side])) > 0
    if not 0.1 < side.mean() < 0.9:  # copies cannot be told apart, and must still be divided
        side = np.argsort(np.argsort(along, kind="stable")) < len(rows) // 2
    yield from _parts(vectors, rows[side])
    yield from _parts(vectors, rows[~side])
