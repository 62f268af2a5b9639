"""Suggested marks beside human ones, on the short-answer sets. It prints Markdown tables."""

import argparse
import statistics
import time
import zlib
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
from peers import CACHE, ROBERTA
from remembering import remembering_model

import samesense
from samesense.evaluation.report import COLOURS
from samesense.grading.decision import decide, weights_for
from samesense.grading.marker import Marker
from samesense.sense import folder
from samesense.sense.heads import one_way_pair
from samesense.training import marking
from samesense.training.marking import CLOSE, SHOWN, after_marks, questions, three_way
from samesense.training.recipe import marking_dev
from samesense.training.splits import read_split

PLOT = Path(__file__).parents[1] / "docs/images/grading-review.svg"
PLOTTED = ("scientsbank/test_ud", "beetle/test_uq", "dtgrade", "mohler", "powergrading")
GROUPED = ("mohler", "powergrading", "scientsbank", "beetle", "college_recall")
SEEDS, FOLDS = range(5), 5
ROUNDS, RACED = 3, 1  # rounds, and questions in each


def test_sets(data):
    def split(name):
        return read_split(data, f"grading/{name}")

    plain = [f"scientsbank/test_{kind}" for kind in ("ua", "uq", "ud")]
    plain += ["saf/test_ua", "saf/test_uq"]
    cases = read_split(data, "cases/answers")
    cases = [row | {"question_id": row["question"] + row["reference"]} for row in cases]
    return {
        **{name: questions(split(name)) for name in plain},
        "beetle/test_uq": questions(split("beetle/test_uq"), split("beetle/references")),
        "beetle/test_uq, one reference": questions(split("beetle/test_uq")),
        "mohler": questions(split("mohler/all"), top=5),
        "powergrading": questions(split("powergrading/all"), split("powergrading/references")),
        "dtgrade": questions(split("dtgrade/all"), split("dtgrade/references")),
        "os_course": questions(split("os_course/all")),
        "evouna": questions(read_split(data, "answers/evouna/test_uq")),
        "cases/answers": questions(cases),
    }


def column(some, name):
    return np.array([value for question in some for value in getattr(question, name)])


def field(grades, name):
    return np.array([getattr(grade, name) for some in grades for grade in some])


def agreement(some, grades):
    """By label where a set has contradictions or only right and wrong, and otherwise by mark."""
    labels, verdicts = column(some, "labels"), field(grades, "verdict")
    if "contradictory" in labels:
        return np.array([*map(three_way, labels)]) == [*map(three_way, verdicts)]
    if {*labels} == {"correct", "incorrect"}:
        return (labels == "correct") == (verdicts == "correct")
    return abs(column(some, "credits") - field(grades, "credit")) <= CLOSE + 1e-9


def pearson(a, b):
    return np.corrcoef(a, b)[0, 1]


def figures(marker, some, grades):
    labels, review = column(some, "labels"), field(grades, "review")
    credit, agrees = field(grades, "credit"), agreement(some, grades)
    surest = np.argsort(field(grades, "doubt"), kind="stable")[: -(len(agrees) // 3)]
    found = {
        "answers": len(agrees),
        "agreement": agrees.mean(),
        "Pearson": pearson(column(some, "credits"), credit),
        "mean credit": credit.mean(),
        "mean human credit": column(some, "credits").mean(),
        "sent to review": review.mean(),
        "error rate of the rest, to the whole": (~agrees[~review]).mean() / (~agrees).mean(),
        "the same, less the most doubtful third": (~agrees[surest]).mean() / (~agrees).mean(),
    }
    if "contradictory" in labels:
        passed = (field(grades, "verdict") == "correct") & ~review
        found["contradictory, passed unreviewed"] = passed[labels == "contradictory"].mean()
    if statistics.median(len(each.answers) for each in some) > 2 * SHOWN:
        draws = [after_marks(marker, some, grades, seed) for seed in SEEDS]
        learned = [pearson(human, ours) for human, ours, _ in draws]
        found[f"Pearson after {SHOWN} marks"] = np.mean(learned)
        found["its lowest of five draws"] = min(learned)
        found["by a plain offset"] = np.mean([pearson(human, moved) for human, _, moved in draws])
    return found


def by_groups(marker, some, grades):
    """The teacher marks each group's first answer, and the others get that mark."""
    decisions = wrong = 0
    for question, suggested in zip(some, grades, strict=True):
        credits = np.array(question.credits)
        for group in marker.groups(question.answers, suggested):
            decisions += 1
            wrong += (abs(credits[group] - credits[group[0]]) > CLOSE + 1e-9).sum()
    count = len(column(some, "answers"))
    return {
        "decisions for each answer, with groups": decisions / count,
        "with only identical answers joined": sum(len({*x.answers}) for x in some) / count,
        "given a wrong mark by their group": wrong / count,
    }


def print_table(columns):
    print("| | " + " | ".join(columns) + " |\n|---" + "|---" * len(columns) + "|")
    for name in dict.fromkeys(name for found in columns.values() for name in found):
        values = (found.get(name, "") for found in columns.values())
        cells = (f"{x:.3f}" if isinstance(x, float) else str(x) for x in values)
        print(f"| {name} | " + " | ".join(cells) + " |")


def report(marker, sets):
    grades = {name: [marker.grade(q.answers, q.key) for q in some] for name, some in sets.items()}
    columns = {name: figures(marker, some, grades[name]) for name, some in sets.items()}
    for name in sets.keys() & GROUPED:
        columns[name] |= by_groups(marker, sets[name], grades[name])
    print(marker.signature, end="\n\n")
    print_table(columns)
    return grades


def held_out(cases, start, without, features):
    """Fit without these features, and judge each question by a fit that did not see it."""
    folds = np.array([zlib.crc32(case.question.encode()) % FOLDS for case in cases])
    errors, losses = {}, []
    for fold in range(FOLDS):
        others = [cases[at] for at in np.flatnonzero(folds != fold)]
        weights = marking.fit(others, start, without, features)
        for case in (cases[at] for at in np.flatnonzero(folds == fold)):
            decision = decide(case.features, weights)
            errors.setdefault(case.source, []).append(marking.is_wrong(case, decision))
            right = decision.correct if case.label == "correct" else 1 - decision.correct
            losses.append(-np.log(max(right, 1e-6)))
    counts = {name: sum(errors[name]) for name in sorted(errors)}
    return counts | {
        "wrong in all": sum(counts.values()),
        "log loss × 1000": 1000 * np.mean(losses),
    }


def ablate(model, sets, features):
    cases, start = marking.cases_of(model, sets), weights_for(model)
    left_out = {"nothing": (), "every check": marking.CHECKS}
    left_out |= {name: (name,) for name in features["verdict"]}
    rows = {name: held_out(cases, start, names, features) for name, names in left_out.items()}
    print(f"Wrong marks among {len(cases)} answers, by what is left out\n")
    print_table({name: {x: rows[x][name] for x in rows} for name in rows["nothing"]})


def plot(sets, grades):
    """The teacher takes the answers in order of doubt, and puts right each one seen."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    axes = Figure(figsize=(6.4, 4.2), layout="constrained").subplots()
    for position, name in enumerate(PLOTTED):
        order = np.argsort(-field(grades[name], "doubt"), kind="stable")
        wrong = ~agreement(sets[name], grades[name])[order]
        agreed = 1 - (wrong.sum() - np.cumsum([0, *wrong])) / len(wrong)
        shares, sent = np.linspace(0, 1, 101), field(grades[name], "review").sum()
        curve = agreed[(shares * len(wrong)).round().astype(int)]
        axes.plot(shares, curve, color=COLOURS[position], label=name)
        axes.plot(sent / len(wrong), agreed[sent], "o", color=COLOURS[position])
    axes.set(xlabel="Share reviewed, the most doubtful first", xlim=(0, 1.01))
    axes.set(ylabel="Agreement with the human marks")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right", title="Dots: the share sent to review")
    PLOT.parent.mkdir(exist_ok=True)
    with rc_context({"svg.hashsalt": "samesense", "svg.fonttype": "none"}):
        axes.figure.savefig(PLOT, metadata={"Date": None})


def speed(data):
    """Take turns on whole questions, new ones each round, and print the median rates."""
    from sentence_transformers import CrossEncoder

    scorer, peer = samesense.load("sense-large"), CrossEncoder(ROBERTA)
    every = questions(read_split(data, "grading/scientsbank/test_ud"))
    drawn = [every[at] for at in np.random.default_rng(0).permutation(len(every))]

    def texts(some):
        return [(text, q.key.references[0], q.key.question) for q in some for text in q.answers]

    runners = {
        "samesense": lambda some: [scorer.grade(each.answers, each.key) for each in some],
        f"{ROBERTA}, on the text that our model reads": lambda some: peer.predict(
            [one_way_pair(*each) for each in texts(some)]
        ),
        f"{ROBERTA}, without the question": lambda some: peer.predict(
            [each[:2] for each in texts(some)]
        ),
    }
    rates = {name: [] for name in runners}
    for run in runners.values():
        run([drawn[-1]._replace(answers=drawn[-1].answers[:16])])
    for start in range(0, ROUNDS * RACED, RACED):
        some = drawn[start : start + RACED]
        for name, run in runners.items():
            began = time.perf_counter()
            run(some)
            rates[name].append(len(texts(some)) / (time.perf_counter() - began))
    for name, found in rates.items():
        ratio = statistics.median(np.divide(rates["samesense"], found))
        print(
            f"{name}: {statistics.median(found):.0f} answers/s "
            f"({min(found):.0f} to {max(found):.0f}); ours is {ratio:.1f}×"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--dev", action="store_true", help="measure on the questions kept for tuning")
    mode.add_argument("--fit", action="store_true", help="the same, after refitting the model")
    mode.add_argument("--ablate", action="store_true", help="refit on those without each feature")
    mode.add_argument("--speed", action="store_true", help=f"race {ROBERTA}, on an idle machine")
    parser.add_argument("--sets", nargs="+", metavar="NAME", help="only these")
    parser.add_argument("--cache", type=Path, default=CACHE, help="keeps the model's outputs")
    parser.add_argument("--model", type=Path, default=folder.LARGE, help="a model folder")
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    if args.speed:
        speed(args.data)
        return
    tuning = args.dev or args.fit or args.ablate
    with remembering_model(args.model, args.cache, args.threads) as model:
        sets, features = marking_dev(model, args.data) if tuning else (test_sets(args.data), None)
        if args.ablate:
            ablate(model, sets, features)
            return
        weights = marking.fit_marking(model, sets, features) if args.fit else weights_for(model)
        if args.fit:
            settings = replace(model.settings, marking=asdict(weights))
            (args.model / folder.SETTINGS).write_text(settings.to_json(), "utf-8")
        grades = report(Marker(model, weights), {name: sets[name] for name in args.sets or sets})
    if not (tuning or args.sets):
        plot(sets, grades)


if __name__ == "__main__":
    main()
