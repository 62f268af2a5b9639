"""`check` beside cosine and an inference model, on replies and summaries. It prints Markdown."""

import argparse
import random
import statistics
import time
from functools import cache, partial
from pathlib import Path

import numpy as np
from peers import kept

import samesense
from samesense.evaluation.metrics import auc
from samesense.runtime import MINILM, Encoder, Settings
from samesense.text import sentences
from samesense.training.splits import read_split

PEER = "cross-encoder/nli-deberta-v3-base"
WINDOW = 250  # words of the text that the peer reads at once
ROUNDS, RACED = 3, 12
ANSWERS, SUMMARIES = ("answer", "reference", "question"), ("text_a", "text_b")
SETS = {
    "evouna": ("answers/evouna/test_uq", ANSWERS),
    "mmlu_pro_match": ("answers/mmlu_pro_match/test", ANSWERS),
    "qags/cnndm": ("pairs/qags/cnndm", SUMMARIES),
    "qags/xsum": ("pairs/qags/xsum", SUMMARIES),
    "summedits": ("pairs/summedits/test", SUMMARIES),
    "cases/replies": ("cases/replies", ("text", "claims", "question")),
}


def checks_of(data, name, most=None):
    split, columns = SETS[name]
    rows = [row for row in read_split(data, split) if row["label"] != "unsure"]
    rows = random.Random(0).sample(rows, most) if most and most < len(rows) else rows
    return [tuple(row[each] for each in columns) for row in rows], [row["label"] for row in rows]


def by_cosine(checks):
    """The claim's cosine with the nearest sentence."""
    encode = Encoder(MINILM, Settings()).encode
    return [
        (
            encode([text[slice(*span)] for span in sentences(text)] or [""]) @ encode([claim])[0]
        ).max()
        for text, claim, *_ in checks
    ]


@cache
def peer():
    from sentence_transformers import CrossEncoder

    return CrossEncoder(PEER)


def by_peer(checks):
    """The highest probability of entailment in any window of the text."""
    pairs, starts = [], []
    for text, claim, *question in checks:
        words = text.split() or [""]
        starts.append(len(pairs))
        for at in range(0, len(words), WINDOW):
            passage = " ".join([*question, *words[at : at + WINDOW]])
            pairs.append((passage, " ".join([*question, claim])))
    return np.maximum.reduceat(
        peer().predict(pairs, batch_size=8, apply_softmax=True)[:, 1], starts
    )


def accuracy(scorer, data, names, most, peers):
    print("| | rows | AUC | accuracy | unsure | " + "".join(f"{name}, AUC | " for name in peers))
    print("|---" * (5 + len(peers)) + "|")
    for name in names:
        checks, labels = checks_of(data, name, most)
        results, holds = scorer.check_many(checks), np.isin(labels, ("1", "correct", "supported"))
        verdicts = np.array([each.verdict for each in results])
        right = verdicts == labels if "missing" in labels else (verdicts == "supported") == holds
        cells = [auc(holds, np.array([each.probability for each in results])), right.mean()]
        cells += [np.mean([each.unsure for each in results])]
        cells += [auc(holds, kept(who, checks, partial(run, checks))) for who, run in peers.items()]
        print(
            f"| {name} | {len(checks)} | " + " | ".join(f"{x:.3f}" for x in cells) + " |",
            flush=True,
        )


def speed(scorer, data):
    """Take turns on new checks each round, and print the median ratio."""
    for name, size in (("qags/xsum", RACED), ("evouna", 10 * RACED)):
        checks, rates = checks_of(data, name, size * (ROUNDS + 1))[0], []
        for start in range(0, len(checks), size):
            rates.append([])
            for run in (scorer.check_many, by_peer):
                began = time.perf_counter()
                run(checks[start : start + size])
                rates[-1].append(size / (time.perf_counter() - began))
        ours, theirs = np.median(rates[1:], axis=0)  # the first round loads the models
        ratio = statistics.median(a / b for a, b in rates[1:])
        print(f"{name}: {ours:.1f} checks/s, and {PEER} {theirs:.1f}: {ratio:.1f}×")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--method", default="sense-large")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS))
    parser.add_argument("--rows", type=int, help="a seeded sample of each set (default: all)")
    parser.add_argument("--peers", action="store_true", help="they take many times as long")
    parser.add_argument("--speed", action="store_true", help="race the peer, on an idle machine")
    args = parser.parse_args()
    scorer = samesense.load(args.method)
    print(scorer.signature, end="\n\n")
    if args.speed:
        speed(scorer, args.data)
    else:
        peers = {"cosine": by_cosine, PEER: by_peer} if args.peers else {}
        accuracy(scorer, args.data, args.sets, args.rows, peers)


if __name__ == "__main__":
    main()
