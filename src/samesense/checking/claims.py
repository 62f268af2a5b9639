"""From what a caller gives to the statements that are checked, within the limits."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from itertools import islice, pairwise
from typing import NamedTuple

from samesense.checking.outline import introduces, is_label, leads_of, with_leads
from samesense.errors import SamesenseError
from samesense.limits import check_text, is_missing, items_of, replace_surrogates
from samesense.text import read, sentences
from samesense.text.detection import ENGLISH
from samesense.text.reading import language_of, pronouns_in

LONGEST_SOURCE = 200_000
MOST_CLAIMS = 200
ALIASES = 4  # of a longer list such as "UK/Britain/…", only the nearest are read

_PATH = re.compile(r"(?:^|\s)/\w+/")
_FENCE = re.compile(r"```\w*")
_PRONOUN = re.compile(
    r"^\W*(?:it|its|this|that|these|those|both|there(?=,)|such)\b|\b(?:he|she|his|her|him|they|their|them)\b",
    re.IGNORECASE,
)
_LONGEST_ALIAS = 40  # characters, on average


class Statement(NamedTuple):
    text: str
    antecedent: int | None = None  # the earlier statement that its pronouns refer to


class Request(NamedTuple):
    text: str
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
    return Request(replace_surrogates(str(text)), _statements(claims, asked, where), asked)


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


def _statements(claims: object, question: str, where: str) -> list[Statement]:
    if isinstance(claims, str | bytes) or not isinstance(claims, Iterable):
        whole = check_text(claims, f"The text of the claims{where}")
        texts = [whole.strip()] if question and aliases_of(whole) else _split(whole)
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
    language = language_of(" ".join(texts)).CODE if len(texts) > 1 else ENGLISH
    for at, text in enumerate(texts):
        antecedent = None
        if at and (_PRONOUN.search(text) if language == ENGLISH else pronouns_in(text, language)):
            earlier = statements[-1].antecedent
            antecedent = at - 1 if earlier is None else earlier
        statements.append(Statement(text, antecedent))
    return statements


def _split(claims: str) -> list[str]:
    """What leads a list, and a heading of a word or two, say nothing alone."""
    spans = sentences(claims)
    parts = [claims[slice(*span)] for span in spans]
    leads, found = leads_of(claims, spans), []
    waiting: list[int] = []  # lines that end in a colon, until a statement takes them up
    for at, (part, above) in enumerate(zip(parts, leads, strict=True)):
        has_next = at + 1 < len(parts)
        is_header = has_next and part.startswith("|") and at in leads[at + 1]
        if has_next and introduces(part):
            waiting.append(at)
        elif any(map(str.isalnum, part)) and not (
            (has_next and is_label(part)) or is_header or _FENCE.fullmatch(part)
        ):
            found.append(with_leads(parts, at, sorted({*waiting, *above})))
            waiting = []
    return found + [parts[at] for at in waiting] or [claims.strip()]


def aliases_of(answer: str) -> list[str]:
    """Return the names in a long list of the form "a/b/c/d/e", or else none."""
    names = _between_slashes(answer)
    return names if len(names) > ALIASES and len(answer) < _LONGEST_ALIAS * len(names) else []


def alternatives_of(answer: str) -> list[str]:
    """Return the answers in "six/6", of which any will do. "50 km/h" and a sentence have none."""
    parts = _between_slashes(answer)
    if len(parts) > ALIASES or answer.endswith("."):
        return aliases_of(answer)
    kinds = {bool(read(part).quantities) for part in parts}  # "$10/month" has two
    return parts if len(kinds) == 1 else []


def _between_slashes(text: str) -> list[str]:
    """The slashes of a date, a unit or a path part nothing."""
    if "/" not in text or _PATH.search(text):
        return []
    inside = {at for each in read(text).quantities for at in range(each.start, each.end)}
    cuts = [at for at, mark in enumerate(text) if mark == "/" and at not in inside]
    parts = [text[at + 1 : end] for at, end in pairwise([-1, *cuts, len(text)])]
    return parts if cuts and all(map(str.strip, parts)) else []
