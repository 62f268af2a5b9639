"""The stored index as a cache, and `dedupe` on real tables. Each part runs on its own."""

import argparse
import csv
import random
import tempfile
import time
import zlib
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array, csgraph

import samesense
from samesense.index.entries import Entry, NewEntry, scope_of
from samesense.training.splits import read_split

TABLES = Path(__file__).parents[1] / "tests/fixtures/tables"
PRECISION, BLOCK = 0.95, 50
LOWEST = 0.5  # the probability from which a pair is `same`


def rows_in(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def questions(args):
    """A hit is right if labelled duplicates link the two, wrong if labelled so, or else unknown."""
    rows = read_split(args.data, f"pairs/qqp/{args.split}")[: args.requests and args.requests // 2]
    texts = sorted({row[side] for row in rows for side in ("text_a", "text_b")})
    random.Random(0).shuffle(texts)
    place = {text: at for at, text in enumerate(texts)}
    pairs = np.array([(place[row["text_a"]], place[row["text_b"]]) for row in rows])
    same = np.array([row["label"] == "1" for row in rows])
    graph = coo_array((np.ones(same.sum()), pairs[same].T), shape=(len(texts), len(texts)))
    group = csgraph.connected_components(graph, directed=False)[1]
    apart = {frozenset(pair) for pair in group[pairs[~same]].tolist()}

    def is_right(a, b):
        return group[a] == group[b] or (False if frozenset(group[[a, b]]) in apart else None)

    return texts, is_right


def intents(args):
    """A hit is right if the intents are equal. The set has no dev split, so train stands in."""
    rows = read_split(args.data, f"intents/banking77/{'test' if args.split == 'test' else 'train'}")
    random.Random(0).shuffle(rows)
    rows = rows[: args.requests]
    return [row["text"] for row in rows], lambda a, b: rows[a]["intent"] == rows[b]["intent"]


def hits_at_precision(hits):
    """Return the most right hits that any threshold gives, of (score, is right) for each hit."""
    right = np.cumsum([is_right for _, is_right in sorted(hits, reverse=True)])
    return int(right[right >= PRECISION * np.arange(1, len(right) + 1)].max(initial=0))


def streams(args):
    """Each request is looked up among those of earlier blocks, and then stored."""
    for name, (texts, is_right) in {"qqp": questions(args), "banking77": intents(args)}.items():
        index, vectors = opened(args, min_precision=LOWEST), samesense.embed(texts)
        ours, theirs = [], []
        for start in range(0, len(texts), BLOCK):
            block = range(start, min(start + BLOCK, len(texts)))
            for at, hit in zip(block, index.match_many(texts[x] for x in block), strict=True):
                if hit:
                    ours.append((hit.comparison.probability, is_right(hit.id, at)))
                if start:
                    cosines = vectors[:start] @ vectors[at]
                    theirs.append((cosines.max(), is_right(cosines.argmax(), at)))
            index.add([texts[x] for x in block], block)
        known, theirs = ([x for x in hits if x[1] is not None] for hits in (ours, theirs))
        a, b = hits_at_precision(known), hits_at_precision(theirs)
        print(
            f"  {name}, {len(texts):,} requests: {a} right hits at {PRECISION:.0%} precision, and "
            f"cosine {b} ({a / max(b, 1):.2f}×). At the lowest: {len(known)} labelled hits, "
            f"{np.mean([x for _, x in known]):.1%} right, and {len(ours) - len(known)} unlabelled",
            flush=True,
        )


def cases(args):
    """Rewordings and near misses of 25 stored questions, among 1,000 other entries."""
    rows = rows_in(args.data / "cases/cache.csv")
    others = sorted({row["text_a"] for row in read_split(args.data, "pairs/qqp/dev")})
    for floor in (None, LOWEST):
        index = opened(args, min_precision=floor)
        index.add(random.Random(0).sample(others, 1000))
        index.add([row["stored"] for row in rows], range(len(rows)))
        reworded, near = (
            index.match_many(x[side] for x in rows) for side in ("rewording", "near_miss")
        )
        right = sum(bool(hit) and hit.id == at for at, hit in enumerate(reworded))
        print(
            f"  min_precision={floor}: {right} of {len(rows)} rewordings hit, and "
            f"{sum(map(bool, near))} near misses"
        )


def products(args):
    """A split's titles are pooled. A labelled pair is merged if it ends in one group."""
    rows = read_split(args.data, f"pairs/abt_buy/{args.split}")
    texts = sorted({row[side] for row in rows for side in ("text_a", "text_b")})
    random.Random(0).shuffle(texts)
    group = dict(zip(texts, groups_of(args, texts), strict=True))
    merged = np.array([group[row["text_a"]] == group[row["text_b"]] for row in rows])
    same = np.array([row["label"] == "1" for row in rows])
    right = (merged & same).sum()
    print(
        f"  abt_buy/{args.split}: F1 {2 * right / (merged.sum() + same.sum()):.3f}, precision "
        f"{right / merged.sum():.3f}, recall {right / same.sum():.3f}"
    )


def tables(args):
    """The small tables of the tests, against their right groups."""
    fields = {"columns": ["title", "body"]}
    for name, gold, options in [
        ("template_issues", "aabcd", fields),
        ("bugs", None, fields | {"ignore": "versions,numbers"}),
        ("error_log", "aaabbb", {"ignore": "times,ids"}),
        ("products", None, {}),
    ]:
        rows = rows_in(TABLES / f"{name}.csv")
        gold = gold or [row["gold"] for row in rows]
        found = groups_of(args, rows, **options)
        wrong = [at + 1 for at, x in enumerate(found) if x != gold.index(gold[at])]
        print(f"  {name}: {f'wrong in rows {wrong}' if wrong else 'right'}")


def lookup(args):
    """One `match` among many entries, and among a hundredth as many.

    The texts are qqp's questions, and the rest is filled with synthetic vectors: mixtures of three
    of theirs, with noise. These go straight to the store, since embedding would take long.
    """
    rows = [row for row in read_split(args.data, "pairs/qqp/dev") if row["label"] == "1"][:1000]
    texts, queries = [row["text_a"] for row in rows], [row["text_b"] for row in rows[:200]]
    real, rng, medians = samesense.embed(texts), np.random.default_rng(0), []
    with tempfile.TemporaryDirectory() as folder:
        for size in (args.entries // 100, args.entries):
            location = args.postgres or Path(args.keep or folder, f"{size}.db")
            with opened(args, location) as index:
                fill(index, size - len(texts), real, rng)
                index.add(texts, [zlib.crc32(text.encode()) for text in texts])
            began = time.perf_counter()
            with opened(args, location) as index:
                opening = time.perf_counter() - began
                # A new ending for each size, or the encoder would remember the query.
                timings = [timed(index.match, x + "?!"[len(medians)]) for x in queries]
                found = index.match_many(queries)
                misses = [timed(index.match, f"Bake {x} pears slowly, {size}") for x in range(50)]
                medians.append(np.median(timings))
                print(
                    f"  {len(index):,} entries: opened in {1000 * opening:.0f} ms; a match takes "
                    f"{1000 * medians[-1]:.1f} ms, and one with no candidate "
                    f"{1000 * np.median(misses):.1f} ms; {sum(map(bool, found))} of 200 hit",
                    flush=True,
                )
    print(f"  a hundred times the entries take {medians[1] / medians[0]:.2f}× the time")


def fill(index, size, real, rng):
    for start in range(len(index), size, 50_000):
        count = min(50_000, size - start)
        vectors = sum(real[rng.integers(len(real), size=count)] for _ in range(3))
        vectors += 0.1 * rng.standard_normal(vectors.shape, np.float32)
        names, scope = map("filler {}".format, range(start, start + count)), scope_of(None)
        with index._store.transaction(write=True):
            new = [NewEntry(Entry(name, scope, name), ()) for name in names]
            index._store.add(new, vectors / np.linalg.norm(vectors, axis=1, keepdims=True))


def timed(call, *args):
    began = time.perf_counter()
    call(*args)
    return time.perf_counter() - began


def opened(args, location=None, **options):
    return samesense.Index(location, settle=args.settle, **options)


def groups_of(args, rows, **options):
    found = samesense.dedupe(rows, settle=args.settle, **options).duplicate_of
    return [at if other is None else other for at, other in enumerate(found)]


def main():
    parts = {part.__name__: part for part in (streams, cases, products, tables, lookup)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--requests", type=int, help="use only so many of each stream")
    parser.add_argument("--entries", type=int, default=1_000_000)
    parser.add_argument("--settle", action="store_true")
    parser.add_argument("--keep", metavar="DIR", help="keep the filled indexes here, to use again")
    parser.add_argument("--postgres", metavar="ADDRESS", help="time an empty database instead")
    args = parser.parse_args()
    for name in args.only:
        print(name, flush=True)
        parts[name](args)


if __name__ == "__main__":
    main()
