"""The HTTP API that `samesense serve` runs."""

from samesense.server.api.app import api_app

__all__ = ["api_app"]
