"""The peers' scores on a list of pairs, kept on disk because they are slow to compute."""

import hashlib
import json
from pathlib import Path

import numpy as np

CACHE = Path(__file__).parent / ".cache"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MPNET = "sentence-transformers/all-mpnet-base-v2"
ROBERTA = "cross-encoder/stsb-roberta-base"


def peer_scores(name: str, pairs: list[tuple[str, str]]) -> np.ndarray:
    """Score with sentence-transformers in bf16, which halves the wait on a CPU."""
    path = CACHE / f"{hashlib.sha256(json.dumps([name, pairs]).encode()).hexdigest()[:16]}.npy"
    if not path.exists():
        import torch
        from sentence_transformers import CrossEncoder, SentenceTransformer

        half = {"dtype": torch.bfloat16}
        if name.startswith("cross-encoder/"):
            model = CrossEncoder(name, model_kwargs=half)
            scores = model.predict(pairs, activation_fn=lambda logits: logits.float().sigmoid())
        else:
            texts = sorted({text for pair in pairs for text in pair})
            vectors = SentenceTransformer(name, model_kwargs=half).encode(texts).astype(float)
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
            vector = dict(zip(texts, vectors, strict=True))
            scores = np.array([vector[a] @ vector[b] for a, b in pairs])
        CACHE.mkdir(exist_ok=True)
        np.save(path, scores)
    return np.load(path)
