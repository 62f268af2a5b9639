"""One queue in front of the model: small requests share a turn, and large ones take several."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from samesense.errors import SamesenseError
from samesense.server.api.replies import failure

Work = Callable[[list[Any]], Sequence[Any]]

QUEUE = 512
TURN = 50_000  # characters: some 200 pairs of sentences, which batch well and end soon
_PAUSE, _MOST_PAUSES = 0.001, 20  # seconds, for each caller answered beyond the first
_OVERHEAD = 100  # what an item costs however short it is, in characters


@dataclass(eq=False)
class _Job:
    work: Work
    items: deque[tuple[Any, int]]
    answer: asyncio.Future[list[Any]]
    results: list[Any] = field(default_factory=list)


class Batcher:
    """Runs one turn at a time in a thread, and gathers the next meanwhile.

    Use it from the event loop only.
    """

    def __init__(self, limit: int = QUEUE) -> None:
        self.limit = limit
        self._jobs: dict[_Job, None] = {}  # an ordered set: unanswered, the next to run first
        self._worker: asyncio.Task[None] | None = None

    def __len__(self) -> int:
        return len(self._jobs)

    def submit(
        self, work: Work, items: Sequence[Any], sizes: Sequence[int]
    ) -> asyncio.Future[list[Any]]:
        """Promise `work(items)`. Jobs with equal `work` are joined. Cancel it to drop the rest."""
        if len(self._jobs) >= self.limit:
            raise SamesenseError(
                f"The server is overloaded: {self.limit:,} requests are waiting. Try again soon.",
                code="overloaded",
            )
        answer = asyncio.get_running_loop().create_future()
        job = _Job(work, deque(zip(items, sizes, strict=True)), answer)
        self._jobs[job] = None
        answer.add_done_callback(lambda _: self._jobs.pop(job, None))
        if self._worker is None or self._worker.done():
            self._worker = asyncio.create_task(self._take_turns())
        return answer

    async def _take_turns(self) -> None:
        while self._jobs:
            turn = self._next_turn()
            await self._run(turn)
            answered = sum(job.answer.done() for job in turn)
            await self._gather(len(self._jobs) + answered, min(answered - 1, _MOST_PAUSES))

    async def _gather(self, expected: int, pauses: int) -> None:
        """Callers who were just answered often ask again at once, and a fuller turn runs faster."""
        for _ in range(pauses):
            if len(self._jobs) >= expected:
                return
            await asyncio.sleep(_PAUSE)

    def _next_turn(self) -> dict[_Job, list[Any]]:
        work, room = next(iter(self._jobs)).work, TURN
        turn: dict[_Job, list[Any]] = {}
        for job in self._jobs:
            if job.work == work and room > 0:
                turn[job] = []
                while job.items and room > 0:
                    item, size = job.items.popleft()
                    turn[job].append(item)
                    room -= size + _OVERHEAD
        return turn

    async def _run(self, turn: dict[_Job, list[Any]]) -> None:
        first, *others = turn
        items = [item for share in turn.values() for item in share]
        try:
            results = iter(await asyncio.to_thread(first.work, items))
        except Exception as error:
            if others:  # find the request at fault, so that it fails alone
                for job, share in turn.items():
                    await self._run({job: share})
            elif not first.answer.done():
                del self._jobs[first]
                first.answer.set_exception(failure(error))
            return
        for job, share in turn.items():
            job.results += (next(results) for _ in share)
            self._jobs.pop(job, None)
            if job.answer.done():  # its caller has gone
                continue
            if job.items:
                self._jobs[job] = None  # behind those that came meanwhile
            else:
                job.answer.set_result(job.results)
