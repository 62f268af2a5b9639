"""Taking feed-forward neurons out of a model, where two thirds of its work is.

This is Optimal Brain Surgeon, on whole neurons: the ones that stay are refitted by least squares to
do the work of those that go. Tokens and outputs count by how much the heads depend on them, so one
budget serves all the layers.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from samesense.batches import batched
from samesense.results import Pair
from samesense.runtime.checkpoint import NEURONS, Array, Checkpoint
from samesense.sense import heads
from samesense.training.network import TorchCrossEncoder

BLOCK = 32  # neurons that go at once, which also keeps each width one that the kernels like
RIDGE = 1e-3
HEAD_WEIGHTS, OTHER_HEADS = {"closeness": 2.0, "sameness": 1.0, "conflict": 0.6}, 0.3
_PAIRS_AT_ONCE = 20


@dataclass(frozen=True)
class _Layer:
    """The bias is one more neuron, which is always 1 and never goes."""

    kept: Tensor
    weight: Tensor
    inverse: Tensor  # of the activations' Gram matrix
    fisher: Tensor  # of the layer's outputs

    @cached_property
    def cheapest(self) -> tuple[float, Tensor]:
        """The block that would be missed least, and the loss from its going."""
        losses = ((self.weight @ self.fisher) * self.weight).sum(1) / self.inverse.diagonal()
        least = losses[:-1].topk(BLOCK, largest=False)
        return (float(least.values.sum()) if len(self.kept) > 2 * BLOCK else np.inf), least.indices

    def narrowed(self) -> "_Layer":
        gone = self.cheapest[1]
        rest = ~torch.isin(torch.arange(len(self.kept)), gone)
        across = self.inverse[gone][:, rest]
        shares = torch.linalg.solve(self.inverse[gone][:, gone], across).T
        weight = self.weight[rest] - shares @ self.weight[gone]
        inverse = self.inverse[rest][:, rest] - shares @ across
        return _Layer(self.kept[rest], weight, inverse, self.fisher)


class _Watched(TorchCrossEncoder):
    seen: list[tuple[Tensor, Tensor]]  # each layer's activations, and what it makes of them

    def _linear(self, name: str, hidden: Tensor) -> Tensor:
        output = super()._linear(name, hidden.requires_grad_())
        if name.endswith(".shrink"):
            self.seen.append((hidden.detach(), output))
        return output


def prune(
    base: Checkpoint,
    start: Mapping[str, Array],
    tokenizer: Tokenizer,
    pairs: Sequence[Pair],
    width: int,
) -> dict[str, Array]:
    """Return the adapter `start`, with `width` neurons a layer on average.

    The last layer stays whole, since it runs for one token only.
    """
    model = base.adapted(start)
    layers = _measured(model, tokenizer, pairs)
    while sum(len(each.kept) - 1 for each in layers) > width * len(layers):
        at = int(np.argmin([each.cheapest[0] for each in layers]))
        layers[at] = layers[at].narrowed()
    adapter = dict(start)
    for at, layer in enumerate(layers):
        kept = np.isin(np.arange(len(model.weights[f"{at}.expand.bias"])), layer.kept.numpy())
        adapter[f"{at}{NEURONS}"] = kept.astype(np.float32)
        for name in {f"{at}.expand.up", f"{at}.expand.bias"} & start.keys():
            adapter[name] = start[name][..., kept]
        for name in {f"{at}.shrink.down", f"{at}.shrink.up"} & start.keys():
            del adapter[name]  # they are in the refitted weight
        refitted = layer.weight.float().numpy()
        adapter[f"{at}.shrink.weight"], adapter[f"{at}.shrink.bias"] = refitted[:-1], refitted[-1]
    return adapter


def _measured(model: Checkpoint, tokenizer: Tokenizer, pairs: Sequence[Pair]) -> list[_Layer]:
    network, rng = _Watched(model, {}, "cpu", int8=False), torch.Generator().manual_seed(0)
    grams, fishers = ([torch.zeros(())] * (model.layers - 1) for _ in range(2))
    names = heads.ALL[: len(model.weights["head.bias"])]
    weights = torch.tensor([HEAD_WEIGHTS.get(name, OTHER_HEADS) for name in names])
    encoded = tokenizer.encode_batch_fast(list(pairs))
    rows = sorted((torch.tensor(each.ids[: model.max_tokens]) for each in encoded), key=len)
    for some in batched(rows, _PAIRS_AT_ONCE, lambda _: 0):
        ids, network.seen = torch.nn.utils.rnn.pad_sequence(some, batch_first=True), []
        logits = network(ids)
        probe = (logits * weights * torch.randn(logits.shape, generator=rng)).sum()
        gradients = torch.autograd.grad(probe, [output for _, output in network.seen[:-1]])
        for at, gradient in enumerate(each[ids != 0] for each in gradients):
            root = gradient.norm(dim=1, keepdim=True).sqrt() + 1e-9
            active = torch.nn.functional.pad(network.seen[at][0][ids != 0], (0, 1), value=1) * root
            grams[at] = grams[at] + active.T @ active
            fishers[at] = fishers[at] + (gradient / root).T @ (gradient / root)
    layers = []
    for at, (gram, fisher) in enumerate(zip(grams, fishers, strict=True)):
        weight = np.vstack([model.weights[f"{at}.shrink.{part}"] for part in ("weight", "bias")])
        steadied = gram.double() + RIDGE * gram.diagonal().mean() * torch.eye(len(gram))
        parts = torch.from_numpy(weight).double(), steadied.inverse(), fisher.double()
        layers.append(_Layer(torch.arange(len(gram)), *parts))
    return layers
