"""Transformer encoders on ONNX Runtime, built from the hub's safetensors. No torch."""

from samesense.runtime.hub import DEBERTA, MINILM
from samesense.runtime.models import Encoder, open_cross_encoder
from samesense.runtime.network import Network, Settings

__all__ = ["DEBERTA", "MINILM", "Encoder", "Network", "Settings", "open_cross_encoder"]
