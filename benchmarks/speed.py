"""Speed and memory beside the peers, in one run. Run it on a machine that is doing nothing else."""

import argparse
import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np
from peers import MINILM, ROBERTA

import samesense
from samesense.runtime import Settings, available_cores
from samesense.runtime.checkpoint import masks_of, read_tensors
from samesense.runtime.nodes import Nodes
from samesense.runtime.session import open_session
from samesense.scorer import method_of
from samesense.sense.folder import ADAPTER
from samesense.sense.guard import differences
from samesense.training.splits import read_split

ROUNDS = 3
SIZES = ("sense-small", "sense-large")
FIRST_PAIR = ("The theory is applicable here.", "The theory is not applicable here.")


def fresh_pairs(data):
    """Questions and sentences, three to one, with no text twice."""
    questions, sentences = read_split(data, "pairs/qqp/train"), read_split(data, "pairs/stsb/train")
    rows = questions[: 3 * len(sentences)] + sentences
    seen, pairs = set(), []
    for at in np.random.default_rng(0).permutation(len(rows)):
        pair = rows[at]["text_a"], rows[at]["text_b"]
        if len(set(pair) - seen) == 2:
            seen.update(pair)
            pairs.append(pair)
    return pairs


def race(runners, pairs, size):
    """Take turns on the same pairs, new ones each round. Print median rates; the first is ours."""
    rates = {name: [] for name in runners}
    for run in runners.values():
        run(pairs[-32:])
    for start in range(0, ROUNDS * size, size):
        for name, run in runners.items():
            began = time.perf_counter()
            run(pairs[start : start + size])
            rates[name].append(size / (time.perf_counter() - began))
    ours = statistics.median(next(iter(rates.values())))
    for name, found in rates.items():
        rate = statistics.median(found)
        print(
            f"  {name}: {rate:.0f} pairs/s ({min(found):.0f} to {max(found):.0f}); ours is "
            f"{ours / rate:.1f}×",
            flush=True,
        )


def cosine_of(encode):
    def run(pairs):
        vectors = encode([text for pair in pairs for text in pair])
        return (vectors[::2] * vectors[1::2]).sum(axis=1)

    return run


def ready_made_onnx():
    """The hub's own ONNX file, driven as sentence-transformers would: sorted batches of 32."""
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from transformers import AutoTokenizer

    session = onnxruntime.InferenceSession(
        hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")
    )
    tokenizer = AutoTokenizer.from_pretrained(MINILM)

    def encode(texts):
        order, vectors = np.argsort([len(text) for text in texts]), np.zeros((len(texts), 384))
        for start in range(0, len(texts), 32):
            rows = order[start : start + 32]
            batch = dict(tokenizer([texts[at] for at in rows], padding=True, return_tensors="np"))
            vectors[rows] = (session.run(None, batch)[0] * batch["attention_mask"][..., None]).sum(
                1
            )
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    return encode


def cosine(pairs):
    from sentence_transformers import SentenceTransformer

    runners = {
        "samesense cosine": samesense.load("cosine").compare_many,
        "sentence-transformers": cosine_of(SentenceTransformer(MINILM).encode),
        "the hub's ONNX file": cosine_of(ready_made_onnx()),
    }
    race(runners, pairs, 1500)
    half = cosine_of(SentenceTransformer(MINILM, model_kwargs={"dtype": "bfloat16"}).encode)
    race(
        {"samesense cosine": runners["samesense cosine"], "sentence-transformers in bf16": half},
        pairs[ROUNDS * 1500 :],  # our encoder remembers the earlier ones
        100,
    )


def sense(pairs, others=(), int8_python=None):
    from sentence_transformers import CrossEncoder

    runners = {name: samesense.load(name).compare_many for name in (*SIZES, *others)}
    runners[ROBERTA] = CrossEncoder(ROBERTA).predict
    with ExitStack() as stack:
        for backend in ("onnx", "openvino") if int8_python else ():
            command = [int8_python, Path(__file__).with_name("int8_peer.py"), backend]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            peer = stack.enter_context(subprocess.Popen(command, **pipes))
            runners[f"the small base in int8, through {backend}"] = partial(ask, peer)
        race(runners, pairs, 512)


def ask(process, pairs):
    print(json.dumps(pairs), file=process.stdin, flush=True)
    return json.loads(process.stdout.readline())


def peak(pairs):
    """The models' int8 products a second, as a share of those in one large matrix product."""
    node, side = Nodes(), 2048
    weight = np.random.default_rng(0).integers(-60, 60, (side, side), dtype=np.int8)
    rows = node("QuantizeLinear", "rows", np.float32(1), np.uint8(128))
    product = node(
        "MatMulIntegerToFloat", rows, weight, np.float32(1), np.float32(1), np.uint8(128)
    )
    session = open_session(node.serialise("rows", [product], rank=2), Settings())
    block, cores = {"rows": np.ones((side, side), np.float32)}, available_cores()
    with ThreadPoolExecutor(cores) as pool:
        seconds = min(
            timed(lambda: list(pool.map(lambda _: session.run(None, block), range(4 * cores))))
            for _ in range(ROUNDS)
        )
    most = 4 * cores * 2 * side**3 / seconds
    print(f"  one large product: {most / 1e9:.0f} GOP/s")
    for name, width in zip(SIZES, (384, 768), strict=True):
        model, some = method_of(samesense.load(name)), pairs[:1024]
        masks = masks_of(read_tensors(model.folder / ADAPTER)).values()
        pruned = sum(2 * width * int((mask == 0).sum()) for mask in masks)
        tokens = sum(len(row.ids) for row in model.pair_model.session.tokenize(some))
        # A token meets 12 width² weights in a layer, and 3 in the last. MiniLM has six layers.
        work = 2 * tokens * ((12 * 11 + 3) * width**2 - pruned + 6 * 12 * 384**2)
        share = work / timed(partial(model.compare, some)) / most
        print(f"  {name}, from texts to results: {share:.0%} of that")


def timed(run):
    began = time.perf_counter()
    run()
    return time.perf_counter() - began


def profile(pairs):
    """Where `sense` spends its time."""
    from samesense.sense import Sense
    from samesense.text.pair import read_pair

    model, fresh, pairs = Sense(), pairs[1024:1224], pairs[:1024]
    read = [read_pair(*pair) for pair in pairs]
    texts = [pair.for_model() for pair in read]
    model.compare(fresh[:1])
    steps = {
        "everything": lambda: model.compare(pairs),
        "cross-encoder": lambda: model.pair_model.session.run(
            model.pair_model.session.tokenize(texts)
        ),
        "encoder": lambda: model.encoder.pooled([text for pair in texts for text in pair]),
        "the guard": lambda: [differences(pair, model.pair_model) for pair in read],
        "100 pairs one at a time, explained": lambda: [
            model.compare([pair], explain=True) for pair in fresh[:100]
        ],
        "100 pairs one at a time": lambda: [model.compare([pair]) for pair in fresh[100:]],
    }
    for name, step in steps.items():
        print(f"  {name}: {timed(step):.3f} s")


def run_process(*arguments):
    """Return a new Python process's seconds and peak megabytes."""
    # A forked child inherits its parent's peak, so it reports its own, from /proc.
    report = "import atexit; atexit.register(lambda: print(open('/proc/self/status').read()))\n"
    began = time.perf_counter()
    output = subprocess.run(
        [sys.executable, "-c", report + arguments[0], *arguments[1:]],
        check=True,
        capture_output=True,
        text=True,
        env=os.environ | {"HF_HUB_OFFLINE": "1", "PYTHONDONTWRITEBYTECODE": ""},
    ).stdout
    return time.perf_counter() - began, int(output.split("VmHWM:")[1].split()[0]) / 1024


def cold(pairs):
    programs = {
        "samesense": f"import samesense; samesense.compare(*{FIRST_PAIR})",
        "samesense cosine": f"import samesense; samesense.load('cosine').compare(*{FIRST_PAIR})",
        "sentence-transformers": (
            "import sentence_transformers as st; "
            f"st.SentenceTransformer('{MINILM}').encode({list(FIRST_PAIR)})"
        ),
    }
    for name, program in programs.items():
        seconds, megabytes = sorted(run_process(program) for _ in range(ROUNDS))[ROUNDS // 2]
        print(f"  {name}: {seconds:.2f} s, {megabytes:.0f} MB", flush=True)


def memory(pairs):
    with tempfile.TemporaryDirectory() as folder:
        for method, count in (("sense-small", 1500), ("sense-small", 15000), ("sense-large", 3000)):
            with Path(folder, "in.csv").open("w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([("text_a", "text_b"), *pairs[:count]])
            command = ("score", f"{folder}/in.csv", "-o", f"{folder}/out.csv", "--method", method)
            seconds, megabytes = run_process(
                "from samesense.cli import main; raise SystemExit(main())", *command
            )
            print(
                f"  {method}, {len(pairs[:count])} rows: {megabytes:.0f} MB, {seconds:.0f} s",
                flush=True,
            )


def stability(pairs):
    pairs = pairs[:400]
    for method in (*SIZES, "cosine"):
        scorer = samesense.load(method)
        together = np.array([each.similarity for each in scorer.compare_many(pairs)])
        alone = [scorer.compare(b, a, explain=False).similarity for a, b in pairs]
        print(
            f"  {method}: swapped and alone, similarity moves by at most "
            f"{abs(together - alone).max():.1e}"
        )


def main():
    parts = {
        part.__name__: part for part in (cosine, sense, peak, profile, cold, memory, stability)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--also", nargs="+", default=(), metavar="METHOD", help="race these too")
    parser.add_argument("--int8-python", metavar="PATH", help="an interpreter for int8_peer.py")
    args = parser.parse_args()
    parts["sense"] = partial(sense, others=args.also, int8_python=args.int8_python)
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # for the peer too
    pairs = fresh_pairs(args.data)
    for name in args.only:
        print(name)
        parts[name](pairs)


if __name__ == "__main__":
    main()
