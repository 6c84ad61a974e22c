"""The long form: a run that can be watched and steered."""

import asyncio
from collections.abc import AsyncIterator, Callable
from functools import cached_property
from types import TracebackType
from typing import Any, Self

import anyio

from tourney.api.plan import Items, Plan
from tourney.api.result import Result
from tourney.core.events import Event, RunEnded
from tourney.errors import InputError, JournalError
from tourney.results.snapshot import Snapshot
from tourney.stats.arrays import Ints
from tourney.stats.metrics import true_ranks

_EVENTS_A_TURN = 200


class Tournament:
    """One run. It starts on entering `async with`, and leaving the block stops it.

    The keywords are the fields of `tourney.core.settings.Settings`, and the algorithm's own parameters.
    """

    def __init__(
        self, items: Items, judge: Callable[..., Any] | None = None, *, paused: bool = False, **settings: Any
    ) -> None:
        self._plan = Plan(items, judge, settings)
        self._broker = self._plan.broker()
        self._task: asyncio.Task[None] | None = None
        self._collected = False
        self.names = self._plan.roster.names
        self.seed = self._plan.seed
        self.algorithm = self._plan.algorithm
        self.goal = self._plan.settings.goal
        self.simulated = self._plan.model is not None
        self.resumed = self._plan.resumed
        """How many answers of this same run the journal will replay."""
        self.history = self._plan.history
        """How many answers of earlier runs it starts from."""
        self.spent_before = self._plan.spent_before
        """What the journal's other runs cost. It does not count against this run's cap."""
        self.notice = self._plan.store.identities.notice if self._plan.store else ""
        """What the journal took on trust about the judge, if anything."""
        if paused:
            self.pause()

    async def __aenter__(self) -> Self:
        if self._task is not None:
            raise InputError("A Tournament runs once. Make a new one to run again.")
        # Not a task group, which would wrap the caller's own errors in an ExceptionGroup.
        self._task = asyncio.create_task(self._broker.run(self._plan.play))
        self._task.add_done_callback(lambda _: self._wind_up())  # it may never get to start
        return self

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        task = self._started()
        try:
            if error is None and not self._collected:
                self.stop()
                await self.result()
        finally:
            if not task.done():
                task.cancel()
                with anyio.CancelScope(shield=True):
                    await asyncio.wait([task])

    async def run(self) -> Result:
        """Start, and wait for the result."""
        async with self:
            return await self.result()

    async def result(self) -> Result:
        """Wait for the end. If the run failed, raise its error, whose `partial` is the result so far."""
        task = self._started()
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()
        self._collected = True
        if error := self._broker.error:
            error.partial = self._result
            raise error
        return self._result

    async def events(self) -> AsyncIterator[Event]:
        """Every event from the start to RunEnded. It reads the log, so the run never waits for it."""
        self._started()
        changed = self._broker.changed
        for count, event in enumerate(self._broker.log.follow(), start=1):
            if event is None:
                changed.clear()
                await changed.wait()
                continue
            yield event
            if isinstance(event, RunEnded):
                return
            if count % _EVENTS_A_TURN == 0:
                await asyncio.sleep(0)

    def snapshot(self) -> Snapshot:
        broker, story = self._broker, self._broker.story
        return Snapshot(
            names=self.names,
            state="ended" if broker.stopped else "paused" if broker.pacer.paused else "running",
            duels=broker.ledger.duels,
            matches=len(broker.log),
            seconds=broker.seconds,
            budget=broker.ledger.budget,
            phase=story.phase,
            seed=self.seed,
            anchor=story.anchor,
            playing=broker.playing(64),
            proposal=() if broker.error else story.proposal,
            chances=story.findings.get("chances") if len(story.present) == story.n else None,
            cleared=story.progress.cleared,
            claims=story.progress.claims,
            left=self._left(),
            waiting=broker.waiting,
            judge=broker.report(),
            notice_count=len(broker.log.notices),
            log=broker.log,
        )

    def true_ranks(self) -> Ints | None:
        """Each item's true rank from 1, if the run is simulated. It is for viewers; no algorithm can reach it."""
        model = self._plan.model
        return None if model is None else true_ranks(model.margin, model.n, model.order)

    def pause(self) -> None:
        """Start no new duel. Calls under way finish."""
        self._broker.pacer.set(True, self.pace)

    def resume(self) -> None:
        self._broker.pacer.set(False, self.pace)

    def step(self) -> None:
        """Pause after one more step: a duel of a real judge, or a match or round of a model."""
        self._broker.pacer.step()

    def stop(self) -> None:
        """End with the best answer so far, once the calls under way have finished."""
        self._broker.stop()

    @property
    def pace(self) -> float | None:
        """The most steps a second, or None for flat out. It never changes the result."""
        return self._broker.pacer.pace

    @pace.setter
    def pace(self, steps: float | None) -> None:
        if steps is not None and not steps > 0:
            raise InputError(f"pace is {steps!r}. Give steps a second above 0, or None for flat out.")
        self._broker.pacer.set(self._broker.pacer.paused, steps)

    def share_loop(self) -> None:
        """Give other tasks many turns between steps, so that a screen on the same event loop stays quick."""
        self._broker.pacer.sharing = True

    def close(self) -> None:
        """Release the journal of a run that will not be started. One that ends releases it by itself."""
        if self._task is None:
            self._plan.close()

    @cached_property
    def _result(self) -> Result:
        return Result(self._plan, self._broker)

    def _left(self) -> int | None:
        guess = self._broker.story.findings.get("left")
        limits = [guess()] if guess else []
        if self._plan.budget.duels is not None and not self.algorithm.guarantee:
            limits.append(self._plan.budget.duels - self._broker.ledger.duels)
        return min(limits, default=None)

    def _wind_up(self) -> None:
        broker = self._broker
        broker.end("interrupted")
        try:
            if store := self._plan.store:
                store.identities.update(self._plan.watcher.finish())
                store.finish(broker.log, self._result.outcome())
        except JournalError as error:
            broker.error = broker.error or error
        finally:
            self._plan.close()

    def _started(self) -> asyncio.Task[None]:
        if self._task is None:
            raise InputError(
                "This Tournament has not started. Enter it with `async with`, or await its run()."
            )
        return self._task
