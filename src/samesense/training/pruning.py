"""Choosing the feed-forward neurons that a smaller model keeps.

Two thirds of a layer's work is there. At the same speed, losing neurons harms a model far less
than losing layers.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from samesense.results import Pair
from samesense.runtime.checkpoint import NEURONS, Array, Checkpoint
from samesense.training.network import TorchCrossEncoder


class _Watched(TorchCrossEncoder):
    """It sums each neuron's activations and their squares, and counts them."""

    def __init__(self, base: Checkpoint) -> None:
        super().__init__(base, {}, "cpu", int8=False)
        self.sums: dict[str, Tensor] = defaultdict(lambda: torch.zeros(()))

    def _linear(self, name: str, hidden: Tensor) -> Tensor:
        if name.endswith(".shrink"):
            powers = torch.stack([hidden[0] ** power for power in range(3)])
            self.sums[name] = self.sums[name] + powers.sum(1)
        return super()._linear(name, hidden)


def prune(
    base: Checkpoint, tokenizer: Tokenizer, pairs: Sequence[Pair], widths: Sequence[int]
) -> dict[str, Array]:
    """Keep in each layer the neurons whose output varies most. The others' mean joins the bias."""
    network, adapter = _Watched(base), {}
    for row in tokenizer.encode_batch_fast(list(pairs)):
        network(torch.tensor([row.ids[: base.max_tokens]]))
    for layer, width in enumerate(widths):
        name = f"{layer}.shrink"
        count, total, squares = network.sums[name].numpy()
        mean, weight = total / count, base.weights[f"{name}.weight"]
        variance = (squares / count - mean**2) * (weight**2).sum(axis=1)
        kept = np.argsort(np.argsort(-variance, kind="stable")) < width
        adapter[f"{layer}{NEURONS}"] = kept.astype(np.float32)
        adapter[f"{name}.bias"] = base.weights[f"{name}.bias"] + mean[~kept] @ weight[~kept]
    return adapter
