"""Fitting a model's weights for marking, on questions that it was not trained on."""

import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy

from samesense.grading.decision import Decision, Features, Weights, decide, risk_features
from samesense.grading.decision import weights_for as default_weights
from samesense.grading.examiner import Examiner
from samesense.grading.features import Reader
from samesense.grading.key import Key
from samesense.grading.marker import Marker
from samesense.grading.result import Grade
from samesense.grading.words import Words
from samesense.methods.base import BaseMethod
from samesense.probability import Floats
from samesense.training.answers import ELLIPSIS, QUIZZES, SHRUGS, answer_rows, quiz_lines
from samesense.training.generators.points import Marked, marked_answers
from samesense.training.generators.sources import records
from samesense.training.splits import Row, read_split

SHOWN = 8  # the teacher's marks for each question, when learning is measured
CLOSE = 0.25  # of the points: a mark this near to the teacher's agrees with it
REVIEW_SHARE = 0.3  # of the answers of the set that sends most
PENALTY = 10.0  # on the squared weights
LABELS = {
    "partially_correct_incomplete": "partial",
    "correct_but_incomplete": "partial",
    "partially_correct": "partial",
    "non_domain": "irrelevant",
}
CREDITS = {"correct": 1.0, "partial": 0.5}  # where a set has labels and no scores
LENIENT = {"correct": 1, "partial": 0.8, "incorrect": 0.6, "contradictory": 0.4, "irrelevant": 0.2}
LEARNING = ((0.5, 0.8), (0.15, 0.25), (0.2, 0.4))  # leniency, locality and reach
WRITTEN = ("correct", "correct", "partial", "contradictory", "incorrect")
THREE_WAY = ("scientsbank", "beetle", "beetle, one reference", "quizzes", "workings", "evasions")
POINTS = ("key points", "quizzes", "workings", "evouna", "evasions")  # a gist is right in these
STUDENTS = ("scientsbank", "beetle", "nn_exam", "college_recall")
# Beetle is there twice, from only four questions. Credit for an evasion is the costliest error.
COUNTS = {"beetle": 0.5, "beetle, one reference": 0.5, "evasions": 3}

HEADS = ("correct", "contradictory", "supported", "contradicted", "credit", "entailment")
CHECKS = ("wrong value", "wrong result", "wrong formula", "denial", "acronym", "shrug", "echo")
FEATURES: dict[str, tuple[str, ...]] = {
    "verdict": (*HEADS, "contradiction", "cosine", "topic", "coverage", *CHECKS),
    "point": (*HEADS, "contradiction", "partial", "closeness", "topic", *CHECKS),
    "irrelevant": ("irrelevant", "topic", "shrug", "echo"),
    "worth": ("partial", "credit", "cosine", "topic", "coverage", "wrong value"),
    "risk": ("other verdict", "other side", "partial", "contradictory", "incorrect"),
}


class Question(NamedTuple):
    key: Key
    answers: list[str]
    labels: list[str]
    credits: list[float]


class Case(NamedTuple):
    """An answer that the model had to read, with what a person made of it."""

    source: str
    question: str
    label: str
    credit: float
    features: Features


def questions(rows: Iterable[Row], references: Iterable[Row] = (), top: int = 1) -> list[Question]:
    """`references` are rows of further references. `top` is the highest score."""
    by_question, more = defaultdict(list), defaultdict(list)
    for row in rows:
        by_question[row["question_id"]].append(row)
    for row in references:
        if row.get("category") != "KEYWORD":  # not an answer, but words to look for in one
            more[row["question_id"]].append(row["reference"])
    found = []
    for name, some in by_question.items():
        labels = [LABELS.get(row.get("label", ""), row.get("label", "")) for row in some]
        credits = [
            float(row["score"]) / top if "score" in row else CREDITS.get(label, 0.0)
            for row, label in zip(some, labels, strict=True)
        ]
        key = Key([some[0]["reference"], *more[name]], some[0]["question"])
        found.append(Question(key, [row["answer"] for row in some], labels, credits))
    return found


def dev_sets(data: Path) -> dict[str, list[Question]]:
    beetle = answer_rows(data, "beetle", held_out=True)
    science = questions(answer_rows(data, "scientsbank", held_out=True))
    quizzes = written(quiz_lines(QUIZZES + ELLIPSIS, held_out=True))
    rng = random.Random(0)
    points = [each for _ in range(2) for each in marked_answers(rng, held_out=True)]
    return {
        "scientsbank": science,
        "beetle": questions(beetle, read_split(data, "grading/beetle/references")),
        "beetle, one reference": questions(beetle),
        "nn_exam": questions(read_split(data, "grading/nn_exam/dev_uq")),
        "college_recall": questions(read_split(data, "grading/college_recall/dev_uq")[::4]),
        "evouna": questions(read_split(data, "answers/evouna/dev_uq")[::6]),
        "quizzes": quizzes,
        "workings": written(records("workings.txt")),
        "key points": generated(points),
        "evasions": _evasions(science + quizzes[::2]),
    }


def written(lines: Iterable[list[str]]) -> list[Question]:
    credits = [CREDITS.get(label, 0.0) for label in WRITTEN]
    return [
        Question(Key(reference, question), answers, list(WRITTEN), credits)
        for question, reference, *answers in lines
    ]


def generated(marked: Iterable[Marked]) -> list[Question]:
    return [
        Question(Key(x.reference, x.question), [x.answer], [x.grade[0]], [x.credit]) for x in marked
    ]


def _evasions(some: Sequence[Question]) -> list[Question]:
    """A shrug, the question again, a heap of the reference's words, and another's answer."""
    rng, found = random.Random(0), []
    for at, each in enumerate(some):
        other = some[at - len(some) // 2]
        words = sorted(
            {x.strip(".,;") for x in each.key.references[0].lower().split() if len(x) > 3}
        )
        answers = [rng.choice(SHRUGS), each.key.question or "", rng.choice(other.answers)]
        answers += [" ".join(rng.sample(words, len(words)))] * (len(words) > 4)
        if other is not each:
            found.append(
                Question(each.key, answers, ["irrelevant"] * len(answers), [0.0] * len(answers))
            )
    return found


def fit_marking(
    method: BaseMethod,
    sets: Mapping[str, list[Question]],
    features: Mapping[str, Sequence[str]] = FEATURES,
) -> Weights:
    weights = fit(cases_of(method, sets), default_weights(method), features=features)
    return _with_learning(weights, method, sets)


def cases_of(method: BaseMethod, sets: Mapping[str, list[Question]]) -> list[Case]:
    reader, weights, cases = Reader(method), default_weights(method), []
    for name, some in sets.items():
        for key, texts, labels, credits in some:
            examiner = Examiner(key, reader, weights)
            rows = zip(map(examiner.settle, texts), labels, credits, strict=True)
            unsettled = [row for row in rows if isinstance(row[0], Words)]
            answers = [row[0] for row in unsettled if isinstance(row[0], Words)]
            bests = examiner.best(answers, examiner.scheme.wholes)
            cases += [
                Case(name, key.question or "", label, credit, best.features)
                for (_, label, credit), best in zip(unsettled, bests, strict=True)
                if best and best.features
            ]
    return cases


def fit(
    cases: Sequence[Case],
    start: Weights,
    without: Collection[str] = (),
    features: Mapping[str, Sequence[str]] = FEATURES,
) -> Weights:
    def regress(part: str, rows: list[tuple[Case, Features, list[float]]]) -> list[Features]:
        names = [name for name in features[part] if name not in without]
        return _regress(names, rows)

    def verdict(case: Case) -> list[float]:
        right, against = case.label == "correct", case.label == "contradictory"
        return [right, against if right or case.source in THREE_WAY else np.nan]

    correct, contradictory = regress("verdict", [(x, x.features, verdict(x)) for x in cases])
    short = [x for x in cases if x.label not in ("correct", "contradictory")]
    # Beetle's "irrelevant" is on the subject, and scientsbank's "incorrect" may be partly right.
    subjects = [x for x in short if x.source in THREE_WAY and x.source != "beetle"]
    strays = [(x, x.features, [float(x.source == "evasions")]) for x in subjects]
    worths = [(x, x.features, [x.credit]) for x in short if x.source != "scientsbank"]
    points = [x for x in cases if x.source in POINTS and x.label != "partial"]
    weights = replace(
        start,
        correct=correct,
        point=regress("point", [(x, x.features, [x.label == "correct"]) for x in points])[0],
        contradictory=contradictory,
        irrelevant=regress("irrelevant", strays)[0],
        worth=regress("worth", worths)[0],
    )
    decided = [(x, decide(x.features, weights)) for x in cases]
    rows = [(x, risk_features(x.features, y), [float(is_wrong(x, y))]) for x, y in decided]
    [risk] = regress("risk", rows)
    risks = defaultdict(list)
    for case, found, _ in rows:
        risks[case.source].append(sum(x * found.get(name, 0.0) for name, x in risk.items()))
    risk["bias"] = round(
        risk["bias"] - float(np.quantile(risks["scientsbank"], 1 - REVIEW_SHARE)), 3
    )
    return replace(weights, risk=risk)


def is_wrong(case: Case, decision: Decision | Grade) -> bool:
    """By three-way label where the set has contradictions, and otherwise by the mark."""
    if case.source in THREE_WAY:
        return three_way(case.label) != three_way(decision.verdict)
    return abs(case.credit - decision.credit) > CLOSE + 1e-9


def three_way(label: str) -> str:
    return label if label in ("correct", "contradictory") else "incorrect"


def _regress(names: list[str], rows: list[tuple[Case, Features, list[float]]]) -> list[Features]:
    """Multinomial logistic regression against a last, unnamed class.

    A target may be a share, or nan where the answer is known only not to be in the first class.
    """
    table = np.array([[features.get(name, 0.0) for name in names] for _, features, _ in rows])
    # A check is 0 or 1, and is not scaled up for being rare.
    mean, spread = table.mean(axis=0), np.where(np.isin(table, (0, 1)).all(0), 0.3, table.std(0))
    inputs = np.column_stack([np.ones(len(rows)), (table - mean) / spread])
    counts = np.array([COUNTS.get(case.source, 1.0) for case, *_ in rows])
    given = np.array([targets for *_, targets in rows], float)
    unknown, targets = np.isnan(given).any(axis=1), np.nan_to_num(given)

    def loss(flat: Floats) -> tuple[float, Floats]:
        weights = flat.reshape(inputs.shape[1], -1)
        logits = inputs @ weights
        total = np.logaddexp(0, scipy.special.logsumexp(logits, axis=1))
        fits = np.where(unknown, np.logaddexp(0, logits[:, -1]), (logits * targets).sum(axis=1))
        wanted = np.where(np.isnan(given), scipy.special.expit(logits), targets)
        gradient = inputs.T @ ((np.exp(logits - total[:, None]) - wanted) * counts[:, None])
        gradient[1:] += PENALTY * weights[1:]
        return counts @ (total - fits) + PENALTY * (weights[1:] ** 2).sum() / 2, gradient.ravel()

    first = np.zeros(inputs.shape[1] * given.shape[1])
    weights = scipy.optimize.minimize(loss, first, jac=True, method="L-BFGS-B").x
    bias, *slopes = weights.reshape(inputs.shape[1], -1)
    return [
        dict(zip(["bias", *names], np.round([own - mean @ x, *x], 3).tolist(), strict=True))
        for own, x in zip(bias, np.transpose(slopes) / spread, strict=True)
    ]


def after_marks(
    marker: Marker, some: Sequence[Question], grades: Sequence[list[Grade]], seed: int
) -> Floats:
    """Show the marker a few of each question's marks. Return, for the other answers, the
    teacher's credits, ours, and ours moved by a plain offset."""
    rng, rows = np.random.default_rng(seed), []
    for question, suggested in zip(some, grades, strict=True):
        shown = rng.permutation(len(suggested))[:SHOWN].tolist()
        marked = {at: question.credits[at] for at in shown}
        revised = marker.revise(question.answers, suggested, marked, question.key)
        offset = np.mean([credit - suggested[at].credit for at, credit in marked.items()])
        rows += [
            (credit, revised[at].credit, np.clip(suggested[at].credit + offset, 0, 1))
            for at, credit in enumerate(question.credits)
            if at not in marked
        ]
    return np.array(rows).T


def _with_learning(
    weights: Weights, method: BaseMethod, sets: Mapping[str, list[Question]]
) -> Weights:
    """Choose the constants that agree best, on average, with strict teachers and lenient ones."""
    grid = [replace(weights, leniency=x, locality=y, reach=z) for x, y, z in product(*LEARNING)]
    markers, totals = [Marker(method, each) for each in grid], np.zeros(len(grid))
    for strict in map(sets.__getitem__, STUDENTS):
        grades = [markers[0].grade(each.answers, each.key) for each in strict]
        lenient = [x._replace(credits=[*map(LENIENT.__getitem__, x.labels)]) for x in strict]
        for (at, marker), some in product(enumerate(markers), (strict, lenient)):
            theirs, ours, _ = after_marks(marker, some, grades, seed=0)
            totals[at] += scipy.stats.pearsonr(theirs, ours).statistic
    return grid[int(totals.argmax())]
