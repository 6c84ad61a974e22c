"""Each item as an actor: a mailbox, private state, and tasks that live while there is mail."""

import asyncio
import math
from collections import deque
from collections.abc import Sequence
from typing import Any

import anyio
from anyio.abc import TaskGroup

from tourney.engine.gate import Gate
from tourney.engine.items import Item
from tourney.engine.judge import Performer
from tourney.engine.transcript import Transcript


class Actor:
    def __init__(
        self,
        position: int,
        item: Item,
        cases: Sequence[Any],
        gate: Gate,
        transcript: Transcript | None,
        tasks: TaskGroup,
    ) -> None:
        self.item = item
        self.slots = item.capacity or math.inf
        """How many more duels it can join now."""
        self.instant = not item.latency and item.perform is None
        """Such an actor has nothing to do for a duel, so it needs no mail."""
        self._away_until = -math.inf
        self._position = position
        self._cases = cases
        self._gate = gate
        self._transcript = transcript
        self._tasks = tasks
        self._mailbox: deque[tuple[int, asyncio.Future[Any]]] = deque()
        self._readers = 0
        self._answers: dict[int, Any] = {}
        self._locks: dict[int, anyio.Lock] = {}

    def stall(self, seconds: float) -> None:
        self.instant, self._away_until = False, anyio.current_time() + seconds

    def invite(self, case: int) -> asyncio.Future[Any]:
        """Post a duel request. The reply is what the judge is to see."""
        reply = asyncio.get_running_loop().create_future()
        self._mailbox.append((case, reply))
        if self._readers < (self.item.capacity or math.inf):
            self._readers += 1
            self._tasks.start_soon(self._read_mail)
        return reply

    async def _read_mail(self) -> None:
        while self._mailbox:
            case, reply = self._mailbox.popleft()
            try:
                entry = await self._entry(case)
            except Exception as error:
                if not reply.cancelled():
                    reply.set_exception(error)
            else:
                if not reply.cancelled():
                    reply.set_result(entry)
        self._readers -= 1

    async def _entry(self, case: int) -> Any:
        if self._away_until > -math.inf:
            await anyio.sleep_until(self._away_until)
        if self.item.latency:
            await anyio.sleep(self.item.latency)
        if self.item.performer is None:
            return self.item.value
        async with self._locks.setdefault(case, anyio.Lock()):
            if case not in self._answers:
                self._answers[case] = await self._perform(self.item.performer, case)
            return self._answers[case]

    async def _perform(self, performer: Performer, case: int) -> Any:
        transcript, request = self._transcript, tuple(self._cases[case : case + 1])
        if transcript and (stored := transcript.performance(self._position, case)):
            return stored.value
        answer = await self._gate.call(performer, request, performer.price(request))
        return (
            transcript.record_performance(self._position, case, answer.value) if transcript else answer
        ).value
