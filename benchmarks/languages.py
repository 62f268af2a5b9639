"""The multilingual model beside its encoder's cosine and its untuned base, by language.

It prints a Markdown table. Where a set has one row for several languages, each is listed under it.
"""

import argparse
import csv
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from accuracy import USUAL_THRESHOLD, own_outputs, pairs_of, print_table

import samesense
from samesense.evaluation.metrics import auc, pearson, spearman
from samesense.methods import METHODS, MULTILINGUAL
from samesense.methods.cosine import cosine
from samesense.runtime import Encoder, Settings, hub, open_cross_encoder
from samesense.text import is_english, read
from samesense.training.multilingual import ANSWERS, pawsx, translations
from samesense.training.splits import read_split

ENGLISH = ("English stsb, Spearman", "English qqp, AUC")
NEGATIONS = "negation_minpairs, called same"


class Model:
    def __init__(self, name):
        self.scorer = samesense.load(name)

    def compare(self, pairs):
        """Return the similarities, the probabilities, and which are called the same."""
        return own_outputs(self.scorer, pairs)[:3]

    def credits(self, rows):
        found = {}
        for (question, reference), some in grouped(rows, "question", "reference").items():
            grades = self.scorer.grade([row["answer"] for row in some], reference, question)
            found |= {id(row): grade.credit for row, grade in zip(some, grades, strict=True)}
        return [found[id(row)] for row in rows]


class Cosine:
    def __init__(self):
        self.encoder = Encoder(hub.MULTILINGUAL, Settings())

    def compare(self, pairs):
        scores = cosine(self.encoder, pairs)
        return scores, scores, scores >= USUAL_THRESHOLD

    def credits(self, rows):
        return cosine(self.encoder, [(row["answer"], row["reference"]) for row in rows])


class Base:
    """Texts are the same if each entails the other. An answer earns what it entails."""

    def __init__(self):
        self.session, _ = open_cross_encoder(hub.MDEBERTA, Settings())

    def entailment(self, pairs):
        rows = self.session.tokenize([(a[:500], b[:500]) for a, b in pairs])
        most = self.session.max_tokens
        weights = np.exp(self.session.run([type(x)(x.ids[:most], x.segments[:most]) for x in rows]))
        return weights[:, 0] / weights.sum(axis=1)

    def compare(self, pairs):
        both = self.entailment([*pairs, *((b, a) for a, b in pairs)]).reshape(2, -1)
        return both.mean(axis=0), both.min(axis=0), both.min(axis=0) > 0.5

    def credits(self, rows):
        return self.entailment([(row["answer"], row["reference"]) for row in rows])


def grouped(rows, *columns):
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[name] for name in columns)].append(row)
    return groups


def negation_pairs(data):
    """Each sentence, and its form without the negation, where that changes the label."""
    rows = read_split(data, "pairs/negation_minpairs/test")
    for (language,), own in grouped(rows, "language").items():
        for versions in translations(own).values():
            original = next((row for row in versions if row["version"] == "orig"), None)
            for row in versions if original else ():
                side = "text_a" if row["version"] == "mod1" else "text_b"
                if row["label"] != original["label"] and row[side] != original[side]:
                    yield {"text_a": original[side], "text_b": row[side], "language": language}


def test_sets(data):
    english, similar = (read_split(data, f"pairs/{x}/test") for x in ("stsb", "stsb_multi"))
    return {
        "stsb_multi, Spearman": similar,
        "stsb_multi against English, Spearman": [
            row | {"text_a": english[int(row["pair_id"])]["text_a"]} for row in similar
        ],
        "pawsx, AUC": pawsx(data, "test"),
        "lcqmc, AUC": read_split(data, "pairs/lcqmc/test"),
        NEGATIONS: [*negation_pairs(data)],
        **{f"{name}, Pearson": read_split(data, f"grading/{name}/test_uq") for name in ANSWERS},
        ENGLISH[0]: english,
        ENGLISH[1]: read_split(data, "pairs/qqp/test"),
    }


def figure(system, name, rows):
    if name.endswith("Pearson"):
        return pearson([float(row["score"]) for row in rows], system.credits(rows))
    similarity, probability, same = system.compare(pairs_of(rows))
    if name.endswith("Spearman"):
        return spearman([float(row["score"]) for row in rows], similarity)
    if name.endswith("AUC"):
        return auc([row["label"] == "1" for row in rows], probability)
    return np.mean(same)


def figures(system, sets, most):
    found = {}
    for name, rows in sets.items():
        parts = grouped(rows, "language") if "language" in rows[0] else {("en",): rows}
        each = {
            language: figure(system, name, random.Random(0).sample(some, min(most, len(some))))
            for (language,), some in sorted(parts.items())
        }
        each = {language: np.nan if x is None else x for language, x in each.items()}
        found[name] = np.mean([*each.values()])
        if len(each) > 1:
            found |= {f"{name.partition(',')[0]}: {code}": x for code, x in each.items()}
    return found


def accuracy(args):
    sets, peers = test_sets(args.data), {"cosine": Cosine, "base": Base}
    columns = {
        name: figures(peers[name]() if name in peers else Model(name), sets, args.rows)
        for name in args.systems
    }
    print_table(columns)
    if own_models(args):
        print(
            "sense-small:", figures(Model("sense-small"), {x: sets[x] for x in ENGLISH}, args.rows)
        )


def own_models(args):
    return [name for name in args.systems if name not in ("cosine", "base")]


def sample_pairs(args, count):
    rows = read_split(args.data, "pairs/stsb_multi/dev")
    return pairs_of(random.Random(0).sample(rows, min(count, args.rows)))


def groups(args):
    for name in own_models(args):
        scorer = samesense.load(name)
        for table in ("de", "es"):
            rows = read_split(args.data.parent, f"faults/tables/{table}")
            gold = {frozenset(x["text"] for x in some) for some in grouped(rows, "gold").values()}
            texts = [row["text"] for row in rows]
            found = {
                frozenset(texts[at] for at in (x.representative, *(y.index for y in x.duplicates)))
                for x in scorer.dedupe(texts)
            }
            print(f"{name}, {table}.csv: {len(gold & found)} of {len(gold)} gold groups")


def detection(args):
    def share(rows, test):
        return np.mean([test(row["text_a"]) for row in rows])

    rows = read_split(args.data, "pairs/stsb_multi/dev")
    rows += [row | {"language": "en"} for row in read_split(args.data, "pairs/stsb/dev")]
    for (code,), some in sorted(grouped(rows, "language").items()):
        named = share(some, lambda text, code=code: read(text).language == code)
        english = share(some, lambda text: read(text).language == "en")
        print(f"{code}: as such {named:.3f}, as English {english:.3f},", end=" ")
        print(f"with no warning {share(some, is_english):.3f}")


def speed(args):
    """The peer runs the base alone, in fp32. samesense also runs its encoder, guard and rules."""
    import torch
    from sentence_transformers import CrossEncoder

    def rate(run):
        run(pairs[:8])
        began = time.perf_counter()
        run(pairs[8:])
        return len(pairs[8:]) / (time.perf_counter() - began)

    pairs = sample_pairs(args, 1000)
    peer = CrossEncoder(str(hub.find(hub.MDEBERTA).folder()), model_kwargs={"dtype": torch.float32})
    theirs = rate(peer.predict)
    del peer
    for name in own_models(args):
        ours = rate(samesense.load(name).compare_many)
        print(f"{name}: {ours:.1f} pairs a second against {theirs:.1f}, {ours / theirs:.2f} times")


def memory(args):
    program = "from samesense.cli import main; main(); print(open('/proc/self/status').read())"
    for name in own_models(args):
        with tempfile.TemporaryDirectory() as folder:
            with Path(folder, "in.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([("text_a", "text_b"), *sample_pairs(args, 5000)])
            flag = "--method" if name in METHODS else "--model"
            command = "score", f"{folder}/in.csv", "-o", f"{folder}/out.csv", flag, name
            status = subprocess.check_output([sys.executable, "-c", program, *command], text=True)
        print(f"{name}: score peaks at {int(status.split('VmHWM:')[1].split()[0]) / 1024:.0f} MB")


def main():
    parts = {each.__name__: each for each in (accuracy, detection, groups, speed, memory)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--rows", type=int, default=sys.maxsize, help="a sample of each language")
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument(
        "systems",
        nargs="*",
        default=[MULTILINGUAL, "cosine", "base"],
        help="methods, model folders, or the peers cosine and base",
    )
    args = parser.parse_args()
    for name in args.only or (parts if own_models(args) else ["accuracy"]):
        parts[name](args)


if __name__ == "__main__":
    main()
