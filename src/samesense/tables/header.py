"""Finding the header of a sheet or a delimited file, under any title."""

from collections import Counter
from collections.abc import Collection, Sequence

from samesense.tables.columns import header_key
from samesense.tables.table import Cell, Row, cell_text, is_blank

SAMPLE_ROWS = 60


def find_header(rows: Sequence[Row], expect: Collection[str]) -> int:
    """Return the index of the header in `rows`, a file's first rows that are not empty."""
    by_shape = _by_shape(rows)
    counts = [matches(row, expect) for row in rows]
    by_name = counts.index(max(counts))
    if not counts[by_name]:
        return by_shape
    if counts[by_shape] and by_name != by_shape:
        return by_name if counts[by_name] > counts[by_shape] == 1 else by_shape
    # Further down, one cell that reads "answer" is more likely data than a header.
    convincing = by_name <= by_shape or counts[by_name] > 1 or _after_gap(rows, by_name)
    return by_name if convincing else by_shape


def matches(row: Row, expect: Collection[str]) -> int:
    """Count the expected names, as `header_key` gives them, that a row holds."""
    names = {header_key(cell) for cell in row.cells if isinstance(cell, str) and len(cell) < 1000}
    return len(names.intersection(expect))


def looks_like_header(row: Row) -> bool:
    """Whether most cells are short labels, not numbers or sentences."""
    texts = [cell_text(cell).strip() for cell in row.cells if not is_blank(cell)]
    labels = sum(
        len(text.split()) <= 4 and text[-1] not in ".?!" and any(map(str.isalpha, text))
        for text in texts
        if text
    )
    return labels > len(texts) / 2


def skipped_note(header: int, rows: Sequence[Row]) -> list[str]:
    """Say that rows above the header are left out, if any are."""
    if not header:
        return []
    above = "1 row" if header == 1 else f"{header} rows"
    return [f"The header is row {rows[header].number}; left out {above} above it."]


def extent(cells: Sequence[Cell]) -> int:
    """Return how many cells there are up to the last one that is filled."""
    return next((at for at in range(len(cells), 0, -1) if not is_blank(cells[at - 1])), 0)


def _by_shape(rows: Sequence[Row]) -> int:
    """Pass over the narrow rows at the top: titles, comments and "Exported by" lines."""
    extents = [extent(row.cells) for row in rows]
    usual = max(Counter(extents).items(), key=lambda item: item[::-1])[0]
    wide = next(at for at, width in enumerate(extents) if width >= usual)
    for at, row in enumerate(rows[: wide + 1]):
        aside = _after_gap(rows, wide) or cell_text(row.cells[0]).startswith("#")
        if at == wide or (extents[at] > usual / 2 and not aside):
            prose = any(cell_text(cell).startswith(" ") for cell in row.cells[1:])  # "Yes, sir"
            return at if looks_like_header(row) and not prose else 0
    return 0


def _after_gap(rows: Sequence[Row], at: int) -> bool:
    return at > 0 and rows[at].number > rows[at - 1].number + 1
