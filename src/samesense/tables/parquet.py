"""Reading and writing Parquet in batches."""

import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO, Any

from samesense.errors import SamesenseError
from samesense.files import check_packing
from samesense.tables.columns import unique_names
from samesense.tables.table import Cell, Row, Table, cell_text

_BATCH_ROWS = 4096
_BATCH_CHARACTERS = 8_000_000


def _require_pyarrow(name: object) -> None:
    if not find_spec("pyarrow"):
        raise SamesenseError(
            f"{name} is Parquet, which needs pyarrow. Run `pip install 'samesense[parquet]'`.",
            code="missing-extra",
        )


def read_parquet(name: str, stream: IO[bytes], size: int, notes: list[str]) -> Table:
    """Open a Parquet file. Its cells keep their types. `size` is the file's on disk."""
    _require_pyarrow(name)
    import pyarrow.parquet

    with _reading(name):
        file = pyarrow.parquet.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        schema = file.schema_arrow
        groups = map(file.metadata.row_group, range(file.num_row_groups))
        check_packing(name, size, sum(group.total_byte_size for group in groups))

    def rows() -> Iterator[Row]:
        number = 0
        with _reading(name):
            # Few at once: a long text that is stored once is copied for every row that has it.
            for batch in file.iter_batches(64, use_threads=False):
                for cells in zip(*map(_values, batch.columns), strict=True):
                    number += 1
                    yield Row(number, cells)

    return Table(name, tuple(schema.names), rows(), notes, schema)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    import pyarrow as pa

    try:
        yield
    except (pa.ArrowException, OSError, ValueError) as error:
        raise SamesenseError(
            f"Cannot read {name} as Parquet: {str(error).strip().rstrip('.')}. "
            "Copy or export it again.",
            code="unreadable-file",
        ) from error


def _values(array: Any) -> Sequence[Cell]:
    try:
        values: list[Cell] = array.to_pylist()
    except (ValueError, OverflowError):  # nanoseconds, or a year that Python's dates lack
        values = array.cast("string").to_pylist()
    return values


class _Spool:
    """Batches held on disk, because the last row can change the type of a column."""

    def __init__(self, file: IO[bytes], names: list[str], hints: list[Any]) -> None:
        self._file = file
        self._names = names
        self._hints = hints
        self._types = list(hints)
        self._rows: list[Sequence[Cell]] = []
        self._characters = 0
        self._sizes: list[int] = []

    def write(self, cells: Sequence[Cell]) -> None:
        self._rows.append(tuple(cells))
        self._characters += sum(len(cell) for cell in cells if isinstance(cell, str | bytes))
        if len(self._rows) >= _BATCH_ROWS or self._characters >= _BATCH_CHARACTERS:
            self._flush()

    def _flush(self) -> None:
        import pyarrow as pa

        if not self._rows:
            return
        arrays = list(map(_array, zip(*self._rows, strict=True), self._hints))
        self._types = [_common(x, y.type) for x, y in zip(self._types, arrays, strict=True)]
        batch = pa.record_batch(arrays, names=self._names)
        buffer = pa.BufferOutputStream()
        with pa.ipc.new_stream(buffer, batch.schema) as stream:
            stream.write_batch(batch)
        self._sizes.append(self._file.write(buffer.getvalue()))
        self._rows, self._characters = [], 0

    def save(self, out: IO[bytes]) -> None:
        import pyarrow as pa
        import pyarrow.parquet

        self._flush()
        types = [pa.string() if kind is None else kind for kind in self._types]
        schema = pa.schema(zip(self._names, types, strict=True))
        self._file.seek(0)
        with pyarrow.parquet.ParquetWriter(out, schema) as writer:
            for size in self._sizes:
                batch = pa.ipc.open_stream(self._file.read(size)).read_next_batch()
                arrays = list(map(_converted, batch.columns, types))
                writer.write_batch(pa.record_batch(arrays, schema=schema))


@contextmanager
def parquet_sink(
    path: Path, columns: Sequence[str], types: Mapping[str, type], like: Table | None
) -> Iterator[Callable[[Sequence[Cell]], None]]:
    """Yield a function that adds a row; the file is put together when the block ends."""
    _require_pyarrow("The output")
    import pyarrow as pa

    arrow = {str: pa.string(), float: pa.float64(), int: pa.int64(), bool: pa.bool_()}
    kept = {field.name: field.type for field in like.schema} if like and like.schema else {}
    hints = [arrow[types[name]] if name in types else kept.get(name) for name in columns]
    with tempfile.TemporaryFile() as file:
        spool = _Spool(file, unique_names(columns), hints)
        yield spool.write
        with path.open("wb") as out:
            spool.save(out)


def _array(cells: Sequence[Cell], hint: Any) -> Any:
    """Use the type asked for, else the cells' own; a mixed or nested column becomes text."""
    import pyarrow as pa

    kinds = set(map(type, cells)) - {type(None)}
    misfit = (pa.ArrowException, OverflowError, TypeError, ValueError)
    if hint is not None and not (float in kinds and pa.types.is_integer(hint)):
        with suppress(*misfit):
            if str in kinds and pa.types.is_temporal(hint):  # as `_values` left them
                return pa.array([None if c is None else cell_text(c) for c in cells]).cast(hint)
            return pa.array(cells, hint)
    if (len(kinds) < 2 or kinds == {int, float}) and not kinds & {dict, list, tuple}:
        with suppress(*misfit):
            return pa.array(cells)
    return _texts(cells)


def _texts(cells: Sequence[Cell]) -> Any:
    import pyarrow as pa

    return pa.array([None if cell is None else cell_text(cell) for cell in cells], pa.string())


def _common(so_far: Any, new: Any) -> Any:
    import pyarrow as pa

    if new == pa.null():
        return so_far
    if so_far is None or so_far == new:
        return new
    return pa.float64() if {so_far, new} == {pa.int64(), pa.float64()} else pa.string()


def _converted(array: Any, kind: Any) -> Any:
    if array.type == kind:
        return array
    return _texts(_values(array)) if kind == "string" else array.cast(kind, safe=False)
