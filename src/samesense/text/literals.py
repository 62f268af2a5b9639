"""Literals: the stretches of a text in which every character counts, such as formulas and code."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from samesense.text.lexicon import is_function_word, words
from samesense.text.scripts import PUNCTUATION, UNSPACED

Span = tuple[int, int]

SCRIPTS = "²³¹\u2070-\u209f"  # raised and lowered characters
_OPERATORS = r"=<>+*^|&%~¬±·×÷\u2190-\u22ff\u27f0-\u27ff\u2900-\u2aff"
SYMBOL = re.compile(rf"[{_OPERATORS}{SCRIPTS}#$@\\_{{}}¢-¥§°‰′″\u20a0-\u20cf]")
_PLAIN = str.maketrans(
    dict.fromkeys("−‐‑‒–﹣", "-")
    | dict.fromkeys("‘’ʼ´", "'")
    | dict.fromkeys("“”„«»", '"')
    | {"\r": " ", "\u00a0": " "}
    | {chr(0xFEE0 + code): chr(code) for code in range(0x21, 0x7F)}  # full-width forms
)
_BACKTICKS = re.compile(r"```(?:[\w+#-]*+ *+\n)?((?s:.*?))```|(?<![\w`])`(?! )([^`\n]++)`(?!`)")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|_)(?=[^\s*_./])[^\n*_]{1,300}(?<=[^\s/])(\1)(?![\w*])")
_MARKUP = re.compile(
    r"^ *+(?:[-*•▪◦‣] |#{1,6} (?=[A-Z0-9*])|(?:> ?)*> (?=[*_\[]*[^\W\d])|[-=*_|: ]{3,}+$)"
    r"|</?(?:b|i|u|p|em|strong|br ?/?)>|&nbsp;|(?<=&)amp;|[™®©•]|\[(?=[^\]\n]{1,200}\]\(http)"
    r"|\]\((?=http)|(?<!\S)--+(?= [^\W\d])|(?<=[a-z]{2})--(?=[a-z]{2})|-[LR][RSC]B-",
    re.MULTILINE,
)
_TABLE_ROW = re.compile(r"^\|.*\|$", re.MULTILINE)
_CODE = re.compile(
    r"(?<!\S)(?:--?[A-Za-z]|[~.]{0,2}/[\w.*]|(?<=cd )\.\.|\.[a-z]{2}|![a-z(]|\$[A-Za-z{]\w++(?!\$))"
    r"|(?<![\w\\])[a-z_]\w++\((?!e?s\))|\w\[|\w\w_\w|(?<!\w)_\w|==|&&|\|\||::|[-+*/]=|\w--|:\\"
    r"|(?<!\b[cC])\+\+|[a-z]\.[a-z_]\w*+\(|\{ ?[\"']|\);|(?<!\\)\b[a-z]{2,}+/[\w/]++\.[a-z]"
)
_AMPERSAND = re.compile(r"^&$|(?<=[A-Z])&(?=[A-Z])")  # "R&D"
_ASIDE = re.compile(r"[A-Za-z]++\([A-Za-z]{3,}+\)?")  # in a sentence, "pain(locking)" is no call
_FILE = re.compile(r"[\w-]\w\.[a-z][a-z0-9]{0,3}(?!\w)|\b[a-z]\.[a-z]{2,4}\b")
_SIGNED = re.compile(r"(?<![\w'])[A-Z][A-Za-z]?[0-9]?-(?![\w-])")  # "A-", "Cl-"
_RATE = re.compile(r"(?:(?<=\d )|\d++)[^\W\d]{1,4}/[^\W\d]")  # "5 mg/kg"
_TUPLE = r"[\[({] ?[-+]?[\w.∞]{1,9}(?:, ?[-+]?[\w.∞]{1,9}){1,20} ?[\])}]"
_CHUNK = re.compile(rf"(?:{_TUPLE}|\S)++")
_OF_NUMBERS = re.compile(_TUPLE.replace(r"[\w.∞]{1,9}", r"(?:[\d.]{1,9}|[\w∞])"))
_OPERATOR = re.compile(rf"[-/!:]?[{_OPERATORS}]++-?|-|//?|-->|\\(?:[a-zA-Z]++)")
_LETTERS = re.compile(r"(?<![\\A-Za-z])[A-Za-z]++")
_BETWEEN_OPERANDS = re.compile(r"[\w)] ?[-/] ?[\w(]|\d:\d|\w'*[(!]|\)[\w(]|\d ?x ?\d|π|\d[a-z]\b")
_FACTORIAL = re.compile(r"(?:\d|\b[b-z]|\))!(?=[.,?]| [a-z=])")
# Letters that no formula has: from Cyrillic to Khmer, Korean, and those without spaces.
_OTHER_PROSE = re.compile(rf"(?!\d)[\u0400-\u17ff\uac00-\ud7a3{UNSPACED}{PUNCTUATION}]")
_NEXT_IS_A_WORD = re.compile(r" [^\W\d]{2}")


class Literal(NamedTuple):
    start: int
    end: int
    code: bool


class Layout(NamedTuple):
    """`plain` is as long as the text, with ordinary marks, and spaces in place of markdown."""

    plain: str
    literals: tuple[Literal, ...]
    code_lines: tuple[Span, ...]


def layout(text: str) -> Layout:
    return _remembered(text) if len(text) <= 1000 else _layout(text)


def _layout(text: str) -> Layout:
    text = text.translate(_PLAIN)
    plain, found, lines, at = "", [], [], 0
    for marked in [*_BACKTICKS.finditer(text), None]:
        prose = _without_markdown(text[at : marked.start() if marked else None])
        found += [Literal(at + start, at + end, code) for start, end, code in _literals(prose)]
        plain += prose
        if marked:
            start, end = marked.span(marked.lastindex or 0)
            found.append(Literal(start, end, code=True))
            plain = (plain.ljust(start) + text[start:end]).ljust(at := marked.end())
    if "`" not in text:
        lines = [line.span() for line in re.finditer(".+", plain) if _is_code_line(line[0])]
    return Layout(plain, tuple(found), tuple(lines))


_remembered = lru_cache(maxsize=512)(_layout)


def _without_markdown(text: str) -> str:
    text = _TABLE_ROW.sub(lambda row: row[0].replace("|", " "), text)
    text = _MARKUP.sub(lambda found: " " * len(found[0]), text)
    return _EMPHASIS.sub(lambda found: found[0].strip(found[1]).center(len(found[0])), text)


def _has_code(text: str) -> bool:
    """A function of mathematics, or a minus before one letter of a formula, is no sign of it."""
    return any(
        found[0][:-1] not in words("symbols", "functions")
        and not (len(found[0]) == 2 and found[0][0] == "-" and _is_signed_letter(text, found))
        for found in _CODE.finditer(text)
    )


def _is_signed_letter(text: str, found: re.Match[str]) -> bool:
    return bool(SYMBOL.match(text[max(0, found.start() - 2) : found.start()]))


def _is_code_line(line: str) -> bool:
    """A sentence starts with a capital, or has a word that no program has."""
    if not _has_code(line) or re.match(r"\s*+[A-Z][a-z]++[ ,:]", line):
        return False
    unquoted = re.sub(r"""(["']).*?\1""", "", line).lower()
    return _prose_words().isdisjoint(unquoted.split()) and not _OTHER_PROSE.search(unquoted)


@cache
def _prose_words() -> frozenset[str]:
    listed = words("function", "determiners", "subjects", "auxiliaries", "relatives")
    return listed - {"a", "i", "is", "do", "all", "any", "each", "this", "where", "having"}


def _literals(text: str) -> Iterator[Literal]:
    if not text.isascii():  # or one symbol would make a literal of a whole Chinese sentence
        text = _OTHER_PROSE.sub("\n", text)
    for start, end in _runs(text):
        if text[start:end].isalpha() and text[start:end].isascii():  # most runs are plain words
            continue
        start, end = _trimmed(text, start, end)
        run = text[start:end]
        code = _has_code(run) and not _ASIDE.fullmatch(run)
        if (
            code
            or SYMBOL.search(_AMPERSAND.sub("", run))
            or _FILE.search(run)
            or _RATE.match(text, start)
            or _SIGNED.search(run)
            or _OF_NUMBERS.search(run)
            or (_BETWEEN_OPERANDS.search(run) and _is_operand(run))
        ):
            yield Literal(start, end, code)


def _runs(text: str) -> Iterator[Span]:
    """Join what stands between spaces wherever an operator, or a product, spans the gap."""
    start, last = 0, None
    for chunk in _CHUNK.finditer(text):
        if last is None or not _joins(text, last, chunk, start < last.start()):
            if last:
                yield start, last.end()
            start = chunk.start()
        last = chunk
    if last:
        yield start, last.end()


def _joins(text: str, left: re.Match[str], right: re.Match[str], goes_on: bool) -> bool:
    x, y = left[0], right[0]
    if (x.isalpha() and y.isalpha() and len(x + y) > 4) or (x == "&" and not goes_on):
        return False
    if y == "&":
        return x.islower() and _is_operand(x)
    if "\n" in text[left.end() : right.start()] or x[-1] in '.,;:?"':
        return False
    if not goes_on and len(x) > 1 and x != "at" and is_function_word(x.lower()):
        return False
    if _is_operator(x) or _is_operator(y) or x[-1] == "=" or y[0] == "=":
        return True
    if x[-1].isdigit() and y[0].isdigit():
        return False
    if x in ("a", "A", "I") and not goes_on:
        return False
    if y in ("a", "A", "I") and _NEXT_IS_A_WORD.match(text, right.end()):
        return False
    is_coefficient = x.isdigit() and re.match(r"[A-Z][a-z]?[A-Z\d₀-₉]", y)
    return bool(is_coefficient) or (_is_operand(x) and _is_operand(y))


def _is_operator(chunk: str) -> bool:
    if chunk[0] == "\\":
        return any(each.startswith(f"{chunk[1:]}=") for each in words("symbols", "latex"))
    return bool(_OPERATOR.fullmatch(chunk))


def _is_operand(chunk: str) -> bool:
    """It has numbers, single letters and functions; or a few letters together, beside a symbol."""
    most = 3 if SYMBOL.search(chunk) else 2 if re.search(r"\d[a-z]", chunk) else 1
    functions = words("symbols", "functions")
    return (
        all(len(run) <= most or run in functions for run in _LETTERS.findall(chunk))
        and not re.search(r"[^\W\x00-\u036f]{3}|\w'\w", chunk)
        and any(map(str.isalnum, chunk))
    )


def _trimmed(text: str, start: int, end: int) -> Span:
    """Leave out the quotes, brackets and stops of the sentence around it."""
    for _ in range(8):
        run = text[start:end]
        if len(run) < 2 or run == ".." or _OF_NUMBERS.fullmatch(run):
            break
        opened = sum(map(run.count, "([")) - sum(map(run.count, ")]"))
        is_factorial = _FACTORIAL.match(text, end - 2) or (run[-1] == "!" and "=" in run)
        is_inner_quote = run[-1] in "\"'" and run[1:].count(run[-1]) % 2 == 0
        if run[0] in "\"'`" or (run[0] in "([" and opened > 0):
            start += 1
        elif (
            (run[-1] in ")]" and opened < 0)
            or run[-1] in ".,;:?…`"
            or (run[-1] in "!\"'" and not (is_factorial or is_inner_quote))
        ):
            end -= 1
        elif run[0] + run[-1] in ("()", "[]") and not re.search(r"[()\[\]]", run[1:-1]):
            start, end = start + 1, end - 1
        else:
            break
    return start, end
