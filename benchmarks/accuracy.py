"""The shipped models beside their peers, on whole test splits. It prints a Markdown table."""

import argparse
from pathlib import Path

import numpy as np
from peers import MINILM, MPNET, ROBERTA, kept, peer_scores

import samesense
from samesense.evaluation.metrics import auc, calibration_error, spearman
from samesense.text import is_english
from samesense.training.splits import read_split

TRAINED_ON = ("stsb", "qqp", "paws", "cannot", "medical_questions", "parade")
SPLITS = {name: f"pairs/{name}/test" for name in (*TRAINED_ON, "semantoneg", "mrpc", "sick")}
SPLITS |= {"banking77": "intents/banking77/test_pairs"}
SPLITS |= {"everyday": "cases/everyday", "cases": "cases/pairs"}
CALIBRATED = ("qqp", "paws", "medical_questions", "banking77")
PEERS = {"minilm": MINILM, "mpnet": MPNET, "roberta": ROBERTA}
USUAL_THRESHOLD = 0.75  # a peer has no verdict, so this one makes it "same"
FIELDS = ("similarity", "probability", "same", "unsure")


def column(rows, name):
    return np.array([row[name] for row in rows])


def right_choices(rows, scores):
    """The share of items whose paraphrase scores strictly highest; a tie is a miss."""
    right, items = column(rows, "label") == "1", column(rows, "item")
    return np.mean(
        [
            scores[right & (items == item)][0] > scores[~right & (items == item)].max()
            for item in set(items)
        ]
    )


def figures(sets, outputs):
    """`outputs` has, for each set, a row for each of FIELDS."""
    similarity, probability, same, unsure = (
        {name: found[at] for name, found in outputs.items()} for at in range(len(FIELDS))
    )
    label = {
        name: np.isin(column(rows, "label"), ("1", "same"))
        for name, rows in sets.items()
        if "label" in rows[0]
    }
    right = {name: same[name] == label[name] for name in label}
    unseen = column(sets["qqp"], "shares_question_with_train") == "0"
    english = np.array([is_english(a) and is_english(b) for a, b in pairs_of(sets["cases"])])

    def together(by_set):
        return np.concatenate([by_set[name] for name in CALIBRATED])

    def ranking(name):
        return auc(label[name], probability[name])

    def rating(name):
        return spearman(column(sets[name], "score").astype(float), similarity[name])

    return {
        "medical_questions, AUC": ranking("medical_questions"),
        "its rewordings called same": same["medical_questions"][label["medical_questions"]].mean(),
        "banking77, AUC": ranking("banking77"),
        "parade, AUC": ranking("parade"),
        "its rewordings called same ": same["parade"][label["parade"]].mean(),
        "stsb, Spearman": rating("stsb"),
        "qqp, AUC": ranking("qqp"),
        "its rows that share no question with train": auc(
            label["qqp"][unseen], probability["qqp"][unseen]
        ),
        "paws, AUC": ranking("paws"),
        "cannot, AUC": auc(~label["cannot"], similarity["cannot"]),
        "its negated pairs called same": same["cannot"][label["cannot"]].mean(),
        "semantoneg, accuracy": right_choices(sets["semantoneg"], similarity["semantoneg"]),
        "mrpc, AUC": ranking("mrpc"),
        "sick, Spearman": rating("sick"),
        "cases/pairs in English, same or not": right["cases"][english].mean(),
        "cases/everyday, same or not": right["everyday"].mean(),
        "calibration error, four sets": calibration_error(together(label), together(probability)),
        "their error rate": 1 - together(right).mean(),
        "their share marked unsure": together(unsure).mean(),
        "the error rate of the rest": 1 - together(right)[together(unsure) == 0].mean(),
    }


def pairs_of(rows):
    return [(row["text_a"], row["text_b"]) for row in rows]


def own_outputs(scorer, pairs):
    """They are kept on disk, so that an interrupted run goes on."""

    def compute():
        results = scorer.compare_many(pairs)
        rows = [(x.similarity, x.probability, x.verdict == "same", x.unsure) for x in results]
        return np.array(rows, float).T

    return kept(scorer.signature, pairs, compute)


def peer_outputs(peer, pairs):
    scores = peer_scores(peer, pairs)
    return np.array([scores, scores.clip(0, 1), scores >= USUAL_THRESHOLD, 0 * scores])


def print_table(columns):
    print("| | " + " | ".join(columns) + " |\n|---" + "|---" * len(columns) + "|")
    for name in next(iter(columns.values())):
        print(f"| {name} | " + " | ".join(f"{each[name]:.4f}" for each in columns.values()) + " |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument(
        "methods",
        nargs="*",
        default=["sense-small", "sense-large", "minilm"],
        help=f"methods, model folders, or the peers {', '.join(PEERS)}",
    )
    args = parser.parse_args()
    sets, columns = {name: read_split(args.data, split) for name, split in SPLITS.items()}, {}
    for method in args.methods:
        peer = PEERS.get(method)
        run, model = (peer_outputs, peer) if peer else (own_outputs, samesense.load(method))
        print(peer or model.signature, flush=True)
        outputs = {name: run(model, pairs_of(rows)) for name, rows in sets.items()}
        columns[method] = figures(sets, outputs)
    print_table(columns)


if __name__ == "__main__":
    main()
