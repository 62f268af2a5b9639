"""The routes of `serve --index`."""

import math
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any

from fastapi import FastAPI, Request, Response
from pydantic import BaseModel, Field, StrictInt

from samesense.errors import SamesenseError
from samesense.indexing import Index
from samesense.limits import check_text
from samesense.results import Comparison, Hit
from samesense.server.api.batching import Batcher, cost
from samesense.server.api.replies import ERRORS, Error, reply
from samesense.server.api.routes import MOST_TEXTS, Strict, check_count, while_wanted

MOST_FOUND = 100
_ERRORS = ERRORS | {503: {"model": Error, "description": "The index cannot be reached or written"}}

Ids = Annotated[list[str | StrictInt], Field(max_length=MOST_TEXTS)]
Within = Annotated[
    str | StrictInt | list[str | StrictInt] | None,
    Field(description="A key, such as a tenant, or a list of its parts. Only equal keys match"),
]


class AddRequest(Strict):
    texts: list[str] = Field(max_length=MOST_TEXTS, examples=[["How do I reset my password?"]])
    ids: Ids | None = Field(default=None, description="An entry with a known id is replaced")
    values: list[Any] | None = Field(default=None, examples=[["Use the link on the login page."]])
    within: Within = None
    ttl: float | None = Field(default=None, description="Seconds until the entries expire")


class MatchRequest(Strict):
    text: str = Field(examples=["How can I reset my password?"])
    within: Within = None


class SearchRequest(MatchRequest):
    top: int = Field(default=10, ge=0, le=MOST_FOUND)


class RemoveRequest(Strict):
    ids: Ids = Field(examples=[["an-id"]])


class Entry(BaseModel):
    id: str | int
    text: str
    value: Any
    comparison: Comparison


class Added(BaseModel):
    ids: Ids


class Matched(BaseModel):
    hit: Entry | None


class Found(BaseModel):
    hits: list[Entry]


class Removed(BaseModel):
    removed: int


def add_index_routes(app: FastAPI, index: Index, batcher: Batcher) -> None:
    async def queued(request: Request, kind: str, work: Any, item: Any, size: int) -> Any:
        [result] = await while_wanted(request, batcher.submit(kind, work, [item], [size]))
        if isinstance(result, SamesenseError):
            raise result
        return result

    def match_all(asked: list[tuple[str, Any]]) -> list[Any]:
        found = _caught(partial(index.match_many, *map(list, zip(*asked, strict=True))))
        return [found] * len(asked) if isinstance(found, SamesenseError) else list(found)

    @app.post("/index/add", response_model=Added, responses=_ERRORS)
    async def index_add(request: Request, given: AddRequest) -> Response:
        """Store all the texts or none. They are on disk when the reply comes."""
        check_count(given.texts, "texts")
        # `add` would store None, since in a frame NaN marks a gap.
        if any(isinstance(each, float) and math.isnan(each) for each in given.values or ()):
            raise SamesenseError("`values` has NaN, which is not JSON. Send null.", "bad-value")
        add = partial(
            index.add, given.texts, given.ids, given.values, _key(given.within), given.ttl
        )
        size = sum(map(len, given.texts))
        return reply({"ids": await queued(request, "write", _call_all, add, size)})

    @app.post("/index/match", response_model=Matched, responses=_ERRORS)
    async def index_match(request: Request, given: MatchRequest) -> Response:
        """Give the entry that surely says the same, or null."""
        asked, length = (check_text(given.text, "`text`"), _key(given.within)), len(given.text)
        hit = await queued(request, "match", match_all, asked, cost(length, length))
        return reply({"hit": hit and _entry(hit)})

    @app.post("/index/search", response_model=Found, responses=_ERRORS)
    async def index_search(request: Request, given: SearchRequest) -> Response:
        """Give the nearest entries, whatever their verdicts, highest `similarity` first."""
        text = check_text(given.text, "`text`")
        search = partial(index.search, text, given.top, _key(given.within))
        size = max(given.top, 10) * cost(len(text), len(text))
        hits = await queued(request, "search", _call_all, search, size)
        return reply({"hits": [*map(_entry, hits)]})

    @app.post("/index/remove", response_model=Removed, responses=_ERRORS)
    async def index_remove(request: Request, given: RemoveRequest) -> Response:
        """Remove entries, and say how many of them there were."""
        check_count(given.ids, "ids")
        remove = partial(index.remove, given.ids)
        return reply({"removed": await queued(request, "write", _call_all, remove, len(given.ids))})


def _caught(call: Callable[[], Any]) -> Any:
    """The queue would take a mistake for the model's fault, and run the whole turn again."""
    try:
        return call()
    except SamesenseError as error:
        return error


def _call_all(calls: list[Callable[[], Any]]) -> list[Any]:
    return [*map(_caught, calls)]


def _key(within: Any) -> Any:
    return tuple(within) if isinstance(within, list) else within


def _entry(hit: Hit) -> dict[str, Any]:
    return hit._asdict() | {"comparison": hit.comparison.to_dict()}
