import numpy as np
import pytest

from samesense.errors import SamesenseError
from samesense.evaluation.gold import find_faults, is_graded, read_grades, read_labels

NLI = ["entailment", "neutral", "contradiction"]


@pytest.mark.parametrize(
    ("values", "positive", "expected"),
    [
        ([1, 0, "1.0", " 0 ", "1,0"], None, [1, 0, 1, 0, 1]),
        ([1, -1], None, [1, 0]),
        (np.array([True, False]), None, [1, 0]),
        (["TRUE", "No", "Yes"], None, [1, 0, 1]),
        (["same", "different", "contradiction"], None, [1, 0, 0]),
        (["Duplicate", "not_duplicate", "non-paraphrase"], None, [1, 0, 0]),
        (NLI, "Entailment", [1, 0, 0]),
        (NLI, ["entailment", "neutral"], [1, 1, 0]),
        ([1.0, 0.0], 0, [0, 1]),
        ([True, False], False, [0, 1]),
        (["1", "1"], "0", [0, 0]),
        (["-", "+"], "-", [1, 0]),
    ],
)
def test_labels(values, positive, expected):
    labels = read_labels(values, positive)
    assert (labels.dtype, labels.tolist()) == (bool, expected)
    assert not is_graded(values, positive)


@pytest.mark.parametrize(
    ("values", "positive", "message"),
    [
        (NLI, None, "'entailment', 'neutral', 'contradiction'. Name them with --positive"),
        (NLI, "entailmnet", "No pair has the positive label 'entailmnet'. Use one of: 'entail"),
        (range(50), None, "'7' and 42 more"),
        ([1, None], None, "index 1 is missing"),
        ([1, np.nan], 1, "index 1 is missing"),
    ],
)
def test_unclear_labels_are_refused(values, positive, message):
    with pytest.raises(SamesenseError, match=message):
        read_labels(values, positive)


@pytest.mark.parametrize(
    ("values", "given", "scale", "scaled"),
    [
        ([0, 0.25], None, (0, 1), [0, 0.25]),
        ([-0.5, 1], None, (-1, 1), [0.25, 1]),
        ([1, 4], None, (1, 5), [0, 0.75]),
        (["0", "3,5"], None, (0, 5), [0, 0.7]),
        ([2, 7], None, (0, 10), [0.2, 0.7]),
        ([12, 90], None, (0, 100), [0.12, 0.9]),
        ([1, 4], (0, 4), (0, 4), [0.25, 1]),
        ([0, 1], (0, 5), (0, 5), [0, 0.2]),
    ],
)
def test_grades(values, given, scale, scaled):
    assert is_graded(values, scale=given)
    grades, found = read_grades(values, given)
    assert (found, grades.tolist()) == (scale, pytest.approx(scaled))


@pytest.mark.parametrize(
    ("values", "scale", "message"),
    [
        ([1, 500], None, "from 1 to 500, which fits no usual scale"),
        ([1, 6], (0, 5), "6 is outside the scale 0 to 5"),
        ([1, "inf"], None, "'inf' is not a number"),
        ([1], (5, 0), "not a range"),
        ([1], 5, "not a range"),
        ([1], (0, np.inf), "not a range"),
    ],
)
def test_unclear_grades_are_refused(values, scale, message):
    with pytest.raises(SamesenseError, match=message):
        read_grades(values, scale)


@pytest.mark.parametrize(
    ("values", "options", "faulty"),
    [
        (["1", "0", "", "N/A", "maybe"], {}, [2, 3, 4]),
        (["2.5", "4", "good"], {}, [2]),
        (["2.5", "4", "45"], {"scale": (0, 5)}, [2]),
        (["2.5", "4", "0.5"], {"scale": (0, 1)}, []),  # the scale is wrong, not the rows
        ([*NLI, "-"], {"positive": "entailment"}, [3]),
        (["contradiction", "contradiction", "entailment"], {}, []),  # a whole class is no stray
    ],
)
def test_only_missing_and_stray_values_are_faults(values, options, faulty):
    assert sorted(find_faults(values, **options)) == faulty
