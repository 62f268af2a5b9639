"""These run only where torch finds a GPU, and need no download."""

import random
from itertools import product

import numpy as np
import pytest
import torch

import samesense
from samesense.runtime.building import read_tokenizer
from samesense.runtime.checkpoint import read_checkpoint
from samesense.sense import heads
from samesense.training import trainer
from samesense.training.examples import Example, labelled
from samesense.training.network import TorchCrossEncoder, first_adapter

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no GPU")


def allocations():
    return torch.cuda.memory_stats().get("allocation.all.allocated", 0)


@pytest.fixture
def train(tiny, texts, monkeypatch):
    """Train on every kind of label, and return the logits that come of it."""
    folder = tiny("deberta-v2", classes=3)[0]
    base, tokenizer = read_checkpoint(folder), read_tokenizer(folder)
    examples = [labelled(a, b, "same" if a == b else "different") for a, b in product(texts, texts)]
    examples += [
        Example(texts[2], texts[3], inference=("entailment",), teacher=(1.0,) * len(heads.ALL)),
        Example(texts[4], texts[3], grade=("partial",), support=("missing",), credit=(0.4, 0.6)),
    ]
    ids = torch.tensor([tokenizer.encode(texts[2], other).ids for other in texts[2:5]])

    def run(device, passes=6, **options):
        with monkeypatch.context() as patch:
            if device == "cpu":  # a machine with no GPU, in fp32
                patch.setattr(torch.cuda, "is_available", lambda: False)
                patch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: "DEFAULT")
            start, some = first_adapter(base), examples * passes
            adapter = trainer.train_adapter(
                base, tokenizer, start, some, learning_rate=1e-3, **options
            )
        return TorchCrossEncoder(base, adapter, "cpu", False)(ids).detach().numpy()

    return run


def test_a_gpu_learns_what_a_cpu_does(train):
    untrained, expected = train("cpu", passes=0), train("cpu")
    before = allocations()
    np.testing.assert_allclose(train("cuda"), expected, atol=0.01)
    assert allocations() > before
    assert abs(expected - untrained).max() > 0.3


@pytest.mark.parametrize(("first", "then"), [("cuda", "cuda"), ("cuda", "cpu"), ("cpu", "cuda")])
def test_a_run_goes_on_from_a_checkpoint_of_either_device(
    first, then, train, tmp_path, monkeypatch
):
    monkeypatch.setattr(trainer, "SAVE_EVERY", 2)
    whole, stopped, rest = [], [], []

    def interrupt(count):
        stopped.append(count)
        if len(stopped) == 3:
            raise KeyboardInterrupt

    expected = train("cpu", advance=whole.append)
    with pytest.raises(KeyboardInterrupt):
        train(first, checkpoint=tmp_path / "checkpoint", advance=interrupt)
    resumed = train(then, checkpoint=tmp_path / "checkpoint", advance=rest.append)
    assert rest == whole[2:]
    np.testing.assert_allclose(resumed, expected, atol=0.01)


@pytest.mark.parametrize("tuning", ["whole", "lora"])
@pytest.mark.parametrize("family", ["bert", "mpnet"])
def test_an_encoder_tuned_on_a_gpu_runs_on_a_cpu(family, tuning, tiny, texts, tmp_path):
    rng, words = random.Random(0), texts[-1].split()
    rows = [[" ".join(rng.choices(words, k=6)) for _ in range(2)] for _ in range(300)]
    gold = [at % 2 for at in range(len(rows))]
    pairs = [(a, f"{a} and" if same else b) for (a, b), same in zip(rows, gold, strict=True)]
    options = {"method": "mcesta", "encoder": tiny(family)[0], "precision": "fp32", "epochs": 3}
    samesense.train(pairs, gold, tmp_path / "plain", tuning="none", **options)
    before = allocations()
    samesense.train(pairs, gold, tmp_path / "tuned", tuning=tuning, **options)
    assert allocations() > before
    plain, tuned = (
        [each.similarity for each in samesense.load(folder, precision="fp32").compare_many(pairs)]
        for folder in (tmp_path / "plain", tmp_path / "tuned")
    )
    gaps = [np.mean(each[1::2]) - np.mean(each[::2]) for each in (plain, tuned)]
    assert gaps[1] > gaps[0]
