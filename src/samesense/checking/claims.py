"""From what a caller gives to the statements that are checked, within the limits."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import islice, pairwise
from typing import NamedTuple

from samesense.errors import SamesenseError
from samesense.limits import check_text, is_missing, items_of, replace_surrogates
from samesense.text import read, sentences

LONGEST_SOURCE = 200_000
MOST_CLAIMS = 200
ALIASES = 4  # of a longer list such as "UK/Britain/…", only the nearest are read

_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+")
_HEADING = re.compile(r"#{1,6}\s+(.+)|\*\*([^*]*[^*.!?])\*\*")
_LEAD = re.compile(r":[*_]*$")
_LABEL = re.compile(r"[^\s\d]+(?: [^\s\d]+)?")
_FENCE = re.compile(r"```\w*")
_PRONOUN = re.compile(
    r"^\W*(?:it|its|this|that|these|those|both|there,|such)\b|\b(?:he|she|his|her|him|they|their|them)\b",
    re.IGNORECASE,
)
_LONGEST_ALIAS = 40  # characters, on average


class Statement(NamedTuple):
    text: str
    antecedent: int | None = None  # the earlier statement that its pronouns refer to


class Request(NamedTuple):
    text: str  # "" where it is blank
    statements: list[Statement]
    question: str


def request_of(text: object, claims: object, question: object = None, where: str = "") -> Request:
    """Check a caller's input. `where` says which of many it is."""
    if isinstance(text, list | tuple):
        text = joined(text, where)
    elif is_missing(text):
        text = ""
    elif not isinstance(text, str):
        check_text(text, f"The text{where}")
    if len(str(text)) > LONGEST_SOURCE:
        raise SamesenseError(
            f"The text{where} has {len(str(text)):,} characters, and the limit is "
            f"{LONGEST_SOURCE:,}. Check it in parts.",
            code="too-long",
        )
    asked = "" if is_missing(question) else check_text(question, f"The question{where}")
    return Request(replace_surrogates(str(text)), _statements(claims, where), asked)


def joined(passages: Sequence[object], where: str = "") -> str:
    """Return retrieved passages as one text, to which the spans of the evidence then refer."""
    for at, passage in enumerate(passages):
        if not isinstance(passage, str):
            check_text(passage, f"Passage {at + 1} of the text{where}")
    return "\n\n".join(map(str, passages))


def requests_of(pairs: Iterable[Sequence[object]]) -> list[Request]:
    requests = []
    for index, pair in enumerate(items_of(pairs, "pairs")):
        is_row = isinstance(pair, Iterable) and not isinstance(pair, str | bytes | Mapping | Set)
        fields = list(islice(pair, 4)) if is_row else []
        if len(fields) not in (2, 3):
            raise SamesenseError(
                f"The item at index {index} is not a pair. Give each as (text, claims) or as "
                "(text, claims, question).",
                code="not-a-pair",
            )
        text, claims, question = (*fields, None)[:3]
        requests.append(request_of(text, claims, question, f" at index {index}"))
    return requests


def _statements(claims: object, where: str) -> list[Statement]:
    if isinstance(claims, str | bytes) or not isinstance(claims, Iterable):
        texts = _split(check_text(claims, f"The text of the claims{where}"))
    else:
        listed = enumerate(islice(items_of(claims, "claims"), MOST_CLAIMS + 1))
        texts = [check_text(each, f"Claim {at + 1}{where}").strip() for at, each in listed]
    if not texts:
        raise SamesenseError(f"There are no claims{where}. Give at least one.", code="blank")
    if len(texts) > MOST_CLAIMS:
        raise SamesenseError(
            f"There are more than {MOST_CLAIMS} claims{where}, which is the limit. Check them in "
            "parts.",
            code="too-long",
        )
    statements: list[Statement] = []
    for at, text in enumerate(texts):
        antecedent = None
        if at and _PRONOUN.search(text):
            earlier = statements[-1].antecedent
            antecedent = at - 1 if earlier is None else earlier
        statements.append(Statement(text, antecedent))
    return statements


def _split(claims: str) -> list[str]:
    """What leads a list, and a heading of a word or two, say nothing alone."""
    if aliases_of(claims):
        return [claims.strip()]
    parts = [claims[slice(*span)] for span in sentences(claims)]
    leads, found = leads_of(parts), []
    for at, (part, lead) in enumerate(zip(parts, leads, strict=True)):
        is_label = _HEADING.fullmatch(part) and _LABEL.fullmatch(_unmarked(part))
        introduces = at + 1 < len(parts) and (is_label or _LEAD.search(part))
        is_header = part.startswith("|") and lead is None and at in leads
        if any(map(str.isalnum, part)) and not (introduces or is_header or _FENCE.fullmatch(part)):
            if lead is None and at and _LEAD.search(parts[at - 1]):
                lead = at - 1
            found.append(with_lead(parts, at, lead))
    return found or [claims.strip()]


def leads_of(parts: Sequence[str]) -> list[int | None]:
    """Return, for each item of a list or row of a table, the line that it is read under."""
    leads: list[int | None] = []
    lead = None
    for at, part in enumerate(parts):
        is_row = part.startswith("|") and at and parts[at - 1].startswith("|")
        leads.append(lead if is_row or _ITEM.match(part) else None)
        if not (is_row or _ITEM.match(part)):
            is_lead = part.startswith("|") or _HEADING.fullmatch(part) or _LEAD.search(part)
            lead = at if is_lead else None
    return leads


def with_lead(parts: Sequence[str], at: int, lead: int | None) -> str:
    text = _unmarked(parts[at])
    if lead is None:
        return text
    heading = _unmarked(parts[lead])
    needs_colon = _HEADING.fullmatch(parts[lead]) and not _LEAD.search(heading)
    return f"{heading}{':' if needs_colon else ''} {text}"


def _unmarked(part: str) -> str:
    if heading := _HEADING.fullmatch(part):
        return heading[1] or heading[2]
    return part[item.end() :] if (item := _ITEM.match(part)) else part


def aliases_of(claim: str) -> list[str]:
    """Return the names in a long list of the form "a/b/c/d/e", or else none."""
    names = claim.split("/")
    is_list = len(names) > ALIASES and len(claim) < _LONGEST_ALIAS * len(names) and all(names)
    return names if is_list else []


def alternatives_of(claim: str, question: str) -> list[str]:
    """Return the answers in "six/6", of which any will do. "50 km/h" and a sentence have none."""
    if aliases_of(claim) or "/" not in claim or not question or claim.endswith("."):
        return aliases_of(claim)
    values = read(claim).quantities
    cuts = [
        at
        for at, mark in enumerate(claim)
        if mark == "/" and not any(each.start <= at < each.end for each in values)
    ]
    parts = [claim[at + 1 : end] for at, end in pairwise([-1, *cuts, len(claim)])]
    alike = len({bool(read(part).quantities) for part in parts}) == 1  # unlike "$10/month"
    return parts if cuts and alike and all(map(str.strip, parts)) else []
