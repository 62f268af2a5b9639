"""What stands between the guard and every route: the key, and a net for faults."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Receive, Scope, Send

from samesense.errors import SamesenseError
from samesense.server.api.replies import failure, refusal

_OPEN = ("/", "/docs", "/openapi.json", "/health", "/ping")


class Gate:
    def __init__(self, app: ASGIApp, key: str | None) -> None:
        self._app, self._key = app, key

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
        elif not self._admits(scope):
            message = "The key is missing or wrong. Send the header `Authorization: Bearer KEY`."
            await refusal(SamesenseError(message, "no-key"))(scope, receive, send)
        else:
            # `curl -d` calls its JSON a form. The guard has already refused other sites' forms.
            MutableHeaders(scope=scope)["content-type"] = "application/json"
            try:
                await self._app(scope, receive, send)
            except Exception as error:  # uvicorn would log its message
                await refusal(failure(error))(scope, receive, send)

    def _admits(self, scope: Scope) -> bool:
        is_open = scope["path"] in _OPEN or scope["path"].startswith("/static/")
        if self._key is None or (is_open and scope["method"] in ("GET", "HEAD")):
            return True
        scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and secrets.compare_digest(
            given.strip().encode(), self._key.encode()
        )
