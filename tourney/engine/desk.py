"""Where calls meet the judge: workers, actors' slots and retries."""

import asyncio
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from anyio.abc import TaskGroup

from tourney.engine.actors import Actor
from tourney.engine.budget import Ledger
from tourney.engine.events import CallFailed, Event
from tourney.engine.gate import Gate, Refused
from tourney.engine.items import Roster
from tourney.engine.judge import Answer, Call, CallError, Judge, Question
from tourney.engine.transcript import Transcript
from tourney.errors import JournalError, JudgeError, TourneyError
from tourney.text import counted

# A judge that has never answered is probably set up wrongly. One that has is worth waiting for.
_RETRIES_UNPROVEN = 4
_RETRIES_PROVEN = 10
_LONGEST_WAIT = 30.0


@dataclass(frozen=True)
class Terms:
    """How a judge is to be called."""

    judge: Judge
    cases: Sequence[Any] = ()
    concurrency: int = 1
    timeout: float | None = None
    retries: int | None = None
    rate: float | None = None
    price: float | None = None


class Desk:
    """Answers calls in any order."""

    def __init__(
        self,
        roster: Roster,
        terms: Terms,
        ledger: Ledger,
        transcript: Transcript | None,
        emit: Callable[[Event], None],
    ) -> None:
        self.error: TourneyError | None = None
        self.gate = Gate(ledger, transcript, terms.timeout, terms.rate)
        self._transcript = transcript
        self.failures = 0
        self._roster = roster
        self._terms = terms
        self._emit = emit
        self._alone = terms.concurrency == 1  # then the broker's own task asks, which is much faster
        self._queue: deque[Call] = deque()
        self._actors: dict[int, Actor] = {}
        self._idle: list[asyncio.Future[None]] = []
        self._workers = 0
        self._busy = 0
        self._held = False
        self._awaited: Call | None = None
        self._proven = False
        self._arrival = asyncio.Event()

    def open(self, tasks: TaskGroup) -> None:
        self._tasks = tasks

    def submit(self, call: Call) -> None:
        if self._transcript:
            call.answer = self._transcript.recall(call)
        if call.answer is None and not self._alone:
            self._queue.append(call)
            self._wake()

    async def wait_for(self, call: Call) -> None:
        """Return when the call may have been answered, or the desk has closed."""
        if self._alone:
            await self._persist(call, self.actor(call.first), self.actor(call.second))
            return
        self._awaited = call
        if self._held:
            self._wake()
        self._arrival.clear()
        await self._arrival.wait()

    def hold(self, held: bool) -> None:
        """While held, start only the call that is being waited for."""
        self._held = held
        self._wake()

    def close(self) -> None:
        """Start no more calls or retries. Those under way finish."""
        self.gate.close()
        self._queue.clear()
        self._arrival.set()

    async def drain(self) -> None:
        """Close, and wait for the calls under way: they are being paid for."""
        self.close()
        while self._busy:
            self._arrival.clear()
            await self._arrival.wait()

    def _wake(self) -> None:
        if self._idle:
            wakeup = self._idle.pop()
            if not wakeup.done():
                wakeup.set_result(None)
        elif self._workers < min(self._terms.concurrency, self._busy + len(self._queue)):
            self._workers += 1
            self._tasks.start_soon(self._work)

    async def _work(self) -> None:
        while True:
            taken = self._take()
            if taken is None:
                self._idle.append(asyncio.get_running_loop().create_future())
                await self._idle[-1]
                continue
            call, first, second = taken
            self._busy += 1
            first.slots -= 1
            second.slots -= 1
            if self._queue:
                self._wake()
            try:
                await self._persist(call, first, second)
            finally:
                self._busy -= 1
                first.slots += 1
                second.slots += 1
            self._arrival.set()

    def _take(self) -> tuple[Call, Actor, Actor] | None:
        """The oldest call that both actors have room for. Taking one slot and waiting could deadlock."""
        for index, call in enumerate(self._queue):
            first, second = self.actor(call.first), self.actor(call.second)
            if first.slots and second.slots and (not self._held or call is self._awaited):
                del self._queue[index]
                return call, first, second
        return None

    def actor(self, position: int) -> Actor:
        if position not in self._actors:
            self._actors[position] = Actor(
                position,
                self._roster.items[position],
                self._terms.cases,
                self.gate,
                self._transcript,
                self._tasks,
            )
        return self._actors[position]

    async def _persist(self, call: Call, first: Actor, second: Actor) -> None:
        """Try until the call is answered, and journal the answer before anything else sees it."""
        failures = 0
        while not self.gate.closed:
            try:
                call.answer = await self._ask(call, first, second)
                self._proven = True
                if self._transcript:
                    self._transcript.record(call, call.answer)
                return
            except Refused:
                self.close()
            except JournalError as error:
                self.error = self.error or error
                self.close()
            except Exception as error:
                failures += 1
                await self._recover(call, error, failures)

    async def _ask(self, call: Call, first: Actor, second: Actor) -> Answer:
        entries: Sequence[Any] = (first.item.value, second.item.value)
        if not (first.instant and second.instant):
            entries = await asyncio.gather(
                first.invite(call.case), second.invite(call.case), return_exceptions=True
            )
            for entry in entries:
                if isinstance(entry, Exception):
                    raise entry
            if self.gate.closed:
                raise Refused
        terms = self._terms
        names = (first.item.name or "", second.item.name or "") if terms.judge.sees_names else None
        question = Question(
            entries[0], entries[1], (terms.cases[call.case],) if terms.cases else (), call.seed, names
        )
        return await self.gate.call(
            terms.judge, question, terms.price or terms.judge.price(question), bool(terms.price)
        )

    async def _recover(self, call: Call, error: Exception, failures: int) -> None:
        """Wait before the next try, or end the run."""
        self.failures += 1
        cause = str(error) if isinstance(error, JudgeError) else f"{type(error).__name__}: {error}"
        asked_wait = error.retry_after if isinstance(error, CallError) else None
        retries = self._terms.retries
        if retries is None:
            retries = _RETRIES_PROVEN if self._proven or asked_wait is not None else _RETRIES_UNPROVEN
        if failures > retries or (isinstance(error, JudgeError) and error.final):
            self._emit(CallFailed(call.first, call.second, cause, None))
            if self.error is None:
                first, second = self._roster.names[call.first], self._roster.names[call.second]
                self.error = JudgeError(
                    f"The judge failed {counted(failures, 'time')} on {first!r} against {second!r}: {cause}"
                )
                self.error.__cause__ = error
            self.close()
            return
        wait = min(self._terms.judge.backoff * 2 ** min(failures - 1, 20), _LONGEST_WAIT)
        if asked_wait is not None:
            wait = asked_wait or wait
            self.gate.pause(wait)
        self._emit(CallFailed(call.first, call.second, cause, wait))
        await self.gate.sleep(wait)
