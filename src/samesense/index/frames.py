"""What `dedupe` takes and gives in Python: lists, lists of dicts, and pandas and Polars frames."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import compress
from typing import TYPE_CHECKING, Any

from samesense.errors import SamesenseError
from samesense.limits import check_text, is_missing, items_of, replace_surrogates
from samesense.results import Comparison, Conflict, Group, Match

if TYPE_CHECKING:
    from samesense.index.job import Outcome, Records


class Groups(list[Group]):
    """The groups that `dedupe` found, and the rest of what the command writes.

    `duplicate_of`, `comparisons` and `unsure` have an item for each row. A row that matches one in
    `against` or in an index is in no group, and `duplicate_of` has that row's position or id.
    `kept` is the list or frame that was given, without its sure duplicates. `conflicts` has
    `(a, b, comparison)` for rows that contradict each other, if they were asked for.
    """

    duplicate_of: list[str | int | None]
    comparisons: list[Comparison | None]
    unsure: list[bool]
    kept: Any
    conflicts: list[Conflict]


class Source:
    """A caller's rows."""

    def __init__(self, given: Any, name: str = "text") -> None:
        if hasattr(given, "collect"):
            raise SamesenseError("The frame is lazy. Give its .collect().", code="not-a-list")
        self._name, self.columns = name, list(getattr(given, "columns", ()))
        self.is_table = self._is_frame = hasattr(given, "columns")
        has_own_filter = self._is_frame or hasattr(given, "iloc") or hasattr(given, "to_frame")
        self._items = [] if self._is_frame else list(items_of(given, "texts"))
        self._given: Any = given if has_own_filter else self._items
        if self._items and all(isinstance(each, Mapping) for each in self._items):
            self.is_table = True
            self.columns = list(dict.fromkeys(key for each in self._items for key in each))

    def __len__(self) -> int:
        return len(self._given)

    def column(self, name: object, option: str) -> list[Any]:
        if not len(self):
            return []
        if not self.is_table:
            raise SamesenseError(
                f"{option} names a column, and a list of texts has none. Give a frame, or a list "
                "of dicts.",
                code="bad-option",
            )
        at = self._place(name, option)
        if not self._is_frame:
            return [each.get(self.columns[at]) for each in self._items]
        is_pandas = hasattr(self._given, "iloc")
        return list(self._given.iloc[:, at] if is_pandas else self._given[self.columns[at]])

    def places(self, names: Any, option: str) -> list[int]:
        """Return where these columns are. A list of texts has none."""
        has_columns = self.is_table and len(self)
        return [self._place(name, option) for name in _listed(names)] if has_columns else []

    def _place(self, name: object, option: str) -> int:
        from samesense.tables import TEXT_HEADERS, find_column

        return find_column(
            [*map(str, self.columns)],
            given=None if name is None else str(name),
            usual=TEXT_HEADERS,
            flag=option,
            what=f"the {self._name}" if option == "columns=" else "it",
        )

    def records(self, columns: str | Sequence[str] | None, within: Any) -> "Records":
        from samesense.index.job import Records
        from samesense.tables import cell_text

        rows: list[tuple[str, ...] | None] = []
        if self.is_table or columns is not None:
            names = [None] if columns is None else _listed(columns)
            cells = zip(*(self.column(name, "columns=") for name in names), strict=True)
            for at, row in enumerate(cells):
                texts = tuple(
                    "" if is_missing(x) else replace_surrogates(cell_text(x)) for x in row
                )
                if any(texts):
                    check_text("\n".join(texts), f"The {self._name} at index {at}")
                rows.append(texts if any(texts) else None)
        else:
            rows = [
                None if is_missing(text) else (check_text(text, f"The {self._name} at index {at}"),)
                for at, text in enumerate(self._items)
            ]
        return Records(rows, list(range(len(self))), self._keys(within))

    def names_columns(self, within: Any) -> bool:
        if isinstance(within, str):
            return self.is_table or not len(self)
        is_texts = isinstance(within, list | tuple) and all(isinstance(x, str) for x in within)
        is_one_each = is_texts and isinstance(within, list) and len(within) == len(self)
        return self.is_table and is_texts and (not is_one_each or {*within} <= {*self.columns})

    def _keys(self, within: Any) -> list[Hashable]:
        from samesense.index.preference import key_of

        if self.names_columns(within):
            columns = [self.column(name, "within=") for name in _listed(within)]
            return [key_of([column[row] for column in columns]) for row in range(len(self))]
        is_many = isinstance(within, Iterable) and not isinstance(within, str)
        given = items_of(within, "keys") if is_many else [within] * len(self)
        keys = [None if is_missing(key) else key for key in given]
        if len(keys) != len(self) or not all(isinstance(key, Hashable) for key in keys):
            raise SamesenseError(
                f"within needs one key for each of the {len(self):,} texts, and has {len(keys):,}. "
                "Give each as a text, a number or a tuple.",
                code="bad-option",
            )
        return keys

    def order(self, prefer: str, records: "Records") -> Sequence[int]:
        from samesense.index.preference import preferred_column, preferred_order

        column = preferred_column(str(prefer), "prefer")
        cells = self.column(column, "prefer=") if column else []
        return preferred_order(prefer, records.rows, cells, "prefer")

    def groups(self, outcome: "Outcome") -> Groups:
        start, ids = outcome.start, outcome.records.ids
        matches = outcome.found.matches[start:]
        members: dict[int, list[Match]] = {row: [] for row, x in enumerate(matches) if x is None}
        for row, match in enumerate(matches):
            if match and match.index - start in members:
                members[match.index - start].append(Match(row, match.comparison))
        groups = Groups(Group(row, tuple(duplicates)) for row, duplicates in members.items())
        groups.duplicate_of = [ids[match.index] if match else None for match in matches]
        groups.comparisons = [match.comparison if match else None for match in matches]
        groups.unsure = [bool(match and match.comparison.unsure) for match in matches]
        groups.conflicts = [Conflict(ids[a], ids[b], x) for a, b, x in outcome.found.conflicts]
        groups.kept = self._filtered(outcome.kept)
        return groups

    def _filtered(self, kept: list[bool]) -> Any:
        if isinstance(self._given, list):
            return list(compress(self._given, kept))
        if hasattr(self._given, "iloc"):
            return self._given.iloc[list(compress(range(len(kept)), kept))]
        if hasattr(self._given, "filter"):
            return self._given.filter(kept) if kept else self._given
        return list(compress(self._items, kept))


def _listed(names: Any) -> list[Any]:
    return list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [names]
