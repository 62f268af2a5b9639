"""Is the first span the decisive one? 200 pairs, each with one such edit among harmless ones.

The templates are model-written, and nothing was trained on them. In a sentence, `{x|y}` is a
harmless edit and `[x|y]` may be the decisive one.
"""

import argparse
import random
import re
from collections import Counter
from pathlib import Path

import samesense

TEMPLATES = Path(__file__).with_name("evidence-templates.txt").read_text("utf-8").splitlines()
SLOT = re.compile(r"([\[{])(.*?)\|(.*?)[\]}]")


def make_case(template, rng):
    """Return two texts, and the decisive edit's span in each."""
    slots = list(SLOT.finditer(template))
    decisive = rng.choice([slot for slot in slots if slot[1] == "["])
    harmless = [slot for slot in slots if slot[1] == "{"]
    changed = [decisive, *rng.sample(harmless, rng.randint(2, len(harmless)))]
    texts, spans, done = {"a": "", "b": ""}, {}, 0
    for slot in slots:
        for side, words in (("a", slot[2]), ("b", slot[3] if slot in changed else slot[2])):
            texts[side] += template[done : slot.start()] + words
            if slot is decisive:
                spans[side] = (len(texts[side]) - len(words), len(texts[side]))
        done = slot.end()
    return tuple(text + template[done:] for text in texts.values()), spans


def make_cases(count, seed):
    rng, cases = random.Random(seed), {}
    while len(cases) < count:
        texts, spans = make_case(rng.choice(TEMPLATES), rng)
        cases[texts] = spans
    return cases


def outcome(result, spans):
    if not result.evidence:
        return "wrong"
    first = result.evidence[0]
    start, end = spans[first.side]
    if start <= first.start and first.end <= end:
        return "within the edit"
    return "holds the edit and a neighbour" if first.start < end and start < first.end else "wrong"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    cases = make_cases(200, parser.parse_args().seed)
    for explain in (True, False):
        results = samesense.compare_many(list(cases), explain=explain)
        print(f"explain={explain}:", dict(Counter(map(outcome, results, cases.values()))))


if __name__ == "__main__":
    main()
