"""Fields, templates, ignoring, products, doubtful rows, and frames."""

import csv
import io
import re
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import samesense
from samesense import Comparison, SamesenseError

FOX, OWL, CAT = (
    "the red fox ran over a green hill",
    "an old owl sat high in one dark tree",
    "my grey cat slept under that warm stove",
)
ROWS = [
    {"team": "web", "text": FOX, "votes": 1},
    {"team": "web", "text": f"{FOX} today", "votes": 5},
    {"team": "app", "text": FOX, "votes": 2},
    {"team": "web", "text": None, "votes": None},
    {"team": "app", "text": f"{FOX} not", "votes": 0},
]


@pytest.fixture
def dedupe(method):
    return samesense.load(method).dedupe


@pytest.fixture
def groups_of(command, fixtures):
    def run(name, *flags):
        status, out, err = command("dedupe", fixtures / "tables" / name, *flags)
        assert status == 0, err
        return [int(row["group"]) for row in csv.DictReader(io.StringIO(out))]

    return run


def test_a_template_makes_no_two_issues_alike(groups_of):
    groups = groups_of("template_issues.csv", "--column", "title", "--column", "body")
    assert groups == [1, 1, 3, 4, 5]


def test_bugs_match_with_their_values_set_aside(groups_of):
    groups = groups_of("bugs.csv", "--column=title", "--column=body", "--ignore=versions,numbers")
    # Row 5 is row 4's bug, but so freely retold that the model finds neither field alike.
    assert (groups[:4], groups[5:]) == ([1, 1, 1, 4], [6, 6, 8])


def test_a_log_without_its_times_and_ids(groups_of):
    assert groups_of("error_log.csv") == [1, 2, 3, 4, 5, 6]
    assert groups_of("error_log.csv", "--ignore", "times", "--ignore", "ids") == [1, 1, 1, 4, 4, 4]


def test_products_match_by_their_codes(groups_of):
    groups = groups_of("products.csv")
    assert groups == [1, 1, 1, 4, 5, 6, 6, 6, 9, 10, 10, 12, 13, 13, 15, 16]


@pytest.mark.parametrize(
    ("a", "b", "same"),
    [
        ("Acme KX-200B cordless drill", "ACME kx200b 18V driver, free shipping", True),
        ("Acme KX-200 cordless drill", "Acme KX-2000 cordless drill", False),
        ("Acme KX-200 cordless drill", "Acme cordless drill TR550", False),
        ("Acme KX-200 stock 12", "Acme KX-200 stock 13", False),
        ("Acme KX-200 drill black", "Acme KX-200 drill red", False),
        ("Acme KX-200 drill", "Acme carrying case for KX-200 drill", False),
        ("Acme laptop i7-1165G7 thin and light", "Zenith notebook i7-1165G7 metal body", False),
        ("Acme drive ZD500 1 TB", "Acme drive ZD500 2 TB", False),
    ],
)
def test_what_makes_one_product(dedupe, a, b, same):
    assert dedupe([a, b], products=True).duplicate_of == [None, 0 if same else None]


def test_a_changed_word_leaves_a_shared_code_in_doubt(dedupe):
    assert dedupe(["Server db01x down", "Server db01x slow"]).unsure == [False, True]


def test_a_code_alone_is_sure_only_if_the_rows_are_said_to_be_products(dedupe):
    texts = ["Dell XPS9520 screen flicker", "Dell XPS9520 keyboard backlight dead"]
    assert (dedupe(texts).kept, dedupe(texts).unsure) == (texts, [False, True])
    assert dedupe(texts, products=True).kept == texts[:1]
    assert len(dedupe([texts[0], "DELL XPS-9520 flicker, screen"]).kept) == 1


@pytest.mark.parametrize(
    ("note", "duplicate_of", "unsure"),
    [(f"{FOX} today", 0, False), (OWL, 0, True), (f"{FOX} not", None, False), ("", 0, True)],
)
def test_a_products_other_fields_are_read(dedupe, note, duplicate_of, unsure):
    rows = [{"a": "Acme KX-200 drill", "b": FOX}, {"a": "Acme KX200 cordless drill", "b": note}]
    found = dedupe(rows, columns=["a", "b"], products=True)
    assert (found.duplicate_of[1], found.unsure[1]) == (duplicate_of, unsure)


def test_tickets_that_share_a_code_are_no_products(dedupe):
    tickets = ["My KX-200 does not start", "Where is the manual of the KX-200?", "KX-200 refund"]
    assert len(dedupe(tickets)) == 3


@pytest.mark.parametrize(
    ("ignore", "a", "b", "same"),
    [
        ("times", "down at 2027-03-14T10:00:11Z", "down at 2027-03-15 09:30:00.123", True),
        ("dates", "due on 14 March 2027", "due on 2 May 2027", True),
        ("times", "wait 5 minutes", "wait 50 minutes", False),
        ("ids", "job 123e4567-e89b-12d3-a456-426614174000 died", "job 7f3a91 died", True),
        ("ids", "see #12 and user_id=41 of 10.0.0.1", "see #977 and user_id=7 of 10.0.0.2", True),
        ("ids", "status 404 and cost 20", "status 500 and cost 30", False),
        ("ids", "refund of $250000 is stuck", "refund of $990000 is stuck", False),
        ("ids", "please order 2 kg of tea", "please order 5 kg of tea", False),
        ("times", "it took 1500000000 ms", "it took 1700000000 ms", False),
        ("ids,numbers", "stops at 100000 rows", "stops at 500000 rows", True),
        (["ids", r"order \d+"], "order 1041 is late", "order 77 is late", True),
        ("ids", "ERR-401 in job 7f3a91", "ERR-401 in job c01d44", True),
        ("version", "crash in v3.2.1", "crash in 4.0.12", True),
        ("numbers", "lost 10 rows of 2 GB", "lost 250 rows of 3 TB", True),
        ("numbers", "12", "13", False),
        (r"host-\w+", "host-alpha is down", "host-beta is down", True),
        (re.compile("ids"), "job 123456 died", "job 654321 died", False),
    ],
)
def test_what_is_ignored(dedupe, ignore, a, b, same):
    found = dedupe([a, b], ignore=ignore)
    assert found.duplicate_of == [None, 0 if same else None]
    assert not same or "what is ignored" in found.comparisons[1].reason
    assert not any(found.unsure)


@pytest.mark.parametrize(
    ("ignore", "text", "a", "b"),
    [
        ("ids", "export stops at {} rows", "100000", "500000"),
        ("ids", "I want to order {} licences", "2", "50"),
        ("ids", "please support {}", "SHA-256", "SHA-512"),
        ("ids", "login fails with {}", "ERR-401", "ERR-503"),
        ("ids", "setup fails with {}", "0x80070005", "0x80070002"),
        ("times", "counter stuck at {}", "1500000000", "1700000000"),
    ],
)
def test_a_guess_of_what_to_ignore_loses_no_row(dedupe, ignore, text, a, b):
    texts = [text.format(a), text.format(b), text.format(b), text.format(b) + " today"]
    found = dedupe(texts, ignore=ignore)
    assert (found.unsure, found.kept) == ([False, True, True, True], [*texts[:2], texts[3]])
    assert f'"{a}" and "{b}"' in found.comparisons[1].reason
    found = dedupe(texts[1:2], against=texts[:2], ignore=ignore)
    assert (found.duplicate_of, found.kept) == ([1], [])


def test_shared_text_is_not_given_to_the_models(dedupe, method):
    footer, seen = f"\n{OWL}\n{CAT}", []
    judge, method.judge = method.judge, lambda a, b: seen.append((a, b)) or judge(a, b)
    texts = [f"[Bug]: {x}{footer}" for x in (FOX, "sync never ends", "no sound", f"{FOX} today")]
    assert dedupe(texts).duplicate_of == [None, None, None, 0]
    assert seen == [(FOX, f"{FOX} today")]


def test_a_heading_that_one_row_lacks_still_counts(dedupe):
    headings = ("### Works here", "### Fails elsewhere")
    texts = [f"{heading}\n{text}" for text in (FOX, OWL) for heading in headings]
    assert len(dedupe(texts).kept) == 4


@pytest.mark.parametrize("step", [1, -1])
def test_an_empty_field_leaves_a_match_in_doubt(dedupe, step):
    rows = [{"a": FOX, "b": "", "c": ""}, {"a": FOX, "b": "since noon", "c": ""}][::step]
    found = dedupe(rows, columns=["a", "b", "c"])
    assert (found.kept, found.unsure) == (rows, [False, True])
    assert len(dedupe(rows, columns=["a", "c"]).kept) == 1


def test_common_text_that_one_row_lacks_still_counts(dedupe):
    texts = [f"the payment has failed\n{each}" for each in (FOX, OWL, CAT)] + [FOX]
    assert len(dedupe(texts)) == 4


@pytest.mark.parametrize(
    ("other", "same"),
    [
        ((f"{FOX} today", f"{OWL} today"), True),  # as one text, two words would differ
        ((OWL, FOX), False),
        ((FOX, f"{OWL} not"), False),
        ((FOX, OWL.replace("owl", "crow")), False),
    ],
)
def test_columns_are_compared_as_fields(dedupe, other, same):
    rows = [{"a": a, "b": b} for a, b in [(FOX, OWL), other]]
    assert dedupe(rows, columns=["a", "b"]).duplicate_of == [None, 0 if same else None]


def test_a_doubtful_row_is_kept_and_listed_first(command, method, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("samesense.cli.dedupe.load_scorer", lambda _: samesense.load(method))
    texts = [OWL, OWL, FOX, f"{FOX} today", f"{FOX} maybe", f"{FOX} maybe"]
    Path("in.txt").write_text("\n".join(texts))
    flags = ("--keep", "kept.csv", "--report", "report.html", "--ignore", "timez")
    _, out, err = command("dedupe", "in.txt", *flags)
    rows = list(csv.DictReader(io.StringIO(out)))
    assert [row["unsure"] for row in rows] == ["false"] * 4 + ["true"] * 2
    assert Path("kept.csv").read_text().splitlines()[1:] == [OWL, FOX, f"{FOX} maybe"]
    assert re.findall(r'"name">Row (\d)', Path("report.html").read_text()) == [*"35363412"]
    assert "Unsure: 2." in err
    assert "'timez' was read as a regular expression" in err


@pytest.mark.parametrize("verdict", ["same", "different"])
def test_another_model_settles_the_doubtful(dedupe, new_method, verdict):
    second = new_method()
    second.judge = lambda a, b: Comparison(similarity=0.5, probability=0.5, verdict=verdict)
    found = dedupe([FOX, f"{FOX} today", f"{FOX} maybe"], settle=samesense.load(second))
    assert found.duplicate_of == [None, 0, 0 if verdict == "same" else None]
    assert (any(found.unsure), second.compared) == (False, 1)


def test_the_command_settles_with_the_model_that_checks(
    command, opened_models, word_for_word, tmp_path
):
    word_for_word.remember = lambda texts, vectors: None
    (tmp_path / "in.txt").write_text(f"{FOX}\n{OWL}\n")
    assert "|settled-by:" in command("dedupe", tmp_path / "in.txt", "--settle")[2]
    assert opened_models[:2] == ["to compare", "to check"]


@pytest.mark.parametrize(
    "table", [list, lambda x: pd.DataFrame(x, [*"vwxyz"][: len(x)]), pl.DataFrame]
)
def test_tables_take_the_commands_options(dedupe, table):
    found = dedupe(table(ROWS), within="team", prefer="max:votes", conflicts=True)
    assert found.duplicate_of == [1, None, None, None, None]
    assert [each[:2] for each in found.conflicts] == [(2, 4)]
    assert type(found.kept) is type(table(ROWS))
    assert len(found.kept) == 4
    assert len(dedupe(found.kept, within=["team"]).kept) == 4
    found = dedupe(table(ROWS), against=table(ROWS[2:]), within="team")
    assert found.duplicate_of == [None, None, 0, None, 2]
    assert [group.representative for group in found] == [0, 1, 3]
    assert dedupe(table(ROWS)[:0]) == []


def test_one_key_may_stand_for_all_texts(dedupe):
    assert dedupe([FOX, FOX], within="acme").kept == dedupe([FOX, FOX], within=7).kept == [FOX]
    assert dedupe([FOX, FOX], within=("a", "b")).kept == [FOX, FOX]


def test_lists_and_series(dedupe):
    texts = [FOX, f"{FOX} today", OWL]
    assert dedupe(texts, prefer="longest").kept == texts[1:]
    assert dedupe(texts, against=[CAT, OWL]).duplicate_of == [None, None, 1]
    assert dedupe(texts, against=[]).kept == texts
    assert dedupe(pd.Series(texts, [7, 7, 9])).kept.to_dict() == {7: FOX, 9: OWL}
    assert dedupe(pl.Series(texts)).kept.to_list() == [FOX, OWL]


@pytest.mark.parametrize(
    ("texts", "options", "said"),
    [
        (ROWS, {"columns": "nope"}, "No column is named 'nope'"),
        ([FOX], {"prefer": "max:votes"}, "a list of texts has none"),
        ([FOX], {"prefer": "newest"}, "Use one of"),
        ([FOX], {"against": [OWL], "prefer": "last"}, "Leave out prefer"),
        ([FOX], {"against": [OWL], "within": ["a"]}, "both tables"),
        ([FOX], {"against": [7]}, "other text at index 0"),
        (pl.LazyFrame(ROWS), {}, "collect"),
    ],
)
def test_a_mistake_is_named(dedupe, texts, options, said):
    with pytest.raises(SamesenseError, match=said):
        dedupe(texts, **options)
