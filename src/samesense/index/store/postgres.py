"""An index in PostgreSQL, searched by pgvector's HNSW. No message quotes the password."""

import re
import time
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

from samesense.errors import SamesenseError
from samesense.index.neighbours import Vectors
from samesense.index.store.base import Store, from_halves
from samesense.index.store.database import PATIENCE_SECONDS

try:
    import psycopg
except ImportError:
    raise SamesenseError(
        "An index in PostgreSQL needs psycopg. Run `pip install 'samesense[postgres]'`.",
        code="missing-extra",
    ) from None

# A scope this small is searched exactly: the graph holds every scope, and could lose its few.
EXACT_UP_TO = 5000
_WRITERS_LOCK = int.from_bytes(b"samesens")
_PATIENCE = {"connect_timeout": 10, "keepalives_idle": 30, "tcp_user_timeout": 60_000}
# With one of these in it, libpq would take part of a password for the host, and quote it.
_UNESCAPED = re.compile(r"postgresql://.*[@/?].*@", re.DOTALL)


class PostgresStore(Store):
    dialect: ClassVar[Mapping[str, str]] = {
        "parameter": "%s",
        "key": "BIGINT PRIMARY KEY",
        "clustered": "",
    }

    def __init__(self, address: str) -> None:
        super().__init__()
        try:
            self._options: dict[str, Any] = psycopg.conninfo.conninfo_to_dict(address)
        except (psycopg.Error, ValueError):
            address = ""
        if not address or _UNESCAPED.match(address) or not self._has_ports():
            raise SamesenseError(
                "The PostgreSQL address cannot be read. Write it as "
                "postgresql://USER:PASSWORD@HOST:PORT/DATABASE, with %40 for any other @, %2F "
                "for a / in the password, %3F for ? and %25 for %.",
                code="bad-option",
            )
        host, port, database = (self._options.get(x, "") for x in ("host", "port", "dbname"))
        self.name = f"postgresql://{host}{port and ':'}{port}/{database}"

    def _has_ports(self) -> bool:
        return bool(re.fullmatch(r"[\d,]*", self._options.get("port", "")))

    def _connect(self) -> Any:
        # Prepared statements would share one plan between a scope of ten and one of a million.
        options: dict[str, Any] = _PATIENCE | self._options
        return psycopg.connect(**options, autocommit=True, prepare_threshold=None)

    def _begin(self, write: bool) -> None:
        begin = (
            f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '{PATIENCE_SECONDS}s'"
            if write
            else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;"
            " SET LOCAL hnsw.iterative_scan = relaxed_order; SET LOCAL hnsw.ef_search = 100"
        )
        connection = self._connection
        try:
            connection.execute(begin)
        except psycopg.OperationalError:  # it was lost while idle, and nothing has been sent
            self._disconnect()
            self._connection.execute(begin)
        if write:
            self.run("SELECT pg_advisory_xact_lock(?)", _WRITERS_LOCK)

    def _explain(self, error: Exception) -> SamesenseError | None:
        if not isinstance(error, psycopg.Error):
            return None
        state = error.sqlstate or "08"
        cause = str(error).partition("\n")[0].rstrip(".")  # later lines may quote a user's text
        for secret in ("password", "sslpassword"):
            cause = cause.replace(self._options.get(secret) or "\0", "***")
        if state == "55P03":
            return self.busy()
        if state.startswith(("08", "28", "3D", "57P")):
            return SamesenseError(
                f"There is no connection to {self.name}: {cause}. Check the address, the password "
                "and the server, and try again.",
                code="no-connection",
            )
        return SamesenseError(
            f"Cannot use the index {self.name}: {cause}. Nothing was changed. Check that the "
            "server has pgvector 0.8 or later and room on its disk, and that this user may create "
            "and change tables.",
            code="cannot-write",
        )

    def _exists(self) -> bool:
        sql = "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = ?"
        return bool(self.run(sql, "samesense_meta"))

    def _reset_vectors(self, dimensions: int) -> None:
        for statement in (
            "CREATE EXTENSION IF NOT EXISTS vector SCHEMA public",  # for every schema's index
            "CREATE TABLE IF NOT EXISTS samesense_vectors ()",  # or another schema's would go
            "DROP TABLE samesense_vectors",
            "CREATE TABLE samesense_vectors"
            f" (number BIGINT PRIMARY KEY, scope TEXT NOT NULL, vector halfvec({dimensions:d}))",
            "CREATE INDEX ON samesense_vectors (scope)",
            "CREATE INDEX ON samesense_vectors USING hnsw (vector halfvec_ip_ops)",
        ):
            self.run(statement)

    def _add_vectors(self, scope: str, numbers: list[int], vectors: Vectors) -> None:
        self.run_many(
            "INSERT INTO samesense_vectors VALUES (?, ?, ?::halfvec)",
            ((number, scope, _literal(x)) for number, x in zip(numbers, vectors, strict=True)),
        )

    def _remove_vectors(self, numbers: list[int]) -> None:
        self.run_among("DELETE FROM samesense_vectors WHERE number IN (...)", numbers)

    def _vectors(self, numbers: list[int]) -> dict[int, Vectors]:
        sql = "SELECT number, halfvec_send(vector) FROM samesense_vectors WHERE number IN (...)"
        return {number: from_halves(data[4:], ">") for number, data in self.run_among(sql, numbers)}

    def _shortlists(self, scope: str, queries: Vectors, count: int) -> Iterator[list[int]]:
        [[size]] = self.run(
            "SELECT count(*) FROM (SELECT FROM samesense_vectors WHERE scope = ? LIMIT ?) AS few",
            *(scope, EXACT_UP_TO + 1),
        )
        # The graph serves only the bare distance, so adding 0 keeps the planner from it.
        order = "vector <#> ?::halfvec"
        order = f"({order}) + 0, number DESC" if size <= EXACT_UP_TO else order
        sql = (
            "SELECT number FROM samesense_vectors WHERE scope = ? AND number NOT IN"
            f" (SELECT number FROM samesense_entries WHERE expires <= ?) ORDER BY {order} LIMIT ?"
        )
        for query in queries:
            yield [
                number for (number,) in self.run(sql, scope, time.time(), _literal(query), count)
            ]


def _literal(vector: Vectors) -> str:
    return f"[{','.join(map('{:.5g}'.format, vector.tolist()))}]"
