"""One HTML page of the unsure rows and then the groups, with their differences marked."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from rapidfuzz.distance import Indel

from samesense.index.dedupe import Duplicates
from samesense.page import render_page
from samesense.results import Group, Match
from samesense.text import Token, read, tokenize
from samesense.text.reading import are_in_two_languages


def render_report(
    found: Duplicates,
    texts: Sequence[str | None],
    names: Sequence[str],
    *,
    title: str,
    summary: str,
    signature: str,
) -> str:
    """`names` says what the page calls each row."""
    members: dict[int, list[Match]] = {}
    for row, match in enumerate(found.matches):
        if match and not match.comparison.unsure:
            members.setdefault(match.index, []).append(Match(row, match.comparison))
    groups = [Group(row, tuple(members[row])) for row in sorted(members)]
    groups.sort(key=lambda group: min(each.comparison.similarity for each in group.duplicates))
    unsure = [
        (match.index, row, match.comparison)
        for row, match in enumerate(found.matches)
        if match and match.comparison.unsure
    ]
    return render_page(
        "index/report.html",
        title=title,
        summary=summary,
        signature=signature,
        texts=texts,
        names=names,
        conflicts=found.conflicts,
        unsure=sorted(unsure, key=lambda each: each[2].probability),
        groups=groups,
        differences=_differences,
        most_groups=500,
        most_members=20,
    )


def _differences(a: str, b: str) -> tuple[list[str], list[str]]:
    """Cut each text into parts, of which every second is a run of words that the other lacks."""
    if are_in_two_languages(read(a), read(b)):  # every word would be marked
        return [a], [b]
    first, second = tokenize(a), tokenize(b)
    steps = Indel.opcodes([each.norm for each in first], [each.norm for each in second])
    changes = [step for step in steps if step.tag != "equal"]
    return (
        _cut(a, (first[step.src_start : step.src_end] for step in changes)),
        _cut(b, (second[step.dest_start : step.dest_end] for step in changes)),
    )


def _cut(text: str, runs: Iterable[Sequence[Token]]) -> list[str]:
    edges = [edge for run in runs if run for edge in (run[0].start, run[-1].end)]
    return [text[start:end] for start, end in pairwise([0, *edges, len(text)])]
