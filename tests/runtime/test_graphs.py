from itertools import pairwise

import numpy as np
import pytest
import torch

from samesense import SamesenseError
from samesense.runtime import Encoder, Settings, open_cross_encoder
from samesense.runtime.families import FAMILIES


def hidden_states(model, tokenizer, text):
    with torch.no_grad():
        return model(torch.tensor([tokenizer.encode(text).ids])).last_hidden_state[0].numpy()


def unit(rows):
    return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@pytest.mark.parametrize("family", FAMILIES)
def test_embeddings_are_those_of_transformers(family, tiny, texts):
    folder, *theirs = tiny(family)
    expected = unit(np.array([hidden_states(*theirs, text).mean(0) for text in texts]))
    exact = Encoder(folder, Settings("fp32")).encode(texts)
    np.testing.assert_allclose(exact, expected, atol=2e-5)
    rounded = Encoder(folder, Settings("int8"))
    assert rounded.signature.endswith("/int8")
    assert (rounded.encode(texts) * expected).sum(1).min() > 0.995


def test_cls_pooling_takes_the_first_token(tiny, texts):
    folder, *theirs = tiny("bert", pooling="pooling_mode_cls_token")
    expected = unit(np.array([hidden_states(*theirs, text)[0] for text in texts]))
    np.testing.assert_allclose(Encoder(folder, Settings("fp32")).encode(texts), expected, atol=2e-5)


@pytest.mark.parametrize("family", ["bert", "deberta-v2"])
def test_logits_are_those_of_transformers(family, tiny, texts):
    folder, model, tokenizer = tiny(family, classes=3)
    pairs = list(pairwise(texts[:7]))
    network, _ = open_cross_encoder(folder, Settings("fp32"))
    for pair, found in zip(pairs, network.run(network.tokenize(pairs)), strict=True):
        tokens = tokenizer.encode(*pair)
        expected = model(torch.tensor([tokens.ids]), token_type_ids=torch.tensor([tokens.type_ids]))
        np.testing.assert_allclose(found, expected.logits[0].detach(), atol=2e-5)


def test_int8_does_not_depend_on_batch_mates_or_threads(tiny, texts):
    folder = tiny("bert")[0]
    alone = [Encoder(folder, Settings(threads=1)).encode([text])[0] for text in texts]
    np.testing.assert_allclose(Encoder(folder, Settings(threads=2)).encode(texts), alone, atol=1e-5)


def test_the_end_of_a_text_past_the_window_counts(tiny):
    start = "the cat sat on the mat " * 20
    one, other = Encoder(tiny("bert")[0], Settings("fp32")).encode([start + "red", start + "blue"])
    assert abs(one - other).max() > 1e-4


@pytest.mark.parametrize("width", [None, 64])
def test_the_trainers_network_agrees_with_the_graph(width, tiny, texts, tmp_path):
    from samesense.fitting.outcome import write_tensors
    from samesense.runtime.building import read_tokenizer
    from samesense.runtime.checkpoint import read_checkpoint, read_tensors
    from samesense.training.network import TorchCrossEncoder, first_adapter
    from samesense.training.pruning import prune

    folder = tiny("deberta-v2", classes=3)[0]
    base, rng, path = read_checkpoint(folder), np.random.default_rng(0), tmp_path / "adapter"
    pruned = width and prune(base, {}, read_tokenizer(folder), list(pairwise(texts[:7])), width)
    adapter = first_adapter(base, start=pruned)
    noise = {k: rng.normal(0, 0.03, v.shape) * ("neurons" not in k) for k, v in adapter.items()}
    write_tensors({k: v + noise[k] for k, v in adapter.items()}, path)
    graph, _ = open_cross_encoder(folder, Settings("fp32"), path)
    rows = graph.tokenize(list(pairwise(texts[:7])))
    ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(row.ids) for row in rows], batch_first=True)
    for int8, tolerance in ((False, 1e-4), (True, 0.05)):
        logits = TorchCrossEncoder(base, read_tensors(path), "cpu", int8)(ids).detach()
        np.testing.assert_allclose(logits, graph.run(rows), atol=tolerance)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("0.neurons", np.ones(3)),
        ("9.neurons", np.ones(128)),
        ("9.qkv.down", np.ones(2)),
        ("0.mix.bias", np.ones(3)),
        ("0.mix.bias", np.full(64, np.nan)),
    ],
)
def test_an_adapter_that_does_not_fit_is_refused(name, value, tiny, tmp_path):
    from samesense.fitting.outcome import write_tensors

    write_tensors({name: value}, tmp_path / "adapter")
    with pytest.raises(SamesenseError, match=f"adapter's {name} is damaged"):
        open_cross_encoder(tiny("bert", classes=3)[0], Settings(), tmp_path / "adapter")


def test_undecodable_bytes_are_only_unknown_words(tiny):
    assert np.isfinite(Encoder(tiny("bert")[0], Settings("fp32")).encode(["caf\udce9"])).all()


def test_pooling_that_we_cannot_do_is_refused(tiny):
    with pytest.raises(SamesenseError, match="max_tokens pooling"):
        Encoder(tiny("bert", pooling="pooling_mode_max_tokens")[0], Settings())


def test_an_unknown_family_is_refused_with_the_choices(tiny):
    folder = tiny("bert")[0]
    (folder / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(SamesenseError, match=r"type gpt2.*deberta-v2"):
        Encoder(folder, Settings())


@pytest.mark.parametrize("precision", ["int8", "fp32"])
@pytest.mark.parametrize("stored", ["half", "float"])
def test_a_large_vocabulary_read_from_disk_gives_the_same_vectors(
    precision, stored, tiny, texts, monkeypatch, tmp_path
):
    folder, model, _ = tiny("bert")
    getattr(model, stored)().save_pretrained(folder)
    expected = Encoder(folder, Settings(precision)).encode(texts)
    monkeypatch.setenv("SAMESENSE_CACHE", str(tmp_path / "other"))
    for module in ("checkpoint", "words"):
        monkeypatch.setattr(f"samesense.runtime.{module}.LARGE_VOCABULARY", 10)
    np.testing.assert_array_equal(Encoder(folder, Settings(precision)).encode(texts), expected)
