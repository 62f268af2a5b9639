"""The session file: its tables, its format version, and transactions on it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from urllib.parse import quote

from samesense.errors import SamesenseError

FORMAT = 1
_APPLICATION = int.from_bytes(b"SmSn")
_TABLES = (
    "CREATE TABLE session (revision INTEGER NOT NULL)",
    "INSERT INTO session VALUES (0)",
    """CREATE TABLE quizzes (
        id INTEGER PRIMARY KEY, name TEXT NOT NULL, classwork TEXT NOT NULL,
        touched INTEGER NOT NULL, hide_names INTEGER NOT NULL DEFAULT 0, step REAL,
        command_key TEXT)""",
    # Digests of the exports read, so that the same command only resumes the work.
    "CREATE TABLE files (quiz INTEGER NOT NULL, digest TEXT NOT NULL, PRIMARY KEY (quiz, digest))",
    """CREATE TABLE schemes (
        quiz INTEGER NOT NULL, question TEXT NOT NULL, text TEXT NOT NULL, points REAL NOT NULL,
        key TEXT, PRIMARY KEY (quiz, question))""",
    # Only ever added to, and undone from the end. A NULL mark takes an earlier one away.
    """CREATE TABLE marks (
        quiz INTEGER NOT NULL, revision INTEGER NOT NULL, question TEXT NOT NULL,
        person TEXT NOT NULL, text TEXT NOT NULL, mark REAL, points REAL NOT NULL,
        apart INTEGER NOT NULL)""",
    "CREATE INDEX marks_in_order ON marks (quiz, revision)",
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
)


def sqlite_uri(path: PurePath) -> str:
    """Unlike `as_uri`, keep a Windows share's server in the path, as SQLite requires."""
    return "file:///" + quote(os.fsencode(path.as_posix().removeprefix("/")), safe="/:")


class Database:
    """Every transaction has its own connection, so threads and processes may share the file."""

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser().absolute()
        self._check_header()
        with self._transaction("BEGIN IMMEDIATE", mode="rwc") as db:
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in _TABLES:
                    db.execute(statement)
            if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                raise sqlite3.DatabaseError("it is damaged")

    def _check_header(self) -> None:
        # Read as bytes: merely opening another program's database can alter it.
        if not self.path.is_file():
            return
        with self.path.open("rb") as file:
            header = file.read(100)
        if not header:
            return
        if header[:16] != b"SQLite format 3\0" or int.from_bytes(header[68:72]) != _APPLICATION:
            raise SamesenseError(
                f"{self.path} is not a review session, and was left as it is. "
                "Give --session the name of a new file.",
                code="not-a-session",
            )
        if (found := int.from_bytes(header[60:64])) > FORMAT:
            raise SamesenseError(
                f"{self.path} was saved by a newer samesense (format {found}; this one reads "
                f"{FORMAT}), and was left as it is. Upgrade samesense, or give another --session.",
                code="newer-session",
            )

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._transaction("BEGIN") as db:
            yield db

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of the block is on the disk when it ends, or none of it."""
        with self._transaction("BEGIN IMMEDIATE") as db:
            db.execute("UPDATE session SET revision = revision + 1")
            yield db

    @contextmanager
    def _transaction(self, begin: str, mode: str = "rw") -> Iterator[sqlite3.Connection]:
        uri = f"{sqlite_uri(self.path)}?mode={mode}"
        try:
            with closing(sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None)) as db:
                db.execute(begin)
                yield db
                db.execute("COMMIT")
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise  # a fault of ours, not of the file
        except sqlite3.DatabaseError as error:
            raise SamesenseError(
                f"Cannot use the session file {self.path}: {error}. Check that its folder exists "
                "and is writable and that the disk has room, or name another with --session.",
                code="cannot-write",
            ) from error
