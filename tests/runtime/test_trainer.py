import numpy as np
import pytest

from samesense.runtime.building import read_tokenizer
from samesense.runtime.checkpoint import read_checkpoint
from samesense.training import trainer
from samesense.training.examples import labelled
from samesense.training.network import first_adapter


def test_an_interrupted_run_resumes_to_the_same_adapter(tiny, texts, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "SAVE_EVERY", 2)
    folder = tiny("deberta-v2", classes=3)[0]
    base, seen = read_checkpoint(folder), []
    examples = [
        labelled(a, b, "same" if a == b else "different") for a in texts[:6] for b in texts[:6]
    ]

    def run(**options):
        start, tokenizer = first_adapter(base), read_tokenizer(folder)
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
    for name in whole:
        np.testing.assert_allclose(resumed[name], whole[name], atol=1e-6)
