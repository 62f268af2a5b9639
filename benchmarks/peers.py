"""The peers' scores on a list of pairs, kept on disk because they are slow to compute."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path

import numpy as np

CACHE = Path(__file__).parent / ".cache"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MPNET = "sentence-transformers/all-mpnet-base-v2"
ROBERTA = "cross-encoder/stsb-roberta-base"


def kept(name: str, inputs: list, compute: Callable[[], np.ndarray]) -> np.ndarray:
    path = CACHE / f"{hashlib.sha256(json.dumps([name, inputs]).encode()).hexdigest()[:16]}.npy"
    if not path.exists():
        found = compute()
        CACHE.mkdir(exist_ok=True)
        np.save(path, found)
    return np.load(path)


def peer_scores(name: str, pairs: list[tuple[str, str]]) -> np.ndarray:
    """Score with sentence-transformers, as published."""

    def compute() -> np.ndarray:
        from sentence_transformers import CrossEncoder, SentenceTransformer

        if name.startswith("cross-encoder/"):
            return CrossEncoder(name).predict(pairs, batch_size=16)
        texts = sorted({text for pair in pairs for text in pair})
        vectors = SentenceTransformer(name).encode(texts).astype(float)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        vector = dict(zip(texts, vectors, strict=True))
        return np.array([vector[a] @ vector[b] for a, b in pairs])

    return kept(name, pairs, compute)
