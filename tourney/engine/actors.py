"""Each item as an actor: a mailbox, private state, and tasks that live while there is mail."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Sequence
from typing import Any

import anyio
from anyio.abc import TaskGroup

from tourney.core.items import Roster
from tourney.core.judge import SLOW_SECONDS, CallError, Performer
from tourney.engine.calls.limiter import CallLimiter
from tourney.storage.run_store import RunStore


class Actor:
    def __init__(
        self,
        position: int,
        roster: Roster,
        cases: Sequence[Any],
        limiter: CallLimiter,
        store: RunStore | None,
        tasks: TaskGroup,
    ) -> None:
        self.item = item = roster.items[position]
        self._name = roster.names[position]
        self.slots = item.capacity or math.inf
        """How many more duels it can join now."""
        self.instant = not item.latency and item.perform is None
        """Such an actor has nothing to do for a duel, so it needs no mail."""
        self._away_until = -math.inf
        self._position = position
        self._cases = cases
        self._limiter = limiter
        self._store = store
        self._tasks = tasks
        self._mailbox: deque[tuple[int, asyncio.Future[Any]]] = deque()
        self._readers = 0
        self._answers: dict[int, Any] = {}
        self._failures: dict[int, CallError] = {}
        self._locks: dict[int, anyio.Lock] = {}

    def stall(self, seconds: float) -> None:
        self.instant, self._away_until = False, anyio.current_time() + seconds

    def give_up(self, case: int) -> None:
        """If its last try at this case failed, never pay for another."""
        if case in self._failures:
            self._failures[case].refused = True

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
        if self._store and (stored := self._store.outputs(self._position, case)):
            return stored[0]
        if case in self._failures and self._failures[case].refused:
            raise self._failures[case]
        began = time.perf_counter()
        try:
            output = (await self._limiter.call(performer, tuple(self._cases[case : case + 1]))).value
        except CallError as error:
            error.args = (f"{self._name!r} gave no answer: {error}",)
            self._failures[case] = error
            raise
        self._failures.pop(case, None)
        slow = time.perf_counter() - began > SLOW_SECONDS
        return (
            self._store.record_output(self._position, case, output, durably=slow) if self._store else output
        )
