"""What other models make of texts. Each is asked once, and its answers kept in the work folder."""

import hashlib
import json
import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from samesense.files import atomic_path
from samesense.results import Pair
from samesense.runtime import Encoder, Settings, hub, open_cross_encoder
from samesense.runtime.checkpoint import Array
from samesense.sense import Sense, heads
from samesense.training.examples import Example

AT_ONCE = 5000  # pairs, which is the most that an interruption loses

log = logging.getLogger(__name__)


def mutual_entailment(pairs: Sequence[Pair], work: Path) -> list[float]:
    """Return the probability that each text implies the other, by the untuned large base."""

    def ask() -> Array:
        network, _ = open_cross_encoder(hub.DEBERTA_BASE, Settings())
        return network.run(network.tokenize([*pairs, *((b, a) for a, b in pairs)]))

    weights = np.exp(_kept(hub.DEBERTA_BASE, pairs, work, ask))
    entailed = weights[:, 0] / weights.sum(axis=1)
    return list(entailed.reshape(2, -1).min(axis=0).round(2).tolist())


def taught(examples: Sequence[Example], model: Path, work: Path) -> list[Example]:
    """Give each example the logits of the model in this folder.

    They are kept by pair, so a changed mix or another student asks only about its new pairs.
    """
    teacher = Sense(model=model).pair_model
    prefix = f"logits-{_digest(teacher.signature)}"
    logits: dict[Pair, tuple[float, ...]] = {}
    for path in sorted(work.glob(f"{prefix}-*.json")):
        logits |= {(a, b): tuple(row) for a, b, row in json.loads(path.read_bytes())}
    new = sorted({(each.a, each.b) for each in examples} - logits.keys())
    for start in range(0, len(new), AT_ONCE):
        log.info("Asking the teacher: %d pairs left", len(new) - start)
        found = teacher.logits(some := new[start : start + AT_ONCE])
        rows = np.column_stack([found[name] for name in heads.ALL]).tolist()
        logits.update(zip(some, map(tuple, rows), strict=True))
        with atomic_path(work / f"{prefix}-{_digest(some)}.json") as scratch:
            scratch.write_text(json.dumps([(*pair, logits[pair]) for pair in some]), "utf-8")
    return [replace(each, teacher=logits[each.a, each.b]) for each in examples]


def near_neighbours(texts: Sequence[str], count: int, work: Path) -> list[list[int]]:
    """Return the positions of each text's nearest others, nearest first."""

    def ask() -> Array:
        vectors = Encoder(hub.MINILM, Settings()).encode(texts)
        blocks = np.array_split(vectors, len(texts) // 1000 + 1)
        return np.vstack([_highest(block @ vectors.T, count + 1)[:, 1:] for block in blocks])

    return list(_kept(f"{hub.MINILM} {count}", texts, work, ask).tolist())


def _highest(scores: Array, count: int) -> Any:
    top = (-scores).argpartition(count)[:, :count]
    return np.take_along_axis(top, (-np.take_along_axis(scores, top, 1)).argsort(), 1)


def _kept(teacher: str, inputs: Sequence[object], work: Path, ask: Callable[[], Array]) -> Array:
    path = work / f"{_digest([teacher, inputs])}.npy"
    if not path.exists():
        log.info("Asking %s about %d inputs", teacher, len(inputs))
        answers = ask()
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            np.save(file, answers)
    kept: Array = np.load(path)
    return kept


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]
