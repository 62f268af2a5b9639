"""How an index's rows were read from their tables, which later tables must follow."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from samesense.errors import SamesenseError
from samesense.tables import header_key

Flags = dict[str, list[str]]  # for each flag, its columns or what it ignores

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Layout:
    """A table's header, and the places in it of the texts, the keys and the id.

    A list of texts has no header. `keys` and `ids` are None if they were given as values.
    """

    header: Sequence[str]
    texts: Sequence[int]
    keys: Sequence[int] | None
    ids: Sequence[int] | None
    force: bool = False

    def follow(self, before: Flags, ignored: set[str], index: str) -> Flags:
        """Return what the index is to record. Raise if its rows were read in another way."""
        places = {"--column": self.texts, "--within": self.keys, "--id": self.ids}
        now = {flag: [self.header[at] for at in x] for flag, x in places.items() if x is not None}
        now |= {"--column": now["--column"] or [""], "--ignore": sorted(ignored)}
        if self.force:
            return now
        changed = [x for x in now if x in before and not self._agrees(x, before[x], now[x])]
        if changed:
            raise SamesenseError(
                f"The rows of the index {index} were read with {_spelt(before, changed)}, and this "
                f"run has {_spelt(now, changed)}. Stored rows would be missed or replaced, so "
                "nothing was changed. Give the same as before, in the same order, or use a new "
                "index. If the change is meant, add --force (in Python, force=True).",
                code="other-columns",
            )
        named = {flag: names for flag, names in now.items() if any(names) or flag not in before}
        for flag in ("--column", "--within"):
            for old, new in zip(before.get(flag, ()), named.get(flag, ()), strict=False):
                if old and header_key(old) != header_key(new):
                    log.warning("The column %r takes the place of the index's %r.", new, old)
        return before | named

    def _agrees(self, flag: str, before: list[str], now: list[str]) -> bool:
        """A column may have another name, if the table no longer has the old one."""
        if flag == "--ignore":
            return before == now
        old, new = [*map(header_key, before)], [*map(header_key, now)]
        present = set(map(header_key, self.header)) - {""}
        if flag == "--id":  # some tables have none
            return old == new or present.isdisjoint(old)
        return len(old) == len(new) and all(
            a == b or (a not in present and b not in old) for a, b in zip(old, new, strict=True)
        )


def _spelt(flags: Flags, which: list[str]) -> str:
    return " and ".join(
        " ".join(f"{flag} {x!r}" if x else "one text" for x in flags[flag]) or f"no {flag}"
        for flag in which
    )
