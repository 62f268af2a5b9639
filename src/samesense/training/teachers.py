"""Soft labels from two larger models, kept in the work folder so that a run can resume."""

import hashlib
import json
import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from samesense.files import atomic_path
from samesense.results import Pair

SIMILARITY_TEACHER = ("cross-encoder/stsb-roberta-base", "d576534b67143e2c70ee9966d7fdbf5835728d13")
INFERENCE_TEACHER = (
    "cross-encoder/nli-deberta-v3-base",
    "6c749ce3425cd33b46d187e45b92bbf96ee12ec7",
)
BATCH = 16

log = logging.getLogger(__name__)


def similarity(pairs: Sequence[Pair], work: Path) -> NDArray[np.float32]:
    """Return graded similarity, from 0 to 1."""
    scores: NDArray[np.float32] = 1 / (1 + np.exp(-_logits(SIMILARITY_TEACHER, pairs, work)[:, 0]))
    return scores


def entailment(pairs: Sequence[Pair], work: Path) -> NDArray[np.float32]:
    """Return the chance that the first text implies the second."""
    weights = np.exp(_logits(INFERENCE_TEACHER, pairs, work))
    chance: NDArray[np.float32] = weights[:, 1] / weights.sum(axis=1)
    return chance


def _logits(teacher: tuple[str, str], pairs: Sequence[Pair], work: Path) -> NDArray[np.float32]:
    path = work / f"{hashlib.sha256(json.dumps([teacher, pairs]).encode()).hexdigest()[:16]}.npy"
    if not path.exists():
        log.info("Asking %s about %d pairs", teacher[0], len(pairs))
        answers = _ask(*teacher, pairs)
        with atomic_path(path) as scratch, scratch.open("wb") as file:
            np.save(file, answers)
    logits: NDArray[np.float32] = np.load(path)
    return logits


def _ask(name: str, revision: str, pairs: Sequence[Pair]) -> NDArray[np.float32]:
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    device = "cuda" if torch.cuda.is_available() else "cpu"
    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
    model = AutoModelForSequenceClassification.from_pretrained(name, revision=revision).to(device)
    order = np.argsort([len(a) + len(b) for a, b in pairs])
    logits = np.zeros((len(pairs), model.config.num_labels), np.float32)
    with torch.inference_mode():
        for start in range(0, len(pairs), BATCH):
            rows = order[start : start + BATCH]
            firsts, seconds = ([pairs[row][side] for row in rows] for side in (0, 1))
            batch = tokenizer(firsts, seconds, padding=True, truncation=True, return_tensors="pt")
            logits[rows] = model(**batch.to(device)).logits.cpu().numpy()
    return logits
