"""Columns are found by their usual names, and doubt is an error that lists them."""

import pytest

from samesense.errors import SamesenseError
from samesense.tables import added_names, find_column, find_pair_columns


@pytest.mark.parametrize(
    ("columns", "a", "b", "found"),
    [
        (["id", " Text B", "TEXT-A"], None, None, (2, 1)),
        (["qid1", "Question 1", "Question 2"], None, None, (1, 2)),
        (["x", "y"], "Y", "x", (1, 0)),
        (["x", "x"], "1", "2", (0, 1)),
        (["2", "1"], "1", "2", (1, 0)),
        (["x", "X"], "X", "x", (1, 0)),
        (["mine", "text_b"], "mine", None, (0, 1)),
        (["text_a", "text_b"], "text_b", None, (1, 0)),
    ],
)
def test_pairs_are_found(columns, a, b, found):
    assert find_pair_columns(columns, a, b) == found


@pytest.mark.parametrize(
    ("columns", "a", "b"),
    [
        (["id", "text"], None, None),
        (["text"], None, None),
        (["text_a", "text_b", "sentence1", "sentence2"], None, None),
        (["text_a", "text_a", "text_b"], None, None),
        (["x", "y"], "z", "y"),
        (["x", "y"], "3", "y"),
        (["x", "y"], "x", "1"),
        (["x", "x", "y"], "x", "y"),
    ],
)
def test_doubt_lists_the_columns_and_the_flag(columns, a, b):
    with pytest.raises(SamesenseError, match="--a") as caught:
        find_pair_columns(columns, a, b)
    assert all(repr(name) in str(caught.value) for name in columns)


def test_one_column():
    options = {"given": None, "usual": ["text", "question"], "flag": "--column", "what": "the text"}
    assert find_column(["id", "Question"], **options) == 1
    assert find_column(["anything"], **options) == 0
    with pytest.raises(SamesenseError, match="--column"):
        find_column(["text", "question"], **options)


def test_our_names_give_way():
    columns = ["Verdict", "error", "samesense_error"]
    assert added_names(columns, ["verdict", "reason", "error"]) == [
        "samesense_verdict",
        "reason",
        "samesense_samesense_error",
    ]
