"""How wrong the heads are about a batch, counting only what is known of each pair."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from samesense.signals import heads
from samesense.training.examples import Example

# A rating is much less noisy than a label, and its loss is much flatter.
RATING_WEIGHT, RANGE_WEIGHT, CONFLICT_WEIGHT = 5.0, 2.0, 0.6
SMOOTHING = 0.01  # keeps logits small, where int8 is accurate and labels are sometimes wrong


def total_loss(logits: Tensor, batch: Sequence[Example]) -> Tensor:
    return (
        _binary(logits[:, heads.SAME], [example.same for example in batch])
        + _binary(logits[:, heads.CONFLICT], [example.conflict for example in batch])
        * CONFLICT_WEIGHT
        + _in_range(logits[:, heads.SIMILARITY], [example.similarity for example in batch])
        + _any_of(logits[:, heads.INFERENCE], heads.INFERENCE_LABELS, [e.inference for e in batch])
        + _any_of(logits[:, heads.GRADE], heads.GRADE_LABELS, [e.grade for e in batch])
    )


def _binary(logits: Tensor, targets: Sequence[float | None]) -> Tensor:
    known = logits.new_tensor([target is not None for target in targets])
    wanted = logits.new_tensor([target or 0.0 for target in targets])
    return cross_entropy(logits, wanted.clamp(SMOOTHING, 1 - SMOOTHING), known, reduction="sum")


def _in_range(logits: Tensor, ranges: Sequence[tuple[float, float] | None]) -> Tensor:
    low, high = logits.new_tensor([bounds or (0.0, 1.0) for bounds in ranges]).T
    nearest = logits.detach().sigmoid().clamp(low, high)
    weight = torch.where(low == high, RATING_WEIGHT, RANGE_WEIGHT)
    floor = cross_entropy(nearest.logit(1e-6), nearest, weight, reduction="sum")  # for the log
    return cross_entropy(logits, nearest, weight, reduction="sum") - floor


def _any_of(logits: Tensor, labels: Sequence[str], answers: Sequence[Sequence[str]]) -> Tensor:
    allowed = logits.new_tensor(
        [[not right or label in right for label in labels] for right in answers]
    )
    return (logits.logsumexp(1) - (logits + allowed.log()).logsumexp(1)).sum()
