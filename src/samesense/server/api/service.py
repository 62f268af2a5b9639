"""A scorer behind the queue, and the limits on what one request may ask of it."""

import asyncio
from collections.abc import Sequence, Sized
from functools import partial
from typing import Any

from fastapi import Request

from samesense.errors import SamesenseError
from samesense.grading.key import Key
from samesense.grading.result import Grade
from samesense.results import Comparison, Pair
from samesense.scorer import Scorer
from samesense.server.api.batching import Batcher

MOST_BYTES = 2_000_000
MOST_TEXTS = 1000


def check_count(items: Sized, name: str, besides: int = 0) -> None:
    """Refuse an empty list, and one that with `besides` other texts is over the limit."""
    if not items:
        raise SamesenseError(f"`{name}` cannot be empty. Give at least one.", code="empty")
    if len(items) + besides > MOST_TEXTS:
        raise SamesenseError(
            f"The request has {len(items) + besides:,} texts, and the limit is {MOST_TEXTS:,}. "
            "Send it in smaller parts.",
            code="too-many",
        )


class Service:
    """Check texts before they come here: a fault in the queue counts as the model's."""

    def __init__(self, scorer: Scorer, queue: int) -> None:
        self.scorer, self.batcher = scorer, Batcher(queue)
        self._explain = partial(scorer.compare_many, explain=True)

    async def compare(
        self, request: Request, pairs: Sequence[Pair], explain: bool = False
    ) -> list[Comparison]:
        work = self._explain if explain else self.scorer.compare_many
        sizes = [len(a) + len(b) for a, b in pairs]
        return await _while_wanted(request, self.batcher.submit(work, pairs, sizes))

    async def grade(
        self, request: Request, answers: Sequence[str], key: Key, step: float | None
    ) -> list[Grade]:
        work = partial(self.scorer.grade, reference=key, step=step)
        models = [*key.references, *(each.text for each in key.key_points)]
        models += (each.text for each in key.wrong_answers)
        size = sum(map(len, models)) + len(key.question or "") * len(models)
        sizes = [size + len(answer) * len(models) for answer in answers]
        return await _while_wanted(request, self.batcher.submit(work, answers, sizes))


async def _while_wanted(request: Request, answer: asyncio.Future[list[Any]]) -> list[Any]:
    """Wait for the answer, but give up its place in the queue if the caller hangs up."""
    # The body has been read, so the only message that can come is that the caller has gone.
    hung_up: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([answer, hung_up], return_when=asyncio.FIRST_COMPLETED)
        if not answer.done():
            raise SamesenseError("The caller hung up before the answer came.", code="too-slow")
        return answer.result()
    finally:
        hung_up.cancel()
        answer.cancel()
