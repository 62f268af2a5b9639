"""`samesense grade`, as a teacher uses it. A fake method stands in, but for the last test."""

import csv
import io
import shutil
from pathlib import Path

import openpyxl
import pytest

import samesense
from samesense.results import Comparison

QUIZ = ("grade", "moodle_responses.csv", "--key", "key.csv")
KEY = "question,reference,points\nWhy does ice float?,Ice is less dense than water.,2\n"
RIGHT, WRONG = "Ice is less dense than water.", "Penguins push upwards from below."


class Overlap:
    signature = "overlap:1"

    def compare(self, pairs, *, explain=False):
        shares = [len(set(a.split()) & set(b.split())) / len(set(b.split())) for a, b in pairs]
        return [
            Comparison(
                similarity=share,
                probability=share,
                verdict="same" if share > 0.6 else "different",
                reason="",
            )
            for share in shares
        ]


@pytest.fixture(autouse=True)
def folder(fixtures, tmp_path, monkeypatch):
    shutil.copytree(fixtures / "exports", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("samesense.cli.grade.load_scorer", lambda args: samesense.load(Overlap()))
    Path("ice.csv").write_text(KEY)


@pytest.fixture
def grade(command):
    """Mark a table against the key about ice, and return the rows."""

    def run(text, *flags):
        Path("quiz.csv").write_text(text, "utf-8")
        status, out, err = command("grade", "quiz.csv", "--key", "ice.csv", *flags)
        assert status == 0, err
        return rows(out)

    return run


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def correct(path, **cells):
    book = openpyxl.load_workbook(path)
    for place, value in cells.items():
        book["Answers"][place] = value
    book.save(path)


def test_a_row_an_answer_on_stdout_and_the_signature_last(command):
    status, out, err = command(*QUIZ)
    assert (status, len(rows(out))) == (0, 18)
    assert out.startswith("student,question,answer,mark,credit,verdict,review,feedback,")
    assert [(row["mark"], row["total"]) for row in rows(out)[:2]] == [
        ("1.0", "5.0"),
        ("2.0", "5.0"),
    ]
    assert "18 answers of 6 students" in err and err.splitlines()[-1].startswith("overlap:1")


def test_step_rounds_marks(command):
    marks = [
        {float(row["mark"]) for row in rows(command(*QUIZ, *f)[1])} for f in ([], ["--step=1"])
    ]
    assert not marks[0] <= {0, 1, 2} and marks[1] <= {0, 1, 2}


def test_a_plain_table_needs_no_key_and_keeps_every_row_and_column(command):
    table = [
        ["id", "Question", "reference", "answer", "mark"],
        ["007", "Why?", RIGHT, f" {RIGHT} ", "1.50"],
        ["007", "Why?", RIGHT, f" {RIGHT} ", "1.50"],
        ["008", "How?", "", "Somehow.", ""],
        ["009", "Why?", RIGHT, "long " * 5000, ""],
        ["010", "Why?", "", "", ""],
    ]
    Path("own.csv").write_text("\n".join(map(",".join, table)))
    status, out, err = command("grade", "own.csv")
    assert (status, [row[:5] for row in csv.reader(io.StringIO(out))]) == (0, table)
    assert [row["samesense_mark"] for row in rows(out)] == ["1.0", "1.0", "", "", "0.0"]
    assert "no right answer" in rows(out)[2]["error"]
    assert "20,000" in rows(out)[3]["error"] and rows(out)[3]["review"] == "true"
    assert "2 rows could not be judged" in err


@pytest.mark.parametrize(
    ("attempt", "marks"),
    [("first", "0.0"), ("last", "0.0"), ("best", "2.0"), ("all", "0.0 2.0 0.0")],
)
def test_attempt_chooses(grade, attempt, marks):
    tries = "".join(f"a@example.org,{text}\n" for text in (WRONG, RIGHT, "No idea"))
    found = grade("Email,Why does ice float?\n" + tries, "--attempt", attempt)
    assert [row["mark"] for row in found] == marks.split()


def test_a_repeated_row_of_a_plain_table_counts_once_in_the_total(grade):
    tries = "".join(f"a@example.org,Why does ice float?,{text}\n" for text in (RIGHT, RIGHT))
    assert [row["total"] for row in grade("email,question,answer\n" + tries)] == ["2.0", "2.0"]


def test_points_that_the_platform_gave_are_not_taken_away_unseen(grade):
    header = "name,id,section_id,1: Why does ice float?,2.0,2: Pick one,1.0\n"
    first, second = grade(f"{header}A,1,5,{WRONG},2.0,b,1.0\n")
    assert (first["review"], "The platform gave it 2" in first["feedback"]) == ("true", True)
    assert (second["mark"], "platform's own mark" in second["error"]) == ("1.0", True)


def test_from_template_to_marks(command):
    assert command("grade", "google_forms_quiz.csv", "--key-template", "new.xlsx")[0] == 0
    assert "Fill in its column" in command("grade", "google_forms_quiz.csv", "--key", "new.xlsx")[2]
    book = openpyxl.load_workbook("new.xlsx")
    book.active["D2"], book.active["C3"] = "The list must be sorted.", 0
    book.save("new.xlsx")
    _, out, err = command("grade", "google_forms_quiz.csv", "--key", "new.xlsx")
    assert [(row["mark"], bool(row["error"])) for row in rows(out)[:3]] == [
        ("1.0", False),
        ("", False),
        ("", True),
    ]
    assert 'no right answer for "What is the difference' in err


def test_corrections_in_the_workbook_last_and_reach_the_gradebook(command):
    command(*QUIZ, "-o", "marks.xlsx")
    correct("marks.xlsx", D2=0.5, I3="x", J4="Good work.")
    for _ in range(2):
        flags = ("--marked", "marks.xlsx", "-o", "marks.xlsx", "--gradebook", "up.csv")
        assert "Took 2 marks of yours" in command(*QUIZ, *flags)[2]
    first = rows(Path("up.csv").read_text("utf-8"))[0]
    assert first["Short answers"] == "4.50" and "Good work." in first["Short answers feedback"]


def test_a_correction_is_learnt_from_and_is_not_taken_for_the_teachers(grade):
    quiz = f"student,Why does ice float?\nA,{WRONG}\nB,{WRONG}\n"
    grade(quiz, "-o", "marks.xlsx")
    correct("marks.xlsx", D2=2)
    grade(quiz, "--marked", "marks.xlsx", "-o", "marks.xlsx")
    found = grade(quiz, "--marked", "marks.xlsx")
    assert [(row["mark"], row["checked"]) for row in found] == [("2.0", "true"), ("2.0", "")]


@pytest.mark.parametrize(
    "marks",
    [
        'student,question,mark\n"one, student",why does ice float,"1,5"\n',
        "Email,Question,Score\nA@example.org,Q1,1.5\nb@example.org,Q1,\n",
        f"question,answer,mark\nWhy does ice float?,{WRONG},1.5\n",
    ],
)
def test_marks_may_be_typed_in_a_table_of_their_own(grade, marks):
    Path("mine.csv").write_text(marks)
    quiz = f"name,email,Why does ice float?\nStudent One,a@example.org,{WRONG}\n"
    assert grade(quiz, "--marked", "mine.csv")[0]["mark"] == "1.5"


def test_a_plain_table_with_its_own_mark_column_can_be_corrected(grade):
    quiz = f"question,answer,mark\nWhy does ice float?,{WRONG},2\nWhy does ice float?,{RIGHT},0\n"
    grade(quiz, "-o", "marks.xlsx")
    correct("marks.xlsx", D2=1)
    assert [row["samesense_mark"] for row in grade(quiz, "--marked", "marks.xlsx")] == [
        "1.0",
        "2.0",
    ]


def test_a_mark_never_passes_to_a_rewritten_answer(command):
    command(*QUIZ, "-o", "marks.xlsx")
    correct("marks.xlsx", C2="An earlier answer.", D2=0, D3=1)
    _, out, err = command(*QUIZ, "--marked", "marks.xlsx")
    assert [row["mark"] for row in rows(out)[:2]] == ["1.0", "1.0"]
    assert "1 row of yours (2) could not be matched" in err
    assert command(*QUIZ, "--marked", "marks.xlsx", "-o", "marks.xlsx")[0] == 2


@pytest.mark.parametrize(("mark", "said"), [(11, "is worth 1"), ("ok", "Type a number")])
def test_a_mistyped_mark_is_named_by_its_row(command, mark, said):
    command(*QUIZ, "-o", "marks.xlsx")
    correct("marks.xlsx", D2=mark)
    status, _, err = command(*QUIZ, "--marked", "marks.xlsx")
    assert status == 2 and "marks.xlsx, row 2" in err and said in err


@pytest.mark.parametrize(
    ("flag", "name"),
    [
        ("-o", "marks.xlsx"),
        ("-o", "moodle_responses.csv"),
        ("-o", "key.csv"),
        ("--gradebook", "key.csv"),
        ("--gradebook", "moodle_responses.csv"),
        ("--key-template", "key.csv"),
    ],
)
def test_the_teachers_files_are_never_written_over(command, flag, name):
    command(*QUIZ, "-o", "marks.xlsx")
    correct("marks.xlsx", D2=0)
    before = Path(name).read_bytes()
    status, _, err = command(*QUIZ, flag, name)
    assert (status, Path(name).read_bytes()) == (2, before)
    assert "another name" in err


def test_a_downloaded_gradebook_is_filled_in_a_copy(command):
    before = Path("canvas_gradebook.csv").read_bytes()
    assert command(*QUIZ, "--gradebook", "canvas_gradebook.csv")[0] == 0
    assert Path("canvas_gradebook.csv").read_bytes() == before
    assert rows(Path("canvas_gradebook-filled.csv").read_text())[4]["Quiz 1 (3001)"] == "5.00"


def test_without_a_key_the_teacher_is_told_how_to_make_one(command):
    status, out, err = command("grade", "moodle_responses.csv")
    assert (status, out) == (2, "") and "--key-template" in err


def test_the_default_model_tells_a_right_answer_from_its_negation(command, scorer, monkeypatch):
    monkeypatch.setattr("samesense.cli.grade.load_scorer", lambda args: scorer)
    found = {row["answer"]: row for row in rows(command(*QUIZ)[1])}
    assert found["The list must be sorted."]["mark"] == "1.0"
    assert found["The list must not be sorted."]["verdict"] == "contradictory"
    assert found["Python was named after a comedy show."]["mark"] == "0.0"
