"""Tables in and out, as people save them. Rows stream, and cells stay as typed."""

from samesense.tables.columns import (
    PAIR_HEADERS,
    TEXT_HEADERS,
    added_names,
    find_column,
    find_pair_columns,
    header_key,
    pair_header_names,
)
from samesense.tables.reading import read_table
from samesense.tables.table import Cell, Row, Table, cell_text
from samesense.tables.writing import TableWriter, write_table

__all__ = [
    "PAIR_HEADERS",
    "TEXT_HEADERS",
    "Cell",
    "Row",
    "Table",
    "TableWriter",
    "added_names",
    "cell_text",
    "find_column",
    "find_pair_columns",
    "header_key",
    "pair_header_names",
    "read_table",
    "write_table",
]
