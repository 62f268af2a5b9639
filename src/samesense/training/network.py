"""DeBERTa with low-rank adapters, in torch, on the same weights that the runtime reads.

It differs from transformers' in doing less: positions are projected once and sliced to the
batch's length, and the last layer runs for the first token only.
"""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from samesense.fitting.lora import Adapted, low_rank
from samesense.runtime.checkpoint import Array, Checkpoint
from samesense.sense import heads

_FIRST_HEADS = {  # as blends of the base's contradiction, entailment and neutral
    "inference.contradiction": (0.6, 0, 0),
    "inference.entailment": (0, 0.6, 0),
    "inference.neutral": (0, 0, 0.6),
    "closeness": (-0.1, 0.15, -0.05),
    "sameness": (-0.15, 0.3, -0.15),
    "conflict": (0.2, -0.1, -0.1),
    "grade.correct": (0, 0.2, 0),
    "grade.partial": (0, 0.1, 0.1),
    "grade.incorrect": (0.06, 0, 0.14),
    "grade.contradictory": (0.2, 0, 0),
    "grade.irrelevant": (0, 0, 0.2),
    "support.supported": (0, 0.6, 0),
    "support.contradicted": (0.6, 0, 0),
    "support.missing": (0, 0, 0.6),
    "credit": (-0.15, 0.25, -0.1),
}


def first_adapter(
    base: Checkpoint, rank: int = 32, frozen: int = 0, start: Mapping[str, Array] | None = None
) -> dict[str, Array]:
    """An adapter that does what `start` does, or nothing, with every head and the full rank."""
    start = start or {}
    base = base.adapted(start)
    layers = range(frozen, base.layers)
    tuned = ("pooler.", *(f"{layer}." for layer in layers))
    adapter = dict(start) | {
        name: value
        for name, value in base.weights.items()
        if name.startswith(tuned) and name.endswith((".bias", "norm.weight", "pooler.weight"))
    }
    for name, fresh in low_rank(base, layers, rank, seed=1 if start else 0).items():
        if name in start:
            fresh[tuple(map(slice, start[name].shape))] = start[name]
        adapter[name] = fresh
    blend = np.array([_FIRST_HEADS[name] for name in heads.ALL], np.float32).T
    if "head.bias" in start:  # its heads stay, and its first three are those of inference
        known = np.eye(len(start["head.bias"]), dtype=np.float32)
        blend = np.hstack([known, known[:, :3] @ blend[:, len(known) :]])
    else:
        blend = blend[[("contradiction", "entailment", "neutral").index(x) for x in base.labels]]
    return adapter | {name: base.weights[name] @ blend for name in ("head.weight", "head.bias")}


class TorchCrossEncoder(Adapted):
    def __call__(self, ids: Tensor) -> Tensor:
        """Return every head's logits for rows of token ids, padded with 0."""
        padding = torch.where(ids == 0, -1e9, 0.0)[:, None, None, :].to(self.dtype)
        hidden = self._norm("norm", self._weights["words"][ids])
        for layer in range(self.base.layers):
            kept = 1 if layer == self.base.layers - 1 else ids.shape[1]
            attended = self._linear(f"{layer}.mix", self._attend(layer, hidden, padding)[:, :kept])
            hidden = self._norm(f"{layer}.mix_norm", hidden[:, :kept] + attended)
            wide = functional.gelu(self._linear(f"{layer}.expand", hidden))
            hidden = self._norm(
                f"{layer}.shrink_norm", hidden + self._linear(f"{layer}.shrink", wide)
            )
        return self._linear("head", functional.gelu(self._linear("pooler", hidden[:, 0])))

    def _attend(self, layer: int, hidden: Tensor, padding: Tensor) -> Tensor:
        batch, length, width = hidden.shape
        count = self.base.heads
        parts = self._linear(f"{layer}.qkv", hidden).view(batch, length, 3, count, -1)
        query, key, value = parts.permute(2, 3, 0, 1, 4).contiguous()  # heads first
        near = slice(self.base.max_tokens - length, self.base.max_tokens + length - 1)
        place = torch.arange(length, device=self.device)
        distance = place[None, :] - place[:, None] + length - 1

        def by_distance(vectors: Tensor, table: str, index: Tensor) -> Tensor:
            within = self._weights[f"{layer}.{table}"][:, :, near].to(vectors.dtype)
            products = vectors.flatten(1, 2) @ within
            return products.view(count, batch, length, -1).gather(
                3, index.expand(count, batch, -1, -1)
            )

        scores = torch.add(
            by_distance(query, "distance_keys", distance)
            + by_distance(key, "distance_queries", distance.T).mT
            + padding.transpose(0, 1),
            query @ key.mT,
            alpha=(3 * width / count) ** -0.5,
        )
        mixed: Tensor = scores.softmax(3) @ value
        return mixed.permute(1, 2, 0, 3).reshape(batch, length, width)
