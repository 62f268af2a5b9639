import csv
import io
import json
import sys

import pyarrow.parquet as pq
import pytest

TICKETS = """id,team,text,votes,updated
a1,web,How do I enable two-factor login?,9,2027-01-04
a2,web,How do I disable two-factor login?,1,2027-01-05
a3,app,How can I enable two-factor login?,10,2026-02-01
a4,web,,0,2027-02-02
a5,shop,Order 1041 was shipped.,,2027-02-03
a6,shop,Order 1042 was shipped.,2,2027-02-04
a7,shop,Order 1041 has been shipped.,-3,2027-02-05
a8,web,How do I enable two-factor login?,4,2027-03-01 09:30
a9,shop,Order 1041 was not shipped.,5,
a10,web,,0,2027-02-02
"""


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def merged(out):
    return {row["id"]: row["duplicate_of"] for row in rows_of(out) if row["duplicate_of"]}


@pytest.fixture
def dedupe(tmp_path, monkeypatch, command, scorer):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("samesense.cli.dedupe.load_scorer", lambda args: scorer)

    def run(*flags, content=TICKETS):
        (tmp_path / "in.csv").write_text(content, encoding="utf-8")
        return command("dedupe", "in.csv", *flags)

    return run


def test_every_row_comes_back_with_its_group(dedupe, scorer):
    status, out, err = dedupe()
    rows = rows_of(out)
    assert status == 0
    assert [dict(list(row.items())[:5]) for row in rows] == rows_of(TICKETS)
    assert [int(row["group"]) for row in rows] == [1, 2, 1, 4, 5, 6, 5, 1, 9, 10]
    assert merged(out) == {"a3": "a1", "a7": "a5", "a8": "a1"}
    assert (rows[7]["similarity"], rows[7]["reason"]) == ("1.0", "They are exact copies.")
    assert "blank" in rows[3]["error"]
    assert err.endswith(f"{scorer.signature}\n")


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ("--within team", {"a7": "a5", "a8": "a1"}),
        ("--id votes", {"a3": "9", "a7": "row 5", "a8": "9"}),
        ("--prefer last", {"a1": "a8", "a3": "a8", "a5": "a7"}),
        ("--prefer longest", {"a1": "a3", "a8": "a3", "a5": "a7"}),
        ("--prefer shortest", {"a3": "a1", "a7": "a5", "a8": "a1"}),
        ("--prefer max:votes", {"a1": "a3", "a8": "a3", "a5": "a7"}),
        ("--prefer min:votes", {"a1": "a8", "a3": "a8", "a5": "a7"}),
        ("--prefer min:updated", {"a1": "a3", "a8": "a3", "a7": "a5"}),
    ],
)
def test_flags_choose_what_is_compared_and_what_stays(dedupe, flags, expected):
    assert merged(dedupe(*flags.split())[1]) == expected


def test_dates_and_keys_as_people_type_them(dedupe):
    content = "id,text,town,on\n1,Hi.,Gen\u00e8ve,4 Jan 2027\n2,Hi., Gene\u0300ve,2027/02/01\n"
    flags = ("--within", "town", "--prefer", "max:on")
    assert merged(dedupe(*flags, content=content)[1]) == {"1": "2"}
    status, _, err = dedupe(*flags, content=content.replace("2027/02/01", "01/02/2027"))
    assert (status, "data row 2 holds '01/02/2027'" in err) == (2, True)


def test_every_column_counts(dedupe):
    content = "id,title,body\n1,Login,It works.\n2,Login,It does not work.\n3,Login,It works\n4,,\n"
    _, out, _ = dedupe("--column", "title", "--column", "body", content=content)
    assert merged(out) == {"3": "1"}
    assert "blank" in rows_of(out)[3]["error"]


def test_cosine_and_its_threshold(command, tmp_path):
    (tmp_path / "in.csv").write_text(TICKETS)
    run = ("dedupe", tmp_path / "in.csv", "--method", "cosine", "--threads", 1)
    assert merged(command(*run)[1])["a2"] == "a1"
    assert merged(command(*run, "--threshold", 0.99)[1]) == {"a8": "a1"}


def test_keep_and_conflicts(dedupe, tmp_path):
    _, out, _ = dedupe("--keep", "kept.csv", "--conflicts", "conflicts.jsonl")
    assert out == dedupe()[1]
    gone = {"a3", "a7", "a8"} - {row["id"] for row in rows_of(out) if row["unsure"] == "true"}
    kept = [line for line in TICKETS.splitlines() if line.split(",")[0] not in gone]
    assert (tmp_path / "kept.csv").read_text().splitlines() == kept
    conflicts = [*map(json.loads, (tmp_path / "conflicts.jsonl").read_text().splitlines())]
    (negated,) = [each for each in conflicts if each["id_b"] == "a9"]
    assert (negated["id_a"], negated["text_a"]) == ("a5", "Order 1041 was shipped.")
    assert "not" in negated["reason"]


def test_conflicts_include_those_of_value(dedupe):
    content = "text\nThe daily dose is 5 mg.\nThe daily dose is 50 mg.\n"
    _, out, _ = dedupe("-o", "out.csv", "--conflicts", "-", content=content)
    assert [(row["id_a"], row["id_b"]) for row in rows_of(out)] == [("1", "2")]


def test_against_compares_only_across(dedupe, tmp_path):
    old = ["Order 1041 has been shipped.", "", "Order 1042 was shipped.", "Order 1042 was shipped."]
    (tmp_path / "old.jsonl").write_text("\n".join(json.dumps({"note": x, "n": 1}) for x in old))
    dedupe("--against", "old.jsonl", "--against-column", "note", "-o", "out.parquet")
    table = pq.read_table(tmp_path / "out.parquet").to_pydict()
    assert table["duplicate_of"] == [None] * 4 + [1, 3, 1] + [None] * 3
    assert table["group"] == [1, 2, 3, 4, 5, 6, 5, 8, 9, 10]


def test_against_within_a_key(dedupe, tmp_path):
    (tmp_path / "old.csv").write_text("text,team,id\nHow do I enable two-factor login?,app,z1\n")
    assert merged(dedupe("--against", "old.csv", "--within", "team")[1]) == {"a3": "z1"}


def test_the_report_marks_differences_and_keeps_text_as_text(dedupe, tmp_path):
    hostile = "<i>x</i>,web,<script>alert(1)</script>,0,\n" * 23
    dedupe("--report", "groups.html", "--conflicts", "c.csv", content=TICKETS + hostile)
    page = (tmp_path / "groups.html").read_text(encoding="utf-8")
    assert "How <mark>can</mark> I enable" in page
    assert "was <mark>not</mark> shipped" in page
    assert "Showing 20 of 22 duplicates" in page
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert "<i>" not in page


def test_bad_rows_stand_alone_and_our_names_give_way(dedupe):
    content = f"group,text\nx,{'long ' * 5000}\nx,Hello there.\ny,Hello there.\nz,a,b,c\n"
    status, out, err = dedupe(content=content)
    rows = rows_of(out)
    assert status == 0
    assert [row["samesense_group"] for row in rows] == ["1", "2", "2", "4"]
    assert [bool(row["error"]) for row in rows] == [True, False, False, True]
    assert "stand alone: 2" in err


def test_repeated_ids_are_pointed_out(dedupe):
    assert "2 ids repeat" in dedupe(content="id,text\n7,Hi.\n7,Hi.\n7,Hi.\n8,Hi.\n")[2]


def test_a_header_alone(dedupe):
    assert dedupe(content="text\n")[:2] == (
        0,
        "text,group,duplicate_of,similarity,reason,error,unsure\n",
    )


def test_piped_lines(dedupe, command, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"It works.\nIt works.\n")))
    assert [row["duplicate_of"] for row in rows_of(command("dedupe", "-")[1])] == ["", "1"]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--column nope", "No column is named 'nope'"),
        ("--within nope", "Pass --within"),
        ("--prefer newest", "Use one of: first"),
        ("--prefer max:team", "data row 1 holds 'web'"),
        ("--keep same.csv -o same.csv", "-o and --keep are both same.csv"),
        ("--keep -", "both standard output"),
        ("--conflicts in.csv", "FILE and --conflicts"),
        ("--against in.csv", "FILE and --against"),
        ("--against old.csv -o old.csv", "--against and -o"),
        ("--against old.csv", "Cannot read old.csv"),
        ("--against old.csv --prefer last", "Leave out --prefer"),
        ("--against-column text", "Add --against"),
        ("--ignore (", "Cannot ignore '('"),
        ("--index in.csv", "FILE and --index"),
        ("--index t.db --against old.csv", "Give only one"),
        ("--reembed", "Name the index"),
        ("--force", "Name the index"),
        ("--conflicts c.csv --method cosine", "cannot tell a contradiction"),
        ("--keep kept.csv --report nowhere/groups.html", "Cannot write nowhere/groups.html"),
    ],
)
def test_a_mistake_is_named_before_any_work(dedupe, monkeypatch, tmp_path, flags, said):
    monkeypatch.setattr("samesense.cli.dedupe.load_scorer", None)
    status, out, err = dedupe(*flags.split())
    assert (status, out) == (2, "")
    assert said in err
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]
