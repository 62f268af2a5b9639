"""Floors on samples of the dev splits, a little under what the shipped models reach there."""

import random

import numpy as np
import pytest

import samesense
from samesense.evaluation.metrics import auc, calibration_error
from samesense.training.splits import divide_dev, read_split


def sample(data, name, size):
    trained_on_dev = name in ("paws", "cannot")
    rows = divide_dev(data, name)[1] if trained_on_dev else read_split(data, f"pairs/{name}/dev")
    rows = random.Random(0).sample(rows, min(size, len(rows)))
    return rows, [(row["text_a"], row["text_b"]) for row in rows]


def test_graded_similarity(public_data, scorer):
    from scipy.stats import spearmanr

    rows, pairs = sample(public_data, "stsb", 1000)
    found = [each.similarity for each in scorer.compare_many(pairs)]
    assert spearmanr(found, [float(row["score"]) for row in rows]).statistic >= 0.88


@pytest.mark.parametrize(("name", "floor"), [("qqp", 0.91), ("paws", 0.955)])
def test_probability(name, floor, public_data, scorer):
    rows, pairs = sample(public_data, name, 1000)
    labels = np.array([row["label"] == "1" for row in rows])
    chances = np.array([each.probability for each in scorer.compare_many(pairs)])
    assert auc(labels, chances) >= floor
    assert calibration_error(labels, chances) <= 0.07


def test_negated_pairs_are_not_called_same(public_data):
    rows, pairs = sample(public_data, "cannot", 1000)
    negated = [pair for pair, row in zip(pairs, rows, strict=True) if row["label"] == "1"]
    assert np.mean([each.verdict == "same" for each in samesense.compare_many(negated)]) <= 0.03


def test_the_large_model_accepts_real_rewordings(public_data):
    rows, pairs = sample(public_data, "medical_questions", 300)
    labels = np.array([row["label"] == "1" for row in rows])
    results = samesense.load("sense-large").compare_many(pairs)
    assert auc(labels, np.array([each.probability for each in results])) >= 0.89
    assert np.array([each.verdict == "same" for each in results])[labels].mean() >= 0.72


def test_checks_agree_with_people(public_data):
    rows = random.Random(0).sample(read_split(public_data, "answers/evouna/dev_uq"), 300)
    results = samesense.check_many((x["answer"], x["reference"], x["question"]) for x in rows)
    said = np.array([each.verdict == "supported" for each in results])
    assert (said == [row["score"] == "1" for row in rows]).mean() >= 0.9


def test_the_multilingual_model_rates_similarity(public_data):
    from scipy.stats import spearmanr

    rows, pairs = sample(public_data, "stsb_multi", 300)
    found = [each.similarity for each in samesense.load("sense-multilingual").compare_many(pairs)]
    assert spearmanr(found, [float(row["score"]) for row in rows]).statistic >= 0.85
