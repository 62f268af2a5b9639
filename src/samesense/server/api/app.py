"""The API's parts, put together."""

from collections.abc import Collection
from typing import Any

from fastapi import FastAPI

from samesense.limits import LONGEST_TEXT
from samesense.scorer import Scorer
from samesense.server.api.batching import QUEUE
from samesense.server.api.gate import Gate
from samesense.server.api.own import add_own_routes
from samesense.server.api.pages import add_pages
from samesense.server.api.replies import add_error_handlers, refusal
from samesense.server.api.service import MOST_BYTES, MOST_TEXTS, Service
from samesense.server.api.tei import add_tei_routes
from samesense.server.guard import LOCAL_NAMES, Guard
from samesense.version import __version__

# FastAPI's OpenTelemetry logs would hold exceptions' messages, which may quote a user's text.
_QUIET: dict[str, Any] = {"telemetry": {"logs": False}}


def api_app(
    scorer: Scorer,
    *,
    key: str | None = None,
    queue: int = QUEUE,
    names: Collection[str] = LOCAL_NAMES,
) -> FastAPI:
    """Without a key it answers only under `names`; with one, under any host name."""
    app = FastAPI(
        title="samesense",
        version=__version__,
        description=f"Do these two texts say the same thing, and why? A request may hold "
        f"{MOST_BYTES / 1e6:g} MB and {MOST_TEXTS:,} texts, of {LONGEST_TEXT:,} characters each.",
        docs_url=None,  # FastAPI's own pages load scripts from other sites
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        **_QUIET,
    )
    app.add_middleware(Gate, key=key)
    app.add_middleware(Guard, limit=MOST_BYTES, names=None if key else names, refusal=refusal)
    add_error_handlers(app)
    service = Service(scorer, queue)
    add_own_routes(app, service)
    add_tei_routes(app, service)
    add_pages(app, scorer)
    if key:
        schema = app.openapi()
        schema["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        schema["security"] = [{"key": []}]
    return app
