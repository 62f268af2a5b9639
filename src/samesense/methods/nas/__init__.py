"""NAS: the Negation-Aligned-Similarity scorer."""

from samesense.methods.nas.method import Nas

__all__ = ["Nas"]
