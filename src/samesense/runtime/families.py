"""What tells one family of transformer encoders from another: mostly, its names for things."""

from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Family:
    """Names are those of the checkpoint, after its prefix; `{}` is a layer's number."""

    prefix: str
    layer: str = "encoder.layer.{}."
    query: str = "attention.self.query"
    key: str = "attention.self.key"
    value: str = "attention.self.value"
    mix: str = "attention.output.dense"
    mix_norm: str = "attention.output.LayerNorm"
    expand: str = "intermediate.dense"
    shrink: str = "output.dense"
    shrink_norm: str = "output.LayerNorm"
    widen: str | None = None  # from narrow embeddings to the layers' width
    first_position: int = 0
    relative: Literal["disentangled", "bucketed"] | None = None


_BERT = Family("bert.")
_ROBERTA = replace(_BERT, prefix="roberta.", first_position=2)

FAMILIES = {
    "bert": _BERT,
    "roberta": _ROBERTA,
    "xlm-roberta": _ROBERTA,
    "albert": Family(
        "albert.",
        layer="encoder.albert_layer_groups.0.albert_layers.0.",  # one layer, run many times
        query="attention.query",
        key="attention.key",
        value="attention.value",
        mix="attention.dense",
        mix_norm="attention.LayerNorm",
        expand="ffn",
        shrink="ffn_output",
        shrink_norm="full_layer_layer_norm",
        widen="encoder.embedding_hidden_mapping_in",
    ),
    "deberta-v2": Family(
        "deberta.",
        query="attention.self.query_proj",
        key="attention.self.key_proj",
        value="attention.self.value_proj",
        relative="disentangled",
    ),
    "distilbert": Family(
        "distilbert.",
        layer="transformer.layer.{}.",
        query="attention.q_lin",
        key="attention.k_lin",
        value="attention.v_lin",
        mix="attention.out_lin",
        mix_norm="sa_layer_norm",
        expand="ffn.lin1",
        shrink="ffn.lin2",
        shrink_norm="output_layer_norm",
    ),
    "mpnet": Family(
        "mpnet.",
        query="attention.attn.q",
        key="attention.attn.k",
        value="attention.attn.v",
        mix="attention.attn.o",
        mix_norm="attention.LayerNorm",
        first_position=2,
        relative="bucketed",
    ),
}
