"""The small base in sentence-transformers' int8 back ends, as a process that speed.py races.

Those back ends need older libraries than samesense does, so this runs in an environment of its own.
It reads a JSON list of pairs from each line, and answers with their logits. The first line holds
the pairs that OpenVINO calibrates on.
"""

import json
import sys
import tempfile
from contextlib import redirect_stdout

from sentence_transformers import CrossEncoder, export_dynamic_quantized_onnx_model

BASE = "cross-encoder/nli-deberta-v3-xsmall"


def onnx(folder, pairs):
    from numpy._core._multiarray_umath import __cpu_features__ as has

    model = CrossEncoder(BASE, backend="onnx")
    model.save_pretrained(folder)
    kind = "arm64" if has.get("NEON") else "avx512_vnni" if has.get("AVX512VNNI") else "avx2"
    export_dynamic_quantized_onnx_model(model, kind, folder, file_suffix="int8")
    return CrossEncoder(folder, backend="onnx", model_kwargs={"file_name": "onnx/model_int8.onnx"})


def openvino(folder, pairs):
    """Quantised as sentence-transformers does it, but on our pairs and not on a downloaded set."""
    import nncf
    import openvino

    model = CrossEncoder(BASE, backend="openvino")
    model.save_pretrained(folder)
    graph = model.transformers_model.model
    names = [each.any_name for each in graph.inputs]
    rows = [model.tokenizer(*pair, return_tensors="np") for pair in pairs]
    sample = nncf.Dataset(rows, lambda row: {name: row[name] for name in names})
    quantised = nncf.quantize(graph, sample, model_type=nncf.ModelType.TRANSFORMER)
    openvino.save_model(quantised, f"{folder}/openvino/openvino_model_int8.xml")
    chosen = {"file_name": "openvino/openvino_model_int8.xml"}
    return CrossEncoder(folder, backend="openvino", model_kwargs=chosen)


def main():
    build = {"onnx": onnx, "openvino": openvino}[sys.argv[1]]
    model = None
    with tempfile.TemporaryDirectory() as folder:
        for pairs in map(json.loads, sys.stdin):
            with redirect_stdout(sys.stderr):
                model = model or build(folder, pairs)
            print(json.dumps(model.predict(pairs).tolist()), flush=True)


if __name__ == "__main__":
    main()
