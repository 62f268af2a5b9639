"""DeBERTa with low-rank adapters, in torch, on the same weights that the runtime reads.

It differs from transformers' in doing less: positions are projected once and sliced to the
batch's length, and the last layer runs for the first token only.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from samesense.runtime.checkpoint import LINEARS, Array, Checkpoint
from samesense.signals import heads

RANK = 32


def _linears(layers: range) -> list[str]:
    return [f"{layer}.{linear}" for layer in layers for linear in LINEARS]


def first_adapter(base: Checkpoint, seed: int = 0) -> dict[str, Array]:
    """An adapter that changes nothing yet, with each head started from the inference head."""
    rng = np.random.default_rng(seed)
    layers = range(base.layers // 3, base.layers)  # sparing the lowest saves a fifth of the work
    tuned = ("pooler.", *(f"{layer}." for layer in layers))
    adapter = {
        name: value
        for name, value in base.weights.items()
        if name.startswith(tuned) and name.endswith((".bias", "norm.weight", "pooler.weight"))
    }
    for name in _linears(layers):
        inputs, outputs = base.weights[f"{name}.weight"].shape
        adapter[f"{name}.down"] = rng.normal(0, inputs**-0.5, (inputs, RANK)).astype(np.float32)
        adapter[f"{name}.up"] = np.zeros((RANK, outputs), np.float32)
    blend = np.zeros((3, heads.OUTPUTS), np.float32)  # from contradiction, entailment, neutral
    blend[:, heads.INFERENCE] = 0.6 * np.eye(3)
    blend[:, heads.SIMILARITY] = (-0.1, 0.15, -0.05)
    blend[:, heads.SAME] = (-0.15, 0.3, -0.15)
    blend[:, heads.CONFLICT] = (0.2, -0.1, -0.1)
    blend[:, heads.GRADE] = 0.2 * np.array(
        [[0, 0, 0.3, 1, 0], [1, 0.5, 0, 0, 0], [0, 0.5, 0.7, 0, 1]]
    )
    return adapter | {name: base.weights[name] @ blend for name in ("head.weight", "head.bias")}


class _Int8Matrix:
    """A frozen matrix that multiplies in int8, with a scale for each input row."""

    def __init__(self, matrix: Tensor) -> None:
        # Seven bits: with eight, sums overflow on processors without VNNI.
        self._scale = matrix.abs().amax(0).clamp_(min=1e-20) / 63
        whole = (matrix / self._scale).round_().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(whole.T.contiguous(), None)
        self._zeros = torch.zeros(matrix.shape[1], dtype=torch.long)

    def add_product(self, total: Tensor, rows: Tensor) -> Tensor:
        scale = rows.abs().amax(1, keepdim=True).clamp_(min=1e-20).div_(127)
        whole = (rows * scale.reciprocal()).add_(128.5).to(torch.int32).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            *(whole, 1.0, 128, self._packed, self._scale, self._zeros),
            *(None, 1.0, 0, torch.float32, "none", [], ""),
        )
        return total.addcmul_(product, scale)


class _Int8Linear(torch.autograd.Function):
    """An adapted layer whose frozen part multiplies in int8, both ways: quicker on a CPU."""

    @staticmethod
    def forward(ctx: Any, rows: Tensor, down: Tensor, up: Tensor, frozen: Any) -> Tensor:
        narrow = rows @ down
        ctx.save_for_backward(rows, narrow, down, up)
        ctx.frozen = frozen
        result: Tensor = frozen[0].add_product(narrow @ up, rows)
        return result

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        rows, narrow, down, up = ctx.saved_tensors
        narrow_grad = grads[0] @ up.T
        rows_grad = ctx.frozen[1].add_product(narrow_grad @ down.T, grads[0])
        return rows_grad, rows.T @ narrow_grad, narrow.T @ grads[0], None


class Network:
    def __init__(
        self, base: Checkpoint, adapter: Mapping[str, Array], device: str, int8: bool
    ) -> None:
        self.base, self.device = base, device
        self.trained = {
            name: torch.tensor(value, device=device, requires_grad=True)
            for name, value in adapter.items()
        }
        self._weights = {
            name: torch.from_numpy(np.ascontiguousarray(value)).to(device)
            for name, value in base.weights.items()
        } | self.trained
        self._int8 = {}
        for name in _linears(range(base.layers)) if int8 else ():
            weight = self._weights[f"{name}.weight"]
            self._int8[name] = (_Int8Matrix(weight), _Int8Matrix(weight.T))

    def adapter(self) -> dict[str, Array]:
        return {name: value.detach().cpu().numpy().copy() for name, value in self.trained.items()}

    def __call__(self, ids: Tensor) -> Tensor:
        """Return every head's logits for rows of token ids, padded with 0."""
        padding = torch.where(ids == 0, -1e9, 0.0)[:, None, None, :]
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

    def _linear(self, name: str, hidden: Tensor) -> Tensor:
        rows = hidden.reshape(-1, hidden.shape[-1])
        down, up = self._weights.get(f"{name}.down"), self._weights.get(f"{name}.up")
        bias = self._weights[f"{name}.bias"]
        if name in self._int8 and down is not None:
            result: Tensor = _Int8Linear.apply(rows, down, up, self._int8[name])  # type: ignore[no-untyped-call]
        elif name in self._int8 and not rows.requires_grad:
            result = self._int8[name][0].add_product(rows.new_zeros(len(rows), len(bias)), rows)
        else:
            result = rows @ self._weights[f"{name}.weight"]
            if down is not None and up is not None:
                result = result + rows @ down @ up
        return result.add_(bias).view(*hidden.shape[:-1], -1)

    def _norm(self, name: str, hidden: Tensor) -> Tensor:
        weight, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return functional.layer_norm(hidden, weight.shape, weight, bias, self.base.epsilon)

    def _attend(self, layer: int, hidden: Tensor, padding: Tensor) -> Tensor:
        batch, length, width = hidden.shape
        count = self.base.heads
        parts = self._linear(f"{layer}.qkv", hidden).view(batch, length, 3, count, -1)
        query, key, value = parts.permute(2, 3, 0, 1, 4).contiguous()  # heads first
        near = slice(self.base.max_tokens - length, self.base.max_tokens + length - 1)
        place = torch.arange(length, device=self.device)
        distance = place[None, :] - place[:, None] + length - 1

        def by_distance(vectors: Tensor, table: str, index: Tensor) -> Tensor:
            products = vectors.flatten(1, 2) @ self._weights[f"{layer}.{table}"][:, :, near]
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
