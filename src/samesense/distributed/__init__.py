"""Running the models on a Ray cluster, with the output that one machine would give."""

from samesense.distributed.cluster import Cluster, connect

__all__ = ["Cluster", "connect"]
