"""A checkpoint's weights in torch, with those of an adapter laid over them and trained."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from samesense.runtime.checkpoint import LINEARS, NEURONS, Array, Checkpoint


def linears(layers: range) -> list[str]:
    return [f"{layer}.{linear}" for layer in layers for linear in LINEARS]


def low_rank(base: Checkpoint, layers: range, rank: int, seed: int) -> dict[str, Array]:
    """Return a LoRA for these layers, which changes nothing yet."""
    rng, adapter = np.random.default_rng(seed), {}
    for name in linears(layers):
        inputs, outputs = base.weights[f"{name}.weight"].shape
        adapter[f"{name}.down"] = rng.normal(0, inputs**-0.5, (inputs, rank)).astype(np.float32)
        adapter[f"{name}.up"] = np.zeros((rank, outputs), np.float32)
    return adapter


def training_device() -> tuple[str, bool]:
    """Return where to train, and whether frozen layers can multiply in int8 there."""
    if torch.cuda.is_available():
        return "cuda", False
    return "cpu", torch.backends.cpu.get_cpu_capability().startswith("AVX")


def _has_bf16() -> bool:
    return bool(torch.cpu._is_avx512_bf16_supported())


class _Int8Matrix:
    """A frozen matrix that multiplies in int8, with a scale for each input row."""

    def __init__(self, matrix: Tensor) -> None:
        # Seven bits: with eight, sums overflow on processors without VNNI.
        self._scale = matrix.abs().amax(0).clamp_(min=1e-20) / 63
        whole = (matrix / self._scale).round_().to(torch.int8)
        self._packed = torch.ops.onednn.qlinear_prepack(whole.T.contiguous(), None)
        self._zeros = torch.zeros(matrix.shape[1], dtype=torch.long)

    def product(self, rows: Tensor) -> Tensor:
        """Passes over memory cost as much as the product does, so each step here is one."""
        largest = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True))
        scale = largest.clamp_(min=1e-20).div_(126)  # one level spare for bf16's rounding
        whole = (rows * scale.reciprocal()).round_().to(torch.int8).view(torch.uint8).add_(128)
        product: Tensor = torch.ops.onednn.qlinear_pointwise(
            *(whole, 1.0, 128, self._packed, self._scale, self._zeros),
            *(None, 1.0, 0, rows.dtype, "none", [], ""),
        )
        return product.mul_(scale)


class _Int8Linear(torch.autograd.Function):
    """An adapted layer whose frozen part multiplies in int8, both ways: quicker on a CPU.

    The last row of `up` is the bias, which so needs no pass of its own.
    """

    @staticmethod
    def forward(ctx: Any, rows: Tensor, down: Tensor, up: Tensor, frozen: Any) -> Tensor:
        narrow = functional.pad(rows @ down, (0, 1), value=1.0)
        ctx.save_for_backward(rows, narrow, down, up)
        ctx.frozen = frozen
        result: Tensor = frozen[0].product(rows).addmm_(narrow, up)
        return result

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, Tensor, Tensor, None]:
        rows, narrow, down, up = ctx.saved_tensors
        narrow_grad, rows_grad = grads[0] @ up[:-1].T, None
        if ctx.needs_input_grad[0]:
            rows_grad = ctx.frozen[1].product(grads[0]).addmm_(narrow_grad, down.T)
        return rows_grad, (narrow_grad.T @ rows).T, narrow.T @ grads[0], None


def _fixed(adapter: Mapping[str, Array]) -> dict[str, Array]:
    """What pruning has set is not trained, nor is any part of a pruned layer with no LoRA."""
    tuned = {name.partition(".")[0] for name in adapter if name.endswith(".down")}
    return {
        name: value
        for name, value in adapter.items()
        if (layer := name.partition(".")[0]) + NEURONS in adapter
        and (layer not in tuned or name.endswith((NEURONS, ".shrink.weight")))
    }


class Adapted:
    def __init__(
        self, base: Checkpoint, adapter: Mapping[str, Array], device: str, int8: bool
    ) -> None:
        self._fixed = _fixed(adapter)
        base = base.adapted(self._fixed)
        self.base, self.device = base, device
        self.dtype = torch.bfloat16 if int8 and _has_bf16() else torch.float32
        self.trained = {
            name: torch.tensor(value, device=device, requires_grad=True)
            for name, value in adapter.items()
            if name not in self._fixed
        }
        self._weights = {
            name: torch.from_numpy(np.ascontiguousarray(value)).to(device)
            for name, value in base.weights.items()
        } | self.trained
        self._int8 = {}
        for name in linears(range(base.layers)) if int8 else ():
            weight = self._weights[f"{name}.weight"]
            self._int8[name] = (_Int8Matrix(weight), _Int8Matrix(weight.T))

    def adapter(self) -> dict[str, Array]:
        trained = self.trained.items()
        return self._fixed | {name: value.detach().cpu().numpy().copy() for name, value in trained}

    def _linear(self, name: str, hidden: Tensor) -> Tensor:
        rows = hidden.reshape(-1, hidden.shape[-1])
        down, up = self._weights.get(f"{name}.down"), self._weights.get(f"{name}.up")
        bias = self._weights[f"{name}.bias"]
        result: Tensor
        if name in self._int8 and down is not None and up is not None:
            inputs = (each.to(self.dtype) for each in (rows, down, torch.cat([up, bias[None]])))
            result = _Int8Linear.apply(*inputs, self._int8[name])  # type: ignore[no-untyped-call]
        elif name in self._int8 and not rows.requires_grad:
            result = self._int8[name][0].product(rows.to(self.dtype)).add_(bias.to(self.dtype))
        else:
            result = torch.addmm(bias, rows.float(), self._weights[f"{name}.weight"])
            if down is not None and up is not None:
                result = result + rows.float() @ down @ up
        return result.view(*hidden.shape[:-1], -1)

    def _norm(self, name: str, hidden: Tensor) -> Tensor:
        weight, bias = self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]
        return functional.layer_norm(hidden.float(), weight.shape, weight, bias, self.base.epsilon)
