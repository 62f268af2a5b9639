"""One run of `dedupe`, which the command and the function share."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import zip_longest
from typing import NamedTuple

from samesense.index.dedupe import Duplicates, find_duplicates
from samesense.index.engine import Engine, Progress, no_progress
from samesense.index.ignoring import Ignoring
from samesense.index.judge import Judge, joined
from samesense.index.products import are_products
from samesense.index.template import Fields, Template
from samesense.methods.base import BaseMethod
from samesense.results import Comparison, Match

SAMPLE = 2000  # rows, which show the template and the kind of table


@dataclass
class Records:
    """What the search needs of a table's rows. A row that is None stands alone."""

    rows: list[Fields | None] = field(default_factory=list)
    ids: list[str | int] = field(default_factory=list)
    keys: list[Hashable] = field(default_factory=list)

    def texts(self) -> Iterator[str | None]:
        return (joined(row) if row else None for row in self.rows)

    def __add__(self, other: "Records") -> "Records":
        return Records(self.rows + other.rows, self.ids + other.ids, self.keys + other.keys)


class Outcome(NamedTuple):
    """`records` has the rows from elsewhere, and from `start` on the table's own."""

    records: Records
    start: int
    found: Duplicates
    kept: list[bool]  # for each of the table's own
    products: bool  # whether the rows were read as titles of products
    replaced: Sequence[str] = ()  # the ids of stored rows that now have another text
    orphans: Sequence[str] = ()  # of earlier duplicates of the old texts


@dataclass(frozen=True)
class Job:
    method: BaseMethod
    engine: Engine
    ignoring: Ignoring = field(default_factory=lambda: Ignoring(()))
    products: bool | None = None  # with None, the rows show it
    settler: Engine | None = None
    conflicts: bool = False
    progress: Progress = no_progress

    def run(self, new: Records, order: Sequence[int], against: Records | None = None) -> Outcome:
        """Compare rows with the earlier ones in `order`, or else only with those of `against`."""
        records = against + new if against else new
        start = len(records.rows) - len(new.rows)
        rows = self.cleaned(records.rows)
        judge = self.judge_for(rows)
        found = find_duplicates(
            rows,
            judge,
            records.keys,
            [*range(start), *(start + row for row in order)],
            old=start,
            only_old=against is not None,
            conflicts=self.conflicts,
            progress=self.progress,
        )
        kept = self.finish(found, records, rows, range(start), [start + row for row in order])
        return Outcome(records, start, found, kept[start:], judge.products)

    def cleaned(self, rows: list[Fields | None]) -> list[Fields | None]:
        return [row and tuple(map(self.ignoring, row)) for row in rows] if self.ignoring else rows

    def judge_for(
        self, rows: Sequence[Fields | None], template: Sequence[str] = (), guess: bool | None = None
    ) -> Judge:
        """Learn from the rows what they share, and whether they are products.

        `template` and `guess` are what earlier runs have learnt of those two.
        """
        filled = [row for row in rows if row]
        sample = filled[:: max(1, len(filled) // SAMPLE)]
        products = self.products
        if products is None:  # a method that is blind to values is left to its own verdicts
            products = self.method.refuses_clashes and (
                are_products([row[0] for row in sample]) if guess is None else guess
            )
        learnt = Template(sample, template)
        return Judge(self.method, self.engine, learnt, products, self.settler, bool(self.products))

    def finish(
        self,
        found: Duplicates,
        records: Records,
        cleaned: list[Fields | None],
        old: Sequence[int],
        order: Sequence[int],
    ) -> list[bool]:
        """Put the matches in terms of the rows as typed, and return which rows are to be kept.

        A match is doubtful if it rests on a guess of what to ignore. A doubtful row is kept, but
        not its copies too.
        """

        @cache
        def guesses(row: int) -> tuple[str, ...]:
            fields = records.rows[row] if records.rows[row] != cleaned[row] else None
            return tuple(x for text in fields or () for x in self.ignoring.guesses(text))

        def content(row: int) -> Hashable:
            return records.keys[row], cleaned[row], guesses(row)

        kept = [match is None for match in found.matches]
        # The search took old rows that differ only in guesses for one.
        twins = {content(row): row for row in reversed(old)} if self.ignoring else {}
        doubted = set()
        for row in order:
            if (match := found.matches[row]) is None:
                continue
            other, result = twins.get(content(row), match.index), match.comparison
            if cleaned[row] == cleaned[other] and records.rows[row] != records.rows[other]:
                result = replace(result, reason="They are copies, but for what is ignored.")
            if guesses(row) != guesses(other):
                result = _doubted(result, guesses(other), guesses(row))
            if result.unsure and content(row) not in doubted:
                doubted.add(content(row))
                kept[row] = True
            if any(cleaned[at] != records.rows[at] for at in (row, other)):
                result = replace(result, evidence=())
            found.matches[row] = Match(other, result)
        return kept


def _doubted(result: Comparison, a: Sequence[str], b: Sequence[str]) -> Comparison:
    first = next(pair for pair in zip_longest(a, b) if pair[0] != pair[1])
    values = " and ".join(f'"{each}"' for each in first if each)
    reason = f"They match with {values} ignored, which may be no time or id."
    return replace(result, unsure=True, reason=reason)
