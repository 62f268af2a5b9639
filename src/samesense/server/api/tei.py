"""The routes of text-embeddings-inference. As there, fields that we do not know are ignored."""

import math
from collections.abc import Sequence
from typing import Any

from fastapi import FastAPI, Request, Response
from pydantic import BaseModel, Field

from samesense.limits import LONGEST_TEXT, check_text
from samesense.results import Pair
from samesense.server.api.batching import TURN
from samesense.server.api.replies import ERRORS, reply
from samesense.server.api.service import MOST_TEXTS, Service, check_count
from samesense.version import __version__


class SimilarityInputs(BaseModel):
    source_sentence: str = Field(examples=["The drug is safe."])
    sentences: list[str] = Field(
        max_length=MOST_TEXTS, examples=[["It is a safe drug.", "The drug is not safe."]]
    )


class SimilarityRequest(BaseModel):
    inputs: SimilarityInputs


class RerankRequest(BaseModel):
    query: str = Field(examples=["The drug is safe."])
    texts: list[str] = Field(
        max_length=MOST_TEXTS, examples=[["The drug is not safe.", "It is a safe drug."]]
    )
    raw_scores: bool = Field(default=False, description="Give the log-odds of each score")
    return_text: bool = False


class Rank(BaseModel):
    index: int = Field(description="The position in `texts`")
    score: float
    text: str | None = Field(default=None, description="Only with `return_text`")


def add_tei_routes(app: FastAPI, service: Service) -> None:
    @app.post("/", include_in_schema=False)
    @app.post("/similarity", response_model=list[float], responses=ERRORS)
    async def similarity(request: Request, given: SimilarityRequest) -> Response:
        """Give each sentence's `similarity` to the source, from 0 to 1, in order."""
        source, sentences = given.inputs.source_sentence, given.inputs.sentences
        check_count(sentences, "sentences", besides=1)
        pairs = _pairs(check_text(source, "`source_sentence`"), sentences, "sentences")
        return reply([result.similarity for result in await service.compare(request, pairs)])

    @app.post("/rerank", response_model=list[Rank], responses=ERRORS)
    async def rerank(request: Request, given: RerankRequest) -> Response:
        """Order texts by their `similarity` to the query, highest first."""
        check_count(given.texts, "texts")
        pairs = _pairs(check_text(given.query, "`query`"), given.texts, "texts")
        scores = [result.similarity for result in await service.compare(request, pairs)]
        return reply(
            [
                {"index": index, "score": _log_odds(score) if given.raw_scores else score}
                | ({"text": given.texts[index]} if given.return_text else {})
                for index, score in sorted(enumerate(scores), key=lambda each: -each[1])
            ]
        )

    @app.head("/health", include_in_schema=False)
    @app.get("/ping", include_in_schema=False)
    @app.get("/health", response_class=Response)
    async def health() -> Response:
        """Answer 200 with no body. The model is loaded before any request is answered."""
        return Response()

    @app.get("/info")
    async def info() -> dict[str, Any]:
        """Give the limits, the signature, and how many requests are in the queue."""
        return _info(service)


def _pairs(source: str, texts: Sequence[str], name: str) -> list[Pair]:
    return [(source, check_text(text, f"`{name}[{at}]`")) for at, text in enumerate(texts)]


def _log_odds(score: float) -> float:
    score = min(max(score, 1e-6), 1 - 1e-6)
    return math.log(score / (1 - score))


def _info(service: Service) -> dict[str, Any]:
    signature = service.scorer.signature
    return {
        "model_id": "samesense",
        "served_model_name": "samesense",
        "model_sha": None,
        "model_dtype": "int8" if "/int8" in signature else "float32",
        "model_type": {"reranker": {"id2label": {"0": "same"}, "label2id": {"same": 0}}},
        "max_concurrent_requests": service.batcher.limit,
        "max_input_length": LONGEST_TEXT,
        "max_batch_tokens": TURN,
        "max_batch_requests": None,
        "max_client_batch_size": MOST_TEXTS,
        "auto_truncate": False,
        "tokenization_workers": 1,
        "version": __version__,
        "sha": None,
        "docker_label": None,
        "signature": signature,
        "queued": len(service.batcher),
    }
