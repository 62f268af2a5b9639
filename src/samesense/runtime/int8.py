"""Linear layers in int8. No scale depends on a batch, so no result depends on its batch mates."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from samesense.runtime.checkpoint import Array
from samesense.runtime.nodes import Nodes

HEADROOM = 1.3  # over the largest value that the probe texts gave
GELU_FLOOR = 0.17  # no output of GELU is further below 0
_MIDDLE = np.uint8(128)


@dataclass(frozen=True)
class Int8:
    ranges: Mapping[str, Array]  # for each layer that reads a normed row, each channel's largest

    def linear(self, node: Nodes, name: str, rows: str, weight: Array, bias: Array) -> str:
        if name in self.ranges:
            return self._one_scale(node, rows, weight, bias, self.ranges[name])
        if name.endswith(".shrink"):  # after GELU, so nearly all the levels go above zero
            largest, zero = node("ReduceMax", rows, [1], keepdims=0), np.uint8(31)
            least = GELU_FLOOR / int(zero)
        else:
            largest, zero = node("ReduceMax", node("Abs", rows), [1], keepdims=0), _MIDDLE
            least = 1e-20
        scale = node(
            "Max", node("Mul", largest, np.float32(1 / (255 - int(zero)))), np.float32(least)
        )
        whole = node(
            "QuantizeLinear", rows, scale, node("Expand", zero, node("Shape", scale)), axis=0
        )
        product = self._product(node, whole, np.float32(1), zero, weight)
        return node("Add", node("Mul", product, node("Unsqueeze", scale, [1])), bias)

    def _one_scale(self, node: Nodes, rows: str, weight: Array, bias: Array, ranges: Array) -> str:
        """Normed rows are alike in size, so a fixed scale serves, and saves four passes.

        A few channels are far larger than the rest; the weights take half of that difference.
        """
        evening = np.sqrt(np.maximum(ranges, np.median(ranges)))
        scale = np.float32(evening.max() * HEADROOM / 127)
        whole = node("QuantizeLinear", node("Mul", rows, 1 / evening), scale, _MIDDLE)
        return self._product(node, whole, scale, _MIDDLE, weight * evening[:, None], bias)

    def _product(
        self, node: Nodes, rows: str, scale: np.float32, zero: np.uint8, weight: Array, *bias: Array
    ) -> str:
        columns = _column_scales(weight)
        whole = np.rint(weight / columns).astype(np.int8)
        return node("MatMulIntegerToFloat", rows, whole, scale, columns, zero, np.int8(0), *bias)


def _column_scales(weight: Array) -> Array:
    """Without VNNI, x86 adds each two neighbouring products in 16 bits, so their sum must fit."""
    neighbours = np.add.reduceat(weight, np.arange(0, len(weight), 2))
    largest = np.maximum(abs(weight).max(axis=0), abs(neighbours).max(axis=0))
    scales: Array = np.maximum(largest, 1e-12) / 127
    return scales
