import numpy as np
import pytest
import torch

from samesense import SamesenseError
from samesense.fitting.outcome import write_tensors
from samesense.papers.mcesta.tuning import SentenceEncoder
from samesense.runtime import Encoder, Settings


@pytest.mark.parametrize("tuning", ["whole", "lora"])
@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert", "mpnet"])
def test_the_runtime_runs_what_was_tuned(family, tuning, tiny, texts, tmp_path):
    folder = tiny(family)[0]
    encoder = SentenceEncoder(folder, tuning, window=32)
    with torch.no_grad():
        before = encoder(texts).cpu().numpy()
        for each in encoder.parameters():
            each += 0.05 * torch.randn_like(each)
        after = encoder(texts).cpu().numpy()
    write_tensors(encoder.adapter(), tmp_path / "adapter")
    ours = Encoder(folder, Settings("fp32"), adapter=tmp_path / "adapter", window=32).encode(texts)
    np.testing.assert_allclose(ours, after, atol=0.02 if tuning == "lora" else 1e-3)  # int8, fp16
    assert abs(ours - before).max() > 0.06


def test_an_encoder_that_cannot_be_tuned_is_refused(tiny):
    with pytest.raises(SamesenseError, match="Cannot tune albert"):
        SentenceEncoder(tiny("albert")[0], "lora", window=32)
