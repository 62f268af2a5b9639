"""Negation cues and scopes against ConanDoyle-neg (Morante and Daelemans, 2012)."""

import argparse
import csv
import json
import re
from collections import Counter
from pathlib import Path

from samesense.text import read

Found = dict[frozenset[int], frozenset[int]]  # the tokens of a cue, and of its scope


def predicted(sentence: str) -> Found:
    spans = [word.span() for word in re.finditer(r"\S+", sentence)]

    def covered(start: int, end: int) -> frozenset[int]:
        return frozenset(i for i, (left, right) in enumerate(spans) if left < end and start < right)

    return {covered(n.start, n.end): covered(*n.scope) for n in read(sentence).negations}


def items(found: Found, words: list[str]) -> dict[str, set]:
    """What each measure counts. Scopes leave out punctuation and the cue itself."""
    scopes = {
        cue: frozenset(i for i in scope - cue if any(map(str.isalnum, words[i])))
        for cue, scope in found.items()
    }
    return {
        "cue, exact": set(found),
        "cue tokens": {i for cue in found for i in cue},
        "scope tokens": {(min(cue), i) for cue, scope in scopes.items() for i in scope},
        "scope, exact": {(min(cue), scope) for cue, scope in scopes.items() if scope},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, help="holds pairs/conandoyle_neg")
    parser.add_argument("--split", choices=["train", "dev", "test"], default="dev")
    args = parser.parse_args()
    path = args.data / "pairs" / "conandoyle_neg" / f"{args.split}.csv"
    if not path.is_file():
        parser.error(f"{path} does not exist. Pass the folder that holds pairs/ as --data.")
    right, ours, theirs = Counter(), Counter(), Counter()
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            words = row["sentence"].split()
            cues, scopes = (map(frozenset, json.loads(row[name])) for name in ("cues", "scopes"))
            gold = items(dict(zip(cues, scopes, strict=True)), words)
            for measure, found in items(predicted(row["sentence"]), words).items():
                right[measure] += len(found & gold[measure])
                ours[measure] += len(found)
                theirs[measure] += len(gold[measure])
    print(f"{args.split:14}precision  recall     F1   gold")
    for measure, gold_count in theirs.items():
        precision = right[measure] / max(ours[measure], 1)
        recall = right[measure] / max(gold_count, 1)
        f1 = 2 * right[measure] / max(ours[measure] + gold_count, 1)
        print(f"{measure:14}{precision:9.3f}{recall:8.3f}{f1:7.3f}{gold_count:7}")


if __name__ == "__main__":
    main()
