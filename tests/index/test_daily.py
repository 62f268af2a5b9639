"""`dedupe` with an index."""

import csv
import io
import json
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

import samesense

FOX, OWL, CAT = (
    "the red fox ran over a green hill",
    "an old owl sat high in one dark tree",
    "my grey cat slept under that warm stove",
)


@pytest.fixture
def dedupe(command, method, location, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("samesense.cli.dedupe.load_scorer", lambda _: samesense.load(method))

    def run(lines, *flags, header="id,text"):
        Path("today.csv").write_text("\n".join([header, *lines]))
        status, out, run.err = command("dedupe", "today.csv", "--index", location, *flags)
        assert status == 0, run.err
        assert "hunter2" not in run.err
        return list(csv.DictReader(io.StringIO(out)))

    return run


@pytest.fixture
def stream(dedupe, command, location, monkeypatch):
    def run(rows, *flags):
        lines = "".join(f"{json.dumps(row)}\n" for row in rows).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(lines)))
        return command("dedupe", "-", "--index", location, *flags)

    return run


def column(rows, name="duplicate_of"):
    return [row[name] for row in rows]


def test_new_rows_meet_all_earlier_ones_and_a_second_run_changes_nothing(dedupe, index, method):
    monday = [f"a,{FOX}", f"b,{FOX} today", f"c,{FOX} not"]
    tuesday = [f"d,{OWL}", f"e,{FOX} again", f"f,{OWL} today", f"g,{FOX}", f"h,{OWL} maybe", "i,"]
    first = dedupe(monday)
    second = dedupe(tuesday, "--keep", "kept.csv", "--report", "report.html")
    kept = Path("kept.csv").read_text()
    assert column(first) == ["", "a", ""]
    assert column(second) == ["", "a", "d", "a", "d", ""]
    assert column(second, "group") == [*"121216"]
    assert [line[0] for line in kept.splitlines()[1:]] == [*"dhi"]
    assert "a of the index" in Path("report.html").read_text()
    compared = method.compared
    assert (dedupe(monday), dedupe(tuesday, "--keep", "kept.csv")) == (first, second)
    assert (len(index), method.compared, Path("kept.csv").read_text()) == (4, compared, kept)
    assert index.match(f"{OWL} again").id == "d"


def test_rows_without_ids_never_replace_yesterdays(dedupe, index):
    first = dedupe([FOX, OWL], header="text")
    second = dedupe([CAT, OWL], header="text")
    assert [each[:12] for each in column(second)] == ["", "today.csv:2:"]
    assert (dedupe([FOX, OWL], header="text"), len(index)) == (first, 3)


def test_an_edited_row_replaces_itself(dedupe, index):
    dedupe([f"a,{FOX}", f"b,{FOX} today"])
    assert column(dedupe([f"a,{FOX} again"])) == [""]
    assert "replaced by new ones with their ids: 1" in dedupe.err
    assert column(dedupe([f"a,{OWL}", f"b,{FOX} today"])) == ["", ""]
    assert [hit.id for hit in index.search(FOX)] == ["b", "a"]


def test_an_id_names_one_row(dedupe, index):
    lines = [f"a,{FOX}", f"a,{OWL}", f"a,{FOX}", f"b,{CAT}", f"c,{CAT} today", f"c,{CAT} today"]
    rows = dedupe(lines)
    assert column(rows) == ["", "", "a", "", "b", "b"]
    assert [*map(bool, column(rows, "error"))] == [False, True, False, False, False, False]
    assert (dedupe(lines), len(index)) == (rows, 2)


def test_keys_fields_and_ignoring_apply_to_stored_rows(dedupe, index):
    flags = ("--column", "title", "--column", "body", "--within", "team", "--ignore", "numbers")
    header = "id,team,title,body"
    dedupe([f"a,web,{FOX},{OWL} 12"], *flags, header=header)
    lines = [f"b,web,{FOX} today,{OWL} 13", f"c,app,{FOX},{OWL} 12", f"d,web,{FOX},{OWL} not"]
    assert column(dedupe(lines, *flags, header=header)) == ["a", "", ""]
    assert index.match(f"{FOX}\n{OWL} 12", within="app").id == "c"


def test_rows_that_differ_in_a_guessed_id_are_each_stored_once(index):
    texts = [f"{FOX} {number}" for number in (100000, 500000, 900000)]
    assert index.dedupe(texts, ids=[*"abc"], ignore="ids").unsure == [False, True, True]
    found = index.dedupe(texts, ids=[*"def"], ignore="ids")
    assert (found.duplicate_of, found.kept, len(index)) == ([*"abc"], [], 3)


def test_json_lines_are_answered_row_by_row(dedupe, command, location, index, capsys, monkeypatch):
    dedupe([f"a,{FOX}"])
    rows = [{"id": "b", "text": f"{FOX} today"}, {"text": OWL, "n": 1}, {"id": 3, "text": OWL}]
    lines = [*(json.dumps(row).encode() for row in rows), b"{broken", b'{"text": "\xff"}', b"[]"]
    answers, sizes = [], []

    class Pipe(io.RawIOBase):
        def readable(self):
            return True

        def readinto(self, buffer):
            answers.append([*map(json.loads, capsys.readouterr().out.splitlines())])
            sizes.append(len(index))
            line = lines.pop(0) + b"\n" if lines else b""
            buffer[: len(line)] = line
            return len(line)

    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Pipe())))
    assert command("dedupe", "-", "--index", location)[0] == 0
    assert [*map(len, answers[:7])] == [0, 1, 1, 1, 1, 1, 1]
    assert sizes[:4] == [1, 1, 2, 2]
    first, second, third, *bad = (each[0] for each in answers[1:7])
    assert (first["duplicate_of"], first["unsure"], second["n"]) == ("a", False, 1)
    assert (third["group"], third["duplicate_of"][:17]) == (2, "standard input:2:")
    assert all(each["error"] for each in bad)


def test_python_does_the_same(dedupe, index):
    dedupe([f"a,{FOX}"])
    rows = [{"id": x, "text": y} for x, y in [("b", f"{FOX} today"), (5, OWL), ("c", OWL)]]
    for _ in range(2):
        found = index.dedupe(rows)
        assert (found.duplicate_of, found.kept) == (["a", None, 5], [rows[1]])
        assert [(x.representative, x.duplicates[0].index) for x in found] == [(1, 2)]
    assert index.dedupe([CAT, f"{OWL} today"]).duplicate_of == [None, 5]
    with pytest.raises(samesense.SamesenseError, match="index 1"):
        index.dedupe([FOX, OWL], ids=[9, 9])


@pytest.mark.parametrize("file", ["today.csv", "-"])
def test_the_input_is_replaced_only_if_its_rows_have_ids(
    dedupe, command, location, index, monkeypatch, file
):
    given = f"id,text\na,{FOX}\nb,{FOX} today\n,{OWL}\n"
    Path("today.csv").write_text(given)
    with Path("today.csv").open() as piped:
        monkeypatch.setattr(sys, "stdin", piped)
        status, _, err = command("dedupe", file, "--index", location, "--keep", "./today.csv")
    assert (status, "no id" in err, len(index)) == (2, True, 0)
    assert Path("today.csv").read_text() == given
    Path("today.csv").write_text(given.replace("\n,", "\nc,"))
    for _ in range(2):
        command("dedupe", "today.csv", "--index", location, "--keep", "today.csv")
        assert Path("today.csv").read_text().splitlines()[1:] == [f"a,{FOX}", f"c,{OWL}"]


def test_rows_are_found_whenever_the_template_was_learnt(index, sentences):
    footer = "\n" + "\n".join(sentences(6, seed=1))
    index.dedupe([FOX + footer, OWL + footer], ids=["a", "b"])
    index.dedupe([text + footer for text in (CAT, *sentences(5))], ids=[*"cdefgh"])
    again = [FOX + footer, f"{OWL} today{footer}"]
    assert index.dedupe(again).duplicate_of == ["a", "b"]
    index.dedupe(sentences(250, seed=2))  # the latest rows now show no template
    assert index.dedupe([f"{CAT} today{footer}"]).duplicate_of == ["c"]


def test_an_index_remembers_whether_it_holds_products(index, sentences):
    index.dedupe(sentences(200))
    titles = [f"Acme KX-{number} drill" for number in range(1000, 1100)]
    rows = ["Dell XPS9520 screen flicker", "Dell XPS9520 keyboard backlight dead", *titles]
    assert not any(index.dedupe(rows).duplicate_of)
    index.clear()
    assert any(index.dedupe(rows).duplicate_of)


@pytest.mark.parametrize("verdict", ["same", "different"])
def test_other_settings_judge_the_duplicates_again(open_index, new_method, verdict):
    texts, ids, second = [FOX, f"{FOX} maybe", f"{FOX} maybe"], [*"abc"], new_method()
    assert open_index().dedupe(texts, ids=ids).unsure == [False, True, True]
    judge = second.judge
    second.judge = lambda a, b: replace(judge(a, b), verdict=verdict, unsure=False)
    index, kept = open_index(settle=samesense.load(second)), texts[: 1 + (verdict != "same")]
    for _ in range(2):
        found = index.dedupe(texts, ids=ids)
        assert (found.kept, any(found.unsure), len(index)) == (kept, False, len(kept))
        assert second.compared == 1


def test_another_threshold_judges_the_duplicates_again(tmp_path):
    texts, found = ["PDF export is blank", "Exported PDF has empty pages"], []
    for threshold in (0.5, 0.9999, 0.5):
        scorer = samesense.load(threshold=threshold)
        with samesense.Index(tmp_path / "index.db", scorer=scorer) as index:
            found.append(index.dedupe(texts, ids=[1, 2]).duplicate_of[1])
    assert found == [1, None, None]  # a row that was stored as standing alone stays


def test_a_verdict_lasts_as_long_as_its_representatives_text(dedupe, stream, index, method):
    dedupe([f"a,{FOX}", f"b,{FOX} today"])
    index.add([FOX], ids=["a"], values=["a new value"])
    compared = method.compared
    assert (column(dedupe([f"b,{FOX} today"])), method.compared) == (["a"], compared)
    _, _, err = stream([{"id": "a", "text": OWL}])
    assert "with their ids: 1 (a)" in err
    assert "duplicates of the replaced texts: 1 (b)" in err
    assert column(dedupe([f"b,{FOX} today"])) == [""]


@pytest.mark.parametrize("flag", ["--within", "--column", "--id"])
def test_a_stream_refuses_a_misspelt_key(stream, index, flag):
    rows = [{"text": FOX, "team": "web"}, {"text": OWL}]
    status, out, err = stream(rows, flag, "taem")
    assert (status, out, "'taem'" in err, len(index)) == (2, "", True, 0)
    assert stream(rows, flag, "team")[0] == 0


def test_rows_are_named_alike_from_a_file_a_stream_and_python(dedupe, stream, index):
    rows = [{"ID": 7, "text": FOX}, {"ID": None, "text": OWL}]
    for give in (
        lambda: dedupe([f" 7,{FOX}", f",{OWL}"], header="ID,text"),
        lambda: stream(rows),
        lambda: index.dedupe(pd.DataFrame(rows)),
    ):
        index.clear()
        give()
        assert (str(index.match(FOX).id), index.match(OWL).id.split(":")[1]) == ("7", "2")


HEADER = "key,team,site,title,body"
FLAGS = "--id key --column title --column body --within team --within site --ignore times,ids"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("--column body", ""),
        ("--column body", "--column site"),
        ("--column title --column body", "--column body --column title"),
        ("--within team --within site", "--within site --within team"),
        ("--within team --within site", ""),
        ("--ignore times,ids", "--ignore times"),
        ("--id key", ""),
    ],
)
def test_other_flags_are_refused_unless_forced(dedupe, command, stream, location, index, old, new):
    line, flags = f"a,web,eu,{FOX},{OWL}", FLAGS.replace(old, new).split()
    dedupe([line], *FLAGS.split(), header=HEADER)
    for status, out, err in (
        command("dedupe", "today.csv", "--index", location, *flags),
        stream([dict(zip(HEADER.split(","), line.split(","), strict=True))], *flags),
    ):
        assert (status, FOX in out, "hunter2" in err) == (2, False, False)
        assert f"read with {old.split()[0]} '" in err
    assert (len(index), index.match(f"{FOX}\n{OWL}", ("web", "eu")).id) == (1, "a")
    dedupe([line], *flags, "--force", header=HEADER)
    dedupe([line], *flags, header=HEADER)


def test_columns_may_be_renamed_moved_and_respelt(dedupe, caplog):
    dedupe([f"a,web,eu,{FOX},{OWL}"], *FLAGS.split(), header=HEADER)
    flags = "--column subject --column 1 --within team --within site --ignore id --ignore dates"
    for _ in range(2):
        rows = dedupe([f"{OWL},{FOX},eu,web"], *flags.split(), header="Body,subject,SITE,team")
        assert column(rows) == ["a"]
    assert caplog.messages == ["The column 'subject' takes the place of the index's 'title'."]


def test_python_must_read_tables_as_before(index):
    rows = [{"id": "a", "title": FOX, "body": OWL}]
    index.dedupe(rows, columns=["title", "body"])
    for given, options in ((rows, {"columns": "title"}), ([FOX], {"ids": ["a"]})):
        with pytest.raises(samesense.SamesenseError) as raised:
            index.dedupe(given, **options)
        assert raised.value.code == "other-columns"
    assert index.dedupe([]) == []
    index.dedupe(rows, columns="title", force=True)
    assert index.dedupe([FOX]).duplicate_of == ["a"]
    index.clear()
    index.dedupe(rows, columns="body")


def test_an_id_names_one_row_of_a_stream(stream, index):
    def answers(*rows):
        out = stream([{"id": name, "text": text} for name, text in rows])[1]
        return [(x["group"], bool(x["error"])) for x in map(json.loads, out.splitlines())]

    assert answers((1, FOX), (1, OWL), (1, FOX)) == [(1, False), (2, True), (1, False)]
    assert (index.match(FOX).id, len(index)) == ("1", 1)
    assert answers((2, FOX), (1, OWL)) == [(1, False), (2, False)]  # a later run may edit it


def test_blank_fields_are_named(dedupe):
    [row] = dedupe(["a,,"], "--column=title", "--column=body", header="id,title,body")
    assert row["error"].startswith("The text in title and body is blank.")
