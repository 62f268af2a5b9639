"""A text prepared for the quantity parsers, with every offset unchanged."""

import re
import string

_PLAIN = str.maketrans(
    dict.fromkeys("−‐‑–", "-")
    | dict.fromkeys("\u00a0\t\n\r", " ")
    | {"\u2009": "\u202f", "’": "'", "μ": "µ", "º": "°", "⁄": "/"}
    | {chr(0xFEE0 + code): chr(code) for code in range(0x21, 0x7F)}  # full-width forms
)
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_NEXT_WORD = re.compile(r"(?: {1,3}|-)([a-z]{1,20})(?!\w)")
_WORD = re.compile(r"[a-z]{1,20}(?![\w'])")
_LOOK_BACK = 40


class Source:
    """`plain` has ordinary digits, dashes and spaces; `lower` has no ASCII capitals either."""

    def __init__(self, text: str) -> None:
        self.plain = text.translate(_PLAIN)
        self.lower = self.plain.translate(_LOWER)  # str.lower can change the length

    def word_at(self, at: int) -> tuple[str, int]:
        """Return the word that starts at `at`, and its end; or "" and `at`."""
        found = _WORD.match(self.lower, at)
        return (found[0], found.end()) if found else ("", at)

    def word_after(self, at: int) -> tuple[str, int]:
        """Return the word after a space or hyphen at `at`, and its end; or "" and `at`."""
        found = _NEXT_WORD.match(self.lower, at)
        return (found[1], found.end()) if found else ("", at)

    def words_before(self, at: int) -> list[str]:
        """Return the three space-separated pieces before `at`, the nearest last."""
        return ["", "", "", *self.lower[max(0, at - _LOOK_BACK) : at].split()][-3:]

    def ends_word(self, at: int) -> bool:
        return not self.lower[at : at + 1].isalnum()
