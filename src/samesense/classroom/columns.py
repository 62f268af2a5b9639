"""Columns that are in doubt, and the teacher's word on what they hold."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from samesense.classroom.sheet import Sheet, text_at
from samesense.classroom.submissions import ANSWER, QUESTION, label_number, person_columns
from samesense.errors import SamesenseError
from samesense.tables import find_column, header_key
from samesense.text.scripts import word_count
from samesense.wording import Note, listed

_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+").fullmatch
_TIME = re.compile(r"(?=.{8,48}$).*\d{2,4}\D{1,6}\d\d?[:.]\d\d\b.{0,14}").fullmatch
_SCORE = re.compile(r"(?:--|[\d.,]+) / [\d.,]+").fullmatch
POINT = Note(
    "Name the columns with --student-column and --answer-column, once for each. With a row for "
    "each answer, add --question-column.",
    "point-at-columns",
)


class Columns(NamedTuple):
    """Headings, or numbers from 1. With `question`, a row is one answer."""

    students: Sequence[str | int] = ()
    answers: Sequence[str | int] = ()
    question: str | int | None = None


class ColumnsInDoubt(SamesenseError):
    """The page shows `sheet`, for the teacher to point at."""

    def __init__(self, sheet: Sheet, why: str, code: str = "ambiguous-column") -> None:
        words = "Cannot tell what to read in {file}, whose columns are {names}. {why} {cure}"
        names = listed(sheet.columns, 30)
        said = Note(words, "which-columns", file=sheet.name, why=why, names=names, cure=POINT)
        super().__init__(said, code)
        self.sheet, self.why = sheet, why


def pointed(sheet: Sheet, columns: Columns) -> Sheet:
    """Give the columns the keys that a plain table would have. Their headings stay."""

    def place(name: str | int, flag: str) -> int:
        if isinstance(name, int) and 0 < name <= len(sheet.columns):  # even if a heading reads so
            return name - 1
        return find_column(sheet.columns, given=str(name), usual=(), flag=flag, what="it")

    students = [place(name, "--student-column") for name in columns.students]
    answers = [place(name, "--answer-column") for name in columns.answers]
    question = [place(columns.question, "--question-column")] if columns.question else []
    if not answers or (question and len(answers) > 1):
        why = "With a column of questions, one holds the answers." if answers else ""
        raise ColumnsInDoubt(sheet, why or "None was named for the answers.", "bad-option")
    if len({*students, *answers, *question}) < len(students + answers + question):
        raise ColumnsInDoubt(sheet, "One was named twice.", "bad-option")
    people, keys = person_columns(sheet), list(sheet.keys)
    long = bool(question) or (len(answers) == 1 and keys[answers[0]] in map(header_key, ANSWER))
    taken = set(map(header_key, (*ANSWER, *(QUESTION if question else ()))))
    for at, key in enumerate(keys):
        if not (at in people or key == "timestamp" or (long and key not in taken)):
            keys[at] = "notes"
    names = []
    for at in (each for each in students if each not in people):
        if _mostly(sheet, at, _EMAIL):
            keys[at] = "email"
        elif _mostly(sheet, at, _is_id):
            keys[at] = "studentid"
        else:
            names.append(at)
    parts = ("firstname", "lastname") if len(names) > 1 or "name" in keys else ("name",)
    roles = dict(zip(names, parts, strict=False)) | dict.fromkeys(question, "question")
    roles |= {at: "answer" if long else f"asked{at}" for at in answers}
    return replace(sheet, roles=tuple(roles.get(at, key) for at, key in enumerate(keys)))


def doubt_about(sheet: Sheet, at: int, *, plain: bool) -> str:
    """Say why a column that would be read as a question may be none. A form's are surer."""
    heading = sheet.columns[at].strip()
    named = f"The column {listed([heading])}"
    asks = bool(label_number(heading)) or word_count(heading) > 4 or heading.endswith((*"?？.:!",))
    if plain and holds_questions(sheet, at):
        return f"{named} seems to hold questions."
    if asks:
        return ""
    for fits, what in ((_EMAIL, "email addresses"), (_TIME, "times"), (_SCORE, "scores")):
        if _mostly(sheet, at, fits):
            return f"{named} seems to hold {what}."
    if not plain:
        return ""
    if not person_columns(sheet):
        return "No heading says who the students are."
    wordy = _mostly(sheet, at, lambda text: word_count(text) > 2)
    return "" if wordy else f"{named} may not be a question."


def holds_questions(sheet: Sheet, at: int) -> bool:
    cells = Counter(text_at(row, at) for row in sheet.rows)
    return _mostly(sheet, at, lambda text: text.endswith(("?", "？")) and cells[text] > 1)


def _is_id(text: str) -> bool:
    return " " not in text and any(map(str.isdigit, text))


def _mostly(sheet: Sheet, at: int, fits: Callable[[str], object]) -> bool:
    cells = [text for row in sheet.rows[:200] if (text := text_at(row, at))]
    return 2 * sum(len(text) < 2000 and bool(fits(text)) for text in cells) > len(cells)
