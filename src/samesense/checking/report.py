"""Showing checks to people, failures first: as lines for a terminal, and as one HTML page."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from samesense.checking.result import Check, Claim
from samesense.page import render_page
from samesense.results import Evidence
from samesense.wording import counted

MOST_ROWS = 500
EXCERPT = 2000  # characters of a text that the page keeps
_GRAVEST_FIRST = ("contradicted", "missing", "not judged", "supported")


def failures_first(result: Check) -> list[Claim]:
    return sorted(result.claims, key=lambda claim: _GRAVEST_FIRST.index(claim.verdict))


def passages(claim: Claim) -> Iterator[tuple[Evidence, list[str]]]:
    """Yield the passages in the text's order, cut into parts of which every second clashes."""
    in_order = sorted(claim.evidence, key=lambda each: each.start)
    words = [each for each in in_order if each.kind != "passage"]
    for passage in (each for each in in_order if each.kind == "passage"):
        parts, done = [], 0
        for start, end in ((x.start - passage.start, x.end - passage.start) for x in words):
            if done <= start and end <= len(passage.text):
                parts += [passage.text[done:start], passage.text[start:end]]
                done = end
        yield passage, [*parts, passage.text[done:]]


def claim_lines(claim: Claim, called: str) -> Iterator[str]:
    """Yield a claim, its passages with clashing words in brackets, and why it fails, if it does.

    `called` is what the reader calls the checked text.
    """
    doubt = ", unsure" if claim.unsure else ""
    yield f"  {claim.verdict} ({claim.probability:.2f}{doubt}): {_one_line(claim.text)}"
    for passage, parts in passages(claim):
        marked = "".join(f"[{part}]" if at % 2 else part for at, part in enumerate(parts))
        yield f"    {called}[{passage.start}:{passage.end}]: {_one_line(marked)}"
    if claim.verdict != "supported":
        yield f"    {claim.reason}"


def _one_line(text: str) -> str:
    return " ".join(text.split())


class _Entry(NamedTuple):
    rank: tuple[int, float]
    row: int
    result: Check | None
    error: str = ""
    excerpt: str = ""
    length: int = 0
    question: str = ""
    id: str = ""


class Report:
    """Counts a table's results, and keeps only the worst, so that memory stays flat."""

    def __init__(self) -> None:
        self.counts = Counter[str]()
        self._unsure = 0
        self._entries: list[_Entry] = []

    def add(self, row: int, text: str, question: str, result: Check, id: str = "") -> None:
        self._unsure += result.unsure
        rank = _GRAVEST_FIRST.index(result.verdict), result.probability
        self._keep(_Entry(rank, row, result, "", text[:EXCERPT], len(text), question, id))

    def add_error(self, row: int, error: str, id: str = "") -> None:
        self._keep(_Entry((_GRAVEST_FIRST.index("not judged"), 0), row, None, error, id=id))

    def _keep(self, entry: _Entry) -> None:
        self.counts[_GRAVEST_FIRST[entry.rank[0]]] += 1
        self._entries.append(entry)
        if len(self._entries) > 2 * MOST_ROWS:
            self._entries = sorted(self._entries)[:MOST_ROWS]

    def summary(self) -> str:
        found = [f"{self.counts[name]:,} {name}" for name in _GRAVEST_FIRST if self.counts[name]]
        doubt = f" Unsure of {self._unsure:,}." if self._unsure else ""
        total = counted(self.counts.total(), "row")
        return f"{total}: {', '.join(found)}.{doubt}" if found else "The table has no rows."

    def page(self, title: str, signature: str) -> str:
        return render_page(
            "checking/report.html",
            title=title,
            summary=self.summary(),
            total=self.counts.total(),
            entries=sorted(self._entries)[:MOST_ROWS],
            failures_first=failures_first,
            passages=passages,
            signature=signature,
        )
