"""The leading apostrophe that stops a spreadsheet from running a CSV cell as a formula."""

import re

# Apostrophes already there are part of the pattern, so that escaping can always be undone.
_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@])")
_HARMLESS = re.compile(r" *(?:-|[+-](?:\d+(?:[.,]\d+)*\.?|[.,]\d+)(?:[eE][+-]?\d+)?) *", re.ASCII)


def needs_apostrophe(text: str) -> bool:
    """Whether `text` starts like a formula, and is neither a plain number nor a lone dash."""
    return bool(_FORMULA.match(text)) and not _HARMLESS.fullmatch(text)


def without_apostrophe(text: str) -> str:
    """Undo our escaping, and that of exports which escape negative numbers too."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
