from itertools import pairwise, product

import numpy as np
import pytest
import torch

from samesense.fitting.outcome import write_tensors
from samesense.runtime import Settings
from samesense.runtime.building import read_tokenizer
from samesense.runtime.checkpoint import read_checkpoint
from samesense.sense import heads
from samesense.training import pruning, trainer
from samesense.training.examples import Example, labelled
from samesense.training.network import TorchCrossEncoder, first_adapter
from samesense.training.pruning import prune


def test_an_interrupted_run_resumes_to_the_same_adapter(tiny, texts, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "SAVE_EVERY", 2)
    folder = tiny("deberta-v2", classes=3)[0]
    base, seen = read_checkpoint(folder), []
    examples = [
        labelled(a, b, "same" if a == b else "different") for a in texts[:6] for b in texts[:6]
    ]

    def run(rank=32, **options):
        start, tokenizer = first_adapter(base, rank), read_tokenizer(folder)
        return trainer.train_adapter(
            base, tokenizer, start, examples * 12, learning_rate=1e-3, **options
        )

    def interrupt(count):
        seen.append(count)
        if len(seen) == 3:
            raise KeyboardInterrupt

    whole = run()
    with pytest.raises(KeyboardInterrupt):
        run(checkpoint=tmp_path / "checkpoint", advance=interrupt)
    resumed = run(checkpoint=tmp_path / "checkpoint", advance=seen.append)
    assert sum(seen) == len(examples) * 12 + seen[2]  # only the unsaved step is done twice
    assert abs(whole["1.qkv.up"]).max() > 1e-4
    seen.clear()
    run(rank=4, checkpoint=tmp_path / "checkpoint", advance=seen.append)
    assert sum(seen) == len(examples) * 12  # another start does not take up that run
    for name in whole:
        np.testing.assert_allclose(resumed[name], whole[name], atol=1e-6)


def test_a_student_with_fewer_neurons_learns_what_only_its_teacher_says(tiny, texts, tmp_path):
    folder = tiny("deberta-v2", classes=3)[0]
    base, pairs = read_checkpoint(folder), list(pairwise(texts[:5]))
    wanted = np.array([3.0, -3, 3, -3])
    examples = [
        Example(*pair, teacher=(logit,) * len(heads.ALL))
        for pair, logit in zip(pairs, wanted, strict=True)
    ]
    tokenizer = read_tokenizer(folder)
    start = first_adapter(base, start=prune(base, {}, tokenizer, pairs, 32))
    adapter = trainer.train_adapter(base, tokenizer, start, examples * 800, learning_rate=1e-2)
    write_tensors(adapter, tmp_path / "adapter")
    student = heads.CrossEncoder(folder, tmp_path / "adapter", heads.ALL, Settings("fp32"))
    assert student.logits(pairs)["sameness"] == pytest.approx(wanted, abs=0.7)


def test_a_neuron_that_stays_takes_over_from_its_twin(tiny, texts, monkeypatch):
    folder = tiny("deberta-v2", classes=3)[0]
    base, tokenizer = read_checkpoint(folder), read_tokenizer(folder)
    weight, bias = (base.weights[f"0.expand.{part}"].copy() for part in ("weight", "bias"))
    weight[:, ::2], bias[::2] = weight[:, 1::2], bias[1::2]  # each has a twin
    weight[:, :2], bias[:2] = 0, 3  # and two never change, so the bias can do their work
    base = base.adapted({"0.expand.weight": weight, "0.expand.bias": bias})
    monkeypatch.setattr(pruning, "BLOCK", 1)  # or two twins could go together
    monkeypatch.setattr(pruning, "RIDGE", 1e-6)
    left = len(bias) // 2 - 1
    pruned = prune(base, {}, tokenizer, list(product(texts[:9], repeat=2)), left)
    assert pruned["0.neurons"].reshape(-1, 2).sum(1).tolist() == [0] + [1] * left
    joined = base.weights["0.shrink.weight"].reshape(left + 1, 2, -1).sum(1)
    np.testing.assert_allclose(pruned["0.shrink.weight"], joined[1:], atol=0.01)
    shifted = base.weights["0.shrink.bias"] + 2.996 * joined[0]  # GELU of 3
    np.testing.assert_allclose(pruned["0.shrink.bias"], shifted, atol=0.01)


def test_a_run_starts_where_an_earlier_adapter_stopped_and_spares_its_frozen_layers(tiny, texts):
    folder = tiny("deberta-v2", classes=3)[0]
    base, tokenizer, rng = read_checkpoint(folder), read_tokenizer(folder), np.random.default_rng(0)
    earlier = {
        name: value + rng.normal(0, 0.03, value.shape).astype(np.float32)
        for name, value in first_adapter(base, rank=4, frozen=1).items()
    }
    earlier |= {name: earlier[name][..., :11] for name in ("head.weight", "head.bias")}
    pruned = prune(base, earlier, tokenizer, list(pairwise(texts[:7])), 64)
    ids = torch.tensor([tokenizer.encode(*texts[5:7]).ids])
    before, after = (
        TorchCrossEncoder(base, each, "cpu", False)
        for each in (pruned, first_adapter(base, rank=8, frozen=1, start=pruned))
    )
    assert after(ids).shape == (1, len(heads.ALL))
    np.testing.assert_allclose(after(ids)[:, :11].detach(), before(ids).detach(), atol=1e-5)
    assert not [name for name in after.trained if name.startswith("0.")]
