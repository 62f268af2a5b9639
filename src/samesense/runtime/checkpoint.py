"""Reading any family's safetensors into one set of names, and merging an adapter into them.

A linear layer is `NAME.weight` (inputs × outputs) and `NAME.bias`. Layer 3 holds `3.qkv`,
`3.mix`, `3.mix_norm`, `3.expand`, `3.shrink` and `3.shrink_norm`.
"""

import json
from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from samesense.errors import SamesenseError
from samesense.runtime.families import FAMILIES, Family

Array = NDArray[np.float32]
LINEARS = ("qkv", "mix", "expand", "shrink")
NEURONS = ".neurons"
LARGE_VOCABULARY = 200_000  # pieces: multilingual models have about 250,000
_MAPPABLE = {"F16": "<f2", "F32": "<f4"}
_ACTIVATIONS = {"gelu": "Gelu", "gelu_new": "FastGelu"}


@dataclass(frozen=True)
class Checkpoint:
    weights: dict[str, Array]
    layers: int
    heads: int
    epsilon: float
    max_tokens: int
    activation: str = "Gelu"  # the ONNX operator
    labels: tuple[str, ...] = ()  # of the classifier's outputs

    def adapted(self, adapter: Mapping[str, Array]) -> "Checkpoint":
        """Add each `NAME.down @ NAME.up` to `NAME.weight`; any other tensor first replaces ours.

        `3.neurons` is 1 for each feed-forward neuron that layer 3 keeps. The rest go first.
        """
        weights = self._pruned(masks_of(adapter))
        for name, tensor in sorted(adapter.items(), key=lambda item: item[0].endswith(".down")):
            stem, _, part = name.rpartition(".")
            if name.endswith(NEURONS) or (part == "up" and f"{stem}.down" in adapter):
                continue
            target = f"{stem}.weight" if part == "down" else name
            try:
                old = weights[target]
                new = old + tensor @ adapter[f"{stem}.up"] if part == "down" else tensor
                outputs = -1 if stem == "head" else None  # a head may have more of them
                fits = new.shape[:outputs] == old.shape[:outputs] and np.isfinite(new).all()
            except (KeyError, ValueError):
                fits = False
            if not fits:
                raise _misfit(name)
            weights[target] = new
        return replace(self, weights=weights)

    def _pruned(self, masks: Mapping[str, Array]) -> dict[str, Array]:
        weights = dict(self.weights)
        for name, mask in masks.items():
            layer, kept = name.removesuffix(NEURONS), mask == 1
            bias = weights.get(f"{layer}.expand.bias")
            if bias is None or bias.shape != kept.shape or not kept.any():
                raise _misfit(name)
            weights[f"{layer}.expand.bias"] = bias[kept]
            weights[f"{layer}.expand.weight"] = weights[f"{layer}.expand.weight"][:, kept]
            weights[f"{layer}.shrink.weight"] = weights[f"{layer}.shrink.weight"][kept]
        return weights


def masks_of(adapter: Mapping[str, Array]) -> dict[str, Array]:
    return {name: tensor for name, tensor in adapter.items() if name.endswith(NEURONS)}


def _misfit(name: str) -> SamesenseError:
    return SamesenseError(
        f"The adapter's {name} is damaged, or made for another base model. Restore the folder, or "
        "run `samesense train` again.",
        code="damaged-model",
    )


def read_tensors(path: Path) -> dict[str, Array]:
    """All come as float32, but for a large vocabulary's table, which is mapped as it is stored."""
    import ml_dtypes  # noqa: F401  # teaches numpy bfloat16
    from safetensors import SafetensorError, safe_open

    try:
        with safe_open(path, "numpy") as file:  # which checks the header
            large = _large_tables(path)
            names = [name for name in file.keys() if name not in large]  # noqa: SIM118
            return {x: file.get_tensor(x).astype(np.float32, copy=False) for x in names} | large
    except (SafetensorError, OSError) as error:
        raise SamesenseError(
            f"Cannot read the weights in {path}: {error}. Replace the file with a whole copy.",
            code="damaged-model",
        ) from error


def _large_tables(path: Path) -> dict[str, Array]:
    """The library can only copy a tensor, and this one is most of the file."""
    with path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        start = file.tell()
    return {
        name: np.memmap(
            path, _MAPPABLE[x["dtype"]], "c", start + x["data_offsets"][0], tuple(x["shape"])
        )
        for name, x in header.items()
        if name.endswith("word_embeddings.weight")
        if x["dtype"] in _MAPPABLE and x["shape"][0] >= LARGE_VOCABULARY
    }


def read_checkpoint(folder: Path) -> Checkpoint:
    try:
        config = json.loads((folder / "config.json").read_bytes())
        family = _family(config, folder)
        stored = read_tensors(folder / "model.safetensors")
        return _rename(
            {_plain(name, family): value for name, value in stored.items()}, config, family
        )
    except (KeyError, ValueError) as error:
        raise SamesenseError(
            f"The model in {folder} is incomplete or damaged ({error}). Replace it with a whole "
            "copy.",
            code="damaged-model",
        ) from error


def _plain(name: str, family: Family) -> str:
    return name.removeprefix(family.prefix).replace(".gamma", ".weight").replace(".beta", ".bias")


def _family(config: dict[str, Any], folder: Path) -> Family:
    kind = config.get("model_type")
    usual: dict[str, Container[object]] = {
        "hidden_act": _ACTIVATIONS,
        "activation": ["gelu"],
        "position_embedding_type": ["absolute"],
        "num_hidden_groups": [1],
        "inner_group_num": [1],
    }
    odd = [
        f"{key} {config[key]}" for key in usual if key in config and config[key] not in usual[key]
    ]
    if kind == "deberta-v2" and (not config.get("share_att_key") or config.get("conv_kernel_size")):
        odd.append("a layout older than DeBERTa v3")
    if kind not in FAMILIES or odd:
        raise SamesenseError(
            f"Cannot run the model in {folder}: it has {odd[0] if odd else f'the type {kind}'}. "
            f"Choose a standard model of one of these types: {', '.join(FAMILIES)}.",
            code="unsupported-model",
        )
    return FAMILIES[kind]


def _rename(stored: dict[str, Array], config: dict[str, Any], family: Family) -> Checkpoint:
    weights = {"words": stored["embeddings.word_embeddings.weight"]}

    def take(ours: str, *theirs: str) -> None:
        for part in ("weight", "bias"):
            weights[f"{ours}.{part}"] = np.hstack([stored[f"{name}.{part}"].T for name in theirs])

    take("norm", "embeddings.LayerNorm")
    if family.widen:
        take("widen", family.widen)
    if "embeddings.position_embeddings.weight" in stored:
        weights["positions"] = stored["embeddings.position_embeddings.weight"][
            family.first_position :
        ]
    if "embeddings.token_type_embeddings.weight" in stored:
        weights["segments"] = stored["embeddings.token_type_embeddings.weight"]
    if "classifier.weight" in stored and "pooler.dense.weight" in stored:
        take("pooler", "pooler.dense")
        take("head", "classifier")
    layers = config.get("num_hidden_layers") or config["n_layers"]
    for number in range(layers):
        at = family.layer.format(number)
        take(f"{number}.qkv", at + family.query, at + family.key, at + family.value)
        for name in ("mix", "mix_norm", "expand", "shrink", "shrink_norm"):
            take(f"{number}.{name}", at + getattr(family, name))
    model = Checkpoint(
        weights,
        layers,
        heads=config.get("num_attention_heads") or config["n_heads"],
        epsilon=config.get("layer_norm_eps", 1e-12),
        max_tokens=config["max_position_embeddings"] - family.first_position,
        activation=_ACTIVATIONS[config.get("hidden_act", "gelu")],
        labels=tuple(label.lower() for _, label in sorted(config.get("id2label", {}).items())),
    )
    if family.relative == "disentangled":
        weights |= _disentangled_positions(model, stored, config["position_buckets"])
    elif family.relative == "bucketed":
        weights["distance_bias"] = _bucketed_bias(
            model, stored["encoder.relative_attention_bias.weight"]
        )
    return model


def _distances(model: Checkpoint) -> NDArray[np.int64]:
    """Key position minus query position. Every table below has one entry for each."""
    return np.arange(1 - model.max_tokens, model.max_tokens)


def _disentangled_positions(
    model: Checkpoint, stored: dict[str, Array], buckets: int
) -> dict[str, Array]:
    """DeBERTa's position keys and queries. No input changes them, and no adapter either."""
    table = stored["encoder.rel_embeddings.weight"]
    table = (table - table.mean(1, keepdims=True)) / np.sqrt(
        table.var(1, keepdims=True) + model.epsilon
    )
    table = table * stored["encoder.LayerNorm.weight"] + stored["encoder.LayerNorm.bias"]
    distance, exact = _distances(model), buckets // 2
    far = np.log(np.maximum(abs(distance), exact) / exact) / np.log((model.max_tokens - 1) / exact)
    bucket = np.where(abs(distance) <= exact, abs(distance), np.ceil(far * (exact - 1)) + exact)
    rows = np.clip(buckets - np.sign(distance) * bucket, 0, 2 * buckets - 1).astype(int)
    width = table.shape[1]
    scale = np.float32((3 * width / model.heads) ** -0.5)
    tables = {}
    for number in range(model.layers):
        projected = (
            table @ model.weights[f"{number}.qkv.weight"] + model.weights[f"{number}.qkv.bias"]
        )
        # heads × width of a head × distances
        query, key, _ = projected[rows].T.reshape(3, model.heads, -1, len(rows)) * scale
        tables[f"{number}.distance_keys"], tables[f"{number}.distance_queries"] = key, query
    return tables


def _bucketed_bias(model: Checkpoint, table: Array) -> Array:
    """MPNet's bias for each head and distance: exact up to 8, logarithmic up to 128."""
    distance = _distances(model)
    far = 8 + (np.log(np.maximum(abs(distance), 8) / 8) / np.log(16) * 8 + 1e-6).astype(int)
    bucket = np.where(abs(distance) < 8, abs(distance), np.minimum(far, 15)) + 16 * (distance > 0)
    bias: Array = table[bucket].T
    return bias
