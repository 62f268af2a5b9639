import csv
import io
import json
import re

import pytest

from samesense.checking import report

OPEN, SHUT = "The shop is open on Sundays.", "The shop is not open on Sundays."
CHATTY = f"Thank you for asking about that! {OPEN} Parking is free all day."


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def check(command, opened_models):
    return lambda *args: command("check", *args)


@pytest.fixture
def pipe(monkeypatch):
    return lambda content: monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))


@pytest.fixture
def write(tmp_path):
    def written(*rows, header=("text", "claims")):
        with (tmp_path / "in.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([header, *rows])
        return "in.csv"

    return written


def rows_of(out):
    return list(csv.DictReader(io.StringIO(out)))


def test_the_real_model_tells_a_statement_from_its_negation(command):
    assert command("check", OPEN, OPEN, "--expect", "supported")[0] == 0
    assert command("check", SHUT, OPEN, "--expect", "supported")[0] == 1


def test_one_text_shows_failures_first_with_the_clashing_word(check, opened_models):
    status, out, _ = check(f"Parking is free all day long. {SHUT}", f"Parking is free. {OPEN}")
    assert status == 0
    assert out.splitlines()[:3] == [
        "contradicted   probability 0.00",
        f"  contradicted (0.00): {OPEN}",
        "    text[30:62]: The shop is [not] open on Sundays.",
    ]
    assert "  supported (0.99): Parking is free." in out
    assert opened_models == ["to check"]


def test_a_clashing_word_is_marked_only_in_its_own_passage(check):
    out = check(f"{OPEN} Parking is free all day long. {SHUT}", OPEN)[1]
    shown = re.findall(r"text\[.*?\]: (.*)", out)
    assert sorted(shown) == ["The shop is [not] open on Sundays.", OPEN]


def test_json_and_a_question_between_the_texts(check, word_for_word):
    status, out, _ = check("It is Ottawa.", "--question", "Which city?", "Ottawa", "--json")
    assert (status, json.loads(out)["claims"][0]["verdict"]) == (0, "supported")
    assert word_for_word.read[0][0].startswith("Which city?")


def test_a_blank_reply_is_missing(check):
    assert check("", OPEN, "--expect", "missing")[0] == 0
    status, _, err = check(" ", OPEN, "--expect", "supported")
    assert (status, err) == (1, "Expected supported, but the verdict is missing.\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_either_side_may_come_from_a_file_or_a_pipe(check, pipe, tmp_path, encoding):
    text = f"Café “Noir” has a new roof.\r\n{OPEN}"
    (tmp_path / "text.txt").write_bytes(text.encode(encoding))
    (tmp_path / "claims.txt").write_bytes(OPEN.encode(encoding))
    typed = check(text, OPEN, "--json")
    for words in (
        ["--text-file", "text.txt", OPEN],
        [text, "--claims-file", "claims.txt"],
        ["-", OPEN],
        ["--text-file", "-", "--claims-file", "claims.txt"],
    ):
        pipe(text.encode(encoding))
        assert check(*words, "--json")[:2] == typed[:2]


def test_a_file_name_typed_as_the_text_gets_a_hint(check, write):
    assert "pass --text-file" in check(write(), OPEN)[2]
    assert check("word " * 2000, "word")[::2] == (0, "")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "Give a TEXT and its CLAIMS"),
        (["--text-file", "in.csv"], "Give a TEXT and its CLAIMS"),
        (["a", "b", "--text-file", "in.csv"], "once each"),
        (["A reply alone. " * 500], "or give both a TEXT and its CLAIMS"),
        (["a", " "], "is blank"),
        (["a" * 200_001, "b"], "200,000"),
        (["a", "It is so. " * 201], "200 claims"),
        (["-", "-"], "Name a file for the other"),
        (["--text-file", "absent.txt", "b"], "Cannot read absent.txt"),
        (["--text-file", "binary", "b"], "not plain text"),
        (["--text-file", "huge", "b"], "Check it in parts"),
        (["--text-file", "latin", "b", "--encoding", "utf-8"], "broken characters"),
        (["a", "b", "-o", "out.csv"], "--output is for a table"),
        (["in.csv", "--question", "Why?"], "--question-column"),
        (["in.csv", "--json"], ".jsonl"),
        (["in.csv", "--claims-column", "expected"], "No column is named 'expected'"),
        (["in.csv", "--claims-column", "text"], "a column each"),
        (["in.csv", "--report", "in.csv"], "a file of its own"),
        (["in.csv", "--report", "out.csv", "-o", "out.csv"], "a file of its own"),
        (["in.csv", "--report", "absent/page.html", "-o", "out.csv"], "Cannot write"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_mistake_is_named_before_any_model_loads(
    words, message, check, write, opened_models, tmp_path
):
    write((OPEN, OPEN))
    for name, content in {"binary": bytes(200), "huge": b"a " * 500_001, "latin": b"\xe9"}.items():
        (tmp_path / name).write_bytes(content)
    status, out, err = check(*words)
    assert (status, out, opened_models) == (2, "", [])
    assert message in err and len(err) < 400
    assert not (tmp_path / "out.csv").exists()


def test_a_method_that_cannot_check_says_so(command, write):
    status, out, err = command("check", write((OPEN, OPEN)), "--method", "cosine")
    assert (status, out, "cannot check claims" in err) == (2, "", True)


def test_a_table_keeps_every_row_and_ends_with_the_signature(check, write, opened_models):
    rows = [(CHATTY, OPEN, "007"), (OPEN, "", "b"), (SHUT, OPEN, "c"), ("", OPEN, "d")]
    status, out, err = check(write(*rows, header=("Text", "Claims", "verdict")))
    found = rows_of(out)
    assert (status, opened_models) == (0, ["to check"])
    assert [tuple(row.values())[:3] for row in found] == rows
    assert list(found[0])[3:] == ["samesense_verdict", "probability", "unsure", "reason", "error"]
    assert [x["samesense_verdict"] for x in found] == ["supported", "", "contradicted", "missing"]
    assert [bool(row["error"]) for row in found] == [False, True, False, False]
    assert "4 rows: 1 contradicted, 1 missing, 1 not judged, 1 supported." in err
    assert "Row 3: " in err
    assert err.splitlines()[-1] == json.loads(check(OPEN, OPEN, "--json")[1])["signature"]


@pytest.mark.parametrize(("row", "status"), [((OPEN, OPEN), 0), ((SHUT, OPEN), 1), (("a", ""), 1)])
def test_expect_holds_every_row_and_the_table_is_still_written(check, write, tmp_path, row, status):
    table = write((OPEN, OPEN), row)
    assert check(table, "--expect", "supported", "-o", "out.jsonl")[0] == status
    assert len((tmp_path / "out.jsonl").read_text().splitlines()) == 2


def test_a_table_with_no_rows_does_not_meet_an_expectation(check, write):
    assert (check(write())[0], check(write(), "--expect", "supported")[0]) == (0, 1)


def test_columns_may_be_named_and_the_question_is_read(check, write, word_for_word):
    table = write(("Which city?", "Ottawa", "It is Ottawa."), header=("asked", "gold", "reply"))
    flags = ["--text-column", "reply", "--claims-column", "2", "--question-column", "asked"]
    assert rows_of(check(table, *flags)[1])[0]["verdict"] == "supported"
    check(write(("Ottawa", "Ottawa", "Which town?"), header=("text", "claim", "Question")))
    assert [passage[:11] for passage, _ in word_for_word.read] == ["Which city?", "Which town?"]


def test_a_list_of_claims_reads_from_json_and_from_the_csv_made_of_it(check, pipe, tmp_path):
    rows = [(CHATTY, ["shop is open", "parking is free"]), ([{}], "a"), ("a", {}), ("a", [1])]
    pipe("\n".join(json.dumps({"text": text, "claims": x}) for text, x in rows).encode())
    check("-", "-o", "out.csv")
    found = rows_of((tmp_path / "out.csv").read_text())
    assert [bool(row["error"]) for row in found] == [False, True, True, True]
    again = rows_of(check("out.csv")[1])[0]
    assert again["samesense_reason"] == found[0]["reason"] == "The text supports both claims."


def test_retrieved_passages_are_one_text_and_the_report_names_the_row(check, pipe, tmp_path):
    pipe(json.dumps({"id": "<q7>", "text": ["Dogs bark.", OPEN], "claims": OPEN}).encode())
    check("-", "-o", "out.csv", "--report", "page.html")
    assert rows_of((tmp_path / "out.csv").read_text())[0]["verdict"] == "supported"
    assert "id <bdi>&lt;q7&gt;</bdi>" in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize("claims", ["[1, 2]", "[1] It is so."])
def test_other_brackets_in_a_cell_are_text(check, write, claims):
    assert rows_of(check(write((claims, claims)))[1])[0]["verdict"] == "supported"


@pytest.mark.parametrize("piped", [False, True])
def test_cells_of_the_longest_text_read_and_longer_ones_get_an_error(
    check, write, pipe, tmp_path, piped
):
    filler = 'Dogs bark, cats purr, and "birds" sing' + " and sing" * 40 + ".\n"
    longest = (filler * 600)[: 200_000 - len(OPEN) - 2] + f".\n{OPEN}"
    table = write(*[(longest, OPEN)] * 3, (longest + " ", OPEN))
    pipe((tmp_path / table).read_bytes())
    found = rows_of(check("-" if piped else table)[1])
    assert [row["verdict"] for row in found] == ["supported"] * 3 + [""]
    assert found[2]["text"] == longest
    assert "200,001" in found[3]["error"]


def test_the_report_has_failures_first_and_texts_stay_text(check, write, tmp_path):
    hostile = "<script>alert(1)</script>"
    rows = [(OPEN, OPEN), (OPEN, f"{OPEN} Dogs {hostile}"), ("a", ""), (f"{hostile} {SHUT}", OPEN)]
    check(write(*rows), "--report", "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert re.findall(r"<h2>Row (\d)", page) == ["5", "3", "4", "2"]
    claims = re.findall(r'<li>\s*<span class="verdict (\w+)', page)
    assert claims == ["contradicted", "missing", "supported", "supported"]
    assert "The shop is <mark>not</mark> open" in page
    assert "<script" not in page and "&lt;script&gt;" in page


def test_a_long_report_keeps_the_worst_rows_and_says_so(check, write, tmp_path, monkeypatch):
    monkeypatch.setattr(report, "MOST_ROWS", 2)
    near, far = (OPEN, "The shop is open late."), (OPEN + " Yes." * 500, "Dogs bark at all cats.")
    check(write(near, *[(OPEN, OPEN)] * 9, far, near), "--report", "page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert re.findall(r"<h2>Row (\d+)", page) == ["12", "2"]
    assert "Showing 2 of 12 rows" in page
    assert "The first 2,000 of the text's 2,528 characters" in page
