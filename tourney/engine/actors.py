"""Each item as an actor: a mailbox, private state, and tasks that live while there is mail."""

import asyncio
import math
from collections import deque
from collections.abc import Sequence
from typing import Any

import anyio
from anyio.abc import TaskGroup

from tourney.engine.items import Item
from tourney.engine.judge import off_loop


class Actor:
    def __init__(self, item: Item, cases: Sequence[Any], tasks: TaskGroup) -> None:
        self.item = item
        self.slots = item.capacity or math.inf
        """How many more duels it can join now."""
        self.instant = not item.latency and item.perform is None
        """Such an actor has nothing to do for a duel, so it needs no mail."""
        self._cases = cases
        self._tasks = tasks
        self._perform = off_loop(item.perform) if item.perform else None
        self._mailbox: deque[tuple[int, asyncio.Future[Any]]] = deque()
        self._readers = 0
        self._answers: dict[int, Any] = {}
        self._locks: dict[int, anyio.Lock] = {}

    def invite(self, case: int) -> asyncio.Future[Any]:
        """Post a duel request. The reply is what the judge is to see. Cancel it to withdraw the request."""
        reply = asyncio.get_running_loop().create_future()
        self._mailbox.append((case, reply))
        if self._readers < (self.item.capacity or math.inf):
            self._readers += 1
            self._tasks.start_soon(self._read_mail)
        return reply

    async def _read_mail(self) -> None:
        while self._mailbox:
            await self._answer(*self._mailbox.popleft())
        self._readers -= 1

    async def _answer(self, case: int, reply: asyncio.Future[Any]) -> None:
        with anyio.CancelScope() as scope:
            reply.add_done_callback(lambda _: scope.cancel())
            try:
                await anyio.sleep(self.item.latency)
                entry = await self._entry(case)
            except Exception as error:
                if not reply.done():
                    reply.set_exception(error)
            else:
                if not reply.done():
                    reply.set_result(entry)

    async def _entry(self, case: int) -> Any:
        if self._perform is None:
            return self.item.value
        async with self._locks.setdefault(case, anyio.Lock()):
            if case not in self._answers:
                self._answers[case] = await self._perform(*self._cases[case : case + 1])
            return self._answers[case]
