"""Which rows of a table hold texts that can be judged."""

from collections.abc import Mapping

from samesense.errors import SamesenseError
from samesense.limits import check_text
from samesense.tables import Row, cell_text


def checked(row: Row, texts: Mapping[int, str]) -> Row:
    """Return the row, with an `error` if any of these columns (name by place) has no fit text."""
    if row.error:
        return row
    for at, name in texts.items():
        name = name.strip() or f"column {at + 1}"
        if isinstance(row.cells[at], list | dict):
            return row._replace(error=f"{name} holds a list or an object. Give it one text.")
        try:
            check_text(cell_text(row.cells[at]), name)
        except SamesenseError as error:
            return row._replace(error=str(error))
    return row
