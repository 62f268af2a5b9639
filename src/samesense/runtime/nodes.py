"""A thin way to write ONNX nodes, and the linear layer in both precisions."""

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import helper, numpy_helper

from samesense.runtime.checkpoint import Array

_MICROSOFT = {"MatMulIntegerToFloat", "Gelu", "FusedMatMul"}
_ZERO = 128  # activations are unsigned, which is the form that VNNI multiplies


class Nodes:
    """Each call adds a node and returns its output's name. Other arguments become constants."""

    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def __call__(self, op: str, *inputs: str | ArrayLike, **attributes: object) -> str:
        return self.several(1, op, *inputs, **attributes)[0]

    def several(
        self, count: int, op: str, *inputs: str | ArrayLike, **attributes: object
    ) -> list[str]:
        outputs = [f"{op}{len(self._nodes)}_{number}" for number in range(count)]
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        domain = "com.microsoft" if op in _MICROSOFT else ""
        self._nodes.append(
            helper.make_node(op, names, outputs, outputs[0], None, domain, None, **attributes)
        )
        return outputs

    def _constant(self, value: ArrayLike) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def exact_product(self, rows: str, weight: Array) -> str:
        return self("MatMul", rows, weight)

    def int8_product(self, rows: str, weight: Array) -> str:
        """Each row has a scale of its own, so no text's result depends on its batch mates."""
        column_scale = np.maximum(abs(weight).max(axis=0), 1e-12) / 127
        whole = np.rint(weight / column_scale).astype(np.int8)
        largest = self("ReduceMax", self("Abs", rows), [1], keepdims=0)
        scale = self("Add", self("Mul", largest, np.float32(1 / 127)), np.float32(1e-20))
        zeros = self("Expand", np.uint8(_ZERO), self("Shape", scale))
        quantised = self("QuantizeLinear", rows, scale, zeros, axis=0)
        product = self(
            "MatMulIntegerToFloat", quantised, whole, np.float32(1), column_scale, np.uint8(_ZERO)
        )
        return self("Mul", product, self("Unsqueeze", scale, [1]))

    def serialise(self, source: str, result: str) -> bytes:
        graph = helper.make_graph(
            self._nodes,
            "encoder",
            [
                helper.make_tensor_value_info(
                    source, onnx.TensorProto.FLOAT, ["texts", "tokens", None]
                )
            ],
            [helper.make_tensor_value_info(result, onnx.TensorProto.FLOAT, None)],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)]
        return bytes(
            helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()
        )
