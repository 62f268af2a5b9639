"""Reading markdown's structure: the lines that a list's item or a table's row stands under."""

import re
from collections.abc import Sequence

_LONGEST_LEAD, _DEEPEST = 400, 3  # characters and levels: leads are copied to each of their items
_ITEM = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+")
_HEADING = re.compile(r"#{1,6}\s++(.+)|\*\*([^*]*[^*.!?])\*\*")
_COLON = re.compile(r":[*_]*$")
_LABEL = re.compile(r"[^\s\d]+(?: [^\s\d]+)?")
_STRUCK_OUT = re.compile(r"~~[^~\n]{1,200}~~")


def unstruck(text: str) -> str:
    """Put spaces in place of what is struck out, so that no offset moves."""
    return _STRUCK_OUT.sub(lambda struck: " " * len(struck[0]), text)


def leads_of(text: str, spans: Sequence[tuple[int, int]]) -> list[list[int]]:
    """Return, for each sentence, the sentences that it is read under, the outermost first."""
    leads: list[list[int]] = []
    open_leads: list[tuple[int, int]] = []  # each with its indentation
    before, done, is_listed = "", 0, False
    for at, (start, end) in enumerate(spans):
        part, (_, new_line, indent) = text[start:end], text[done:start].rpartition("\n")
        is_item = bool(_ITEM.match(part))
        if is_listed and not (new_line or is_item):  # an item's second sentence
            leads.append(leads[-1])
        elif is_listed := is_item or (part.startswith("|") and before.startswith("|")):
            open_leads = [each for each in open_leads if each[0] < len(indent)][:_DEEPEST]
            leads.append([lead for _, lead in open_leads])
            open_leads += [(len(indent), at)] * (is_item and len(part) <= _LONGEST_LEAD)
        else:
            leads.append([])
            is_lead = part.startswith("|") or _HEADING.fullmatch(part) or _COLON.search(part)
            open_leads = [(-1, at)] if is_lead and len(part) <= _LONGEST_LEAD else []
        before, done = part, end
    return leads


def is_label(part: str) -> bool:
    """Whether it is a heading of a word or two."""
    return bool(_HEADING.fullmatch(part) and _LABEL.fullmatch(_unmarked(part)))


def introduces(part: str) -> bool:
    return len(part) <= _LONGEST_LEAD and bool(_COLON.search(part))


def with_leads(parts: Sequence[str], at: int, leads: Sequence[int]) -> str:
    above = (_unmarked(parts[lead]) for lead in leads)
    worded = (x if _COLON.search(x) or x.endswith((*".!?|",)) else f"{x}:" for x in above)
    return " ".join([*worded, _unmarked(parts[at])])


def _unmarked(part: str) -> str:
    if heading := _HEADING.fullmatch(part):
        return heading[1] or heading[2]
    return part[item.end() :] if (item := _ITEM.match(part)) else part
