"""Every text in a file: a line each of a .txt file, or the text columns of a table."""

import os
from collections.abc import Iterator
from pathlib import Path

from samesense.errors import SamesenseError
from samesense.tables.columns import TEXT_HEADERS, header_key, pair_header_names
from samesense.tables.reading import read_lines, read_table
from samesense.tables.table import cell_text


def read_texts(path: str | os.PathLike[str]) -> Iterator[tuple[int, str]]:
    """Yield each with the number of its row."""
    if Path(path).name.lower().removesuffix(".gz").endswith(".txt"):
        yield from enumerate(read_lines(path), 1)
        return
    usual = [*TEXT_HEADERS, *pair_header_names()]
    with read_table(path, expect=usual) as table:
        keys = set(map(header_key, usual))
        columns = [at for at, name in enumerate(table.columns) if header_key(name) in keys]
        if not columns and len(table.columns) > 1:
            raise SamesenseError(
                f"Cannot tell which column of {table.name} holds the texts. Name it text (or two "
                "of them text_a and text_b), or give a .txt file with a text on each line.",
                code="missing-column",
            )
        for row in table.rows:
            if row.error:
                raise SamesenseError(f"Row {row.number} of {table.name}: {row.error}", "bad-row")
            yield from ((row.number, cell_text(row.cells[at])) for at in columns or [0])
