"""Runs one algorithm to its end: within the budget, at the pace asked for, losing no verdict."""

import asyncio
import math
import numbers
import time
from collections.abc import Callable, Collection, Coroutine
from functools import partial
from itertools import chain, islice
from typing import Any

import anyio
import numpy as np

from tourney.core.budget import UNLIMITED, Budget, Ledger, default_duels
from tourney.core.events import Restarted, RunEnded
from tourney.core.items import Roster
from tourney.core.judge import Odds
from tourney.core.judge_report import JudgeReport
from tourney.core.log import SCORES, MatchLog
from tourney.core.state import Story
from tourney.core.streams import Streams
from tourney.engine.arena import Arena, Concede
from tourney.engine.calls.dispatcher import CallPolicy, Dispatcher
from tourney.engine.clarity import is_clear
from tourney.engine.live import LivePlay
from tourney.engine.pacer import Pacer
from tourney.engine.requests import Match
from tourney.engine.sampler import Questions
from tourney.engine.scheduler import Fibers
from tourney.errors import AlgorithmError, TourneyError
from tourney.simulation.script import Script
from tourney.simulation.whole_matches import SimulatedPlay
from tourney.stats.arrays import Floats
from tourney.storage.run_store import RunStore

_TURN = 0.002  # seconds of work after which the event loop gets a turn
_CLEAN_UP = 5.0  # seconds that a judge may take to close


class Broker:
    def __init__(
        self,
        roster: Roster,
        policy: CallPolicy,
        *,
        odds: Odds | None,
        budget: Budget,
        seed: int,
        deterministic: bool | None,
        failures_unrelated: bool,
        until_clear: bool,
        goal: str,
        k: int,
        features: Floats | None,
        self_ending: bool,
        trace: bool,
        store: RunStore | None,
    ) -> None:
        """With `odds`, matches are drawn whole and the judge is never called."""
        n = len(roster)
        self.streams = Streams(seed, store.salt if store else 0)
        self.ledger = (
            Ledger(budget, store.plans, store.concurrency)
            if store
            else Ledger(budget, (), [(0, policy.concurrency)])
        )
        self.log = MatchLog(n)
        self.story = Story(self.ledger, self.log, trace)
        self.changed = asyncio.Event()
        self.stopped: str | None = None
        self.reason = ""
        """Why the algorithm gave up, in its own words."""
        self.error: TourneyError | None = None
        self._began = self._ended = math.nan
        self._fibers = Fibers()
        self.questions = questions = Questions(
            self.streams, len(policy.cases), deterministic, policy.judge.seat_blind
        )
        if store:
            self._start_from(store, questions)
        dispatcher = Dispatcher(roster, policy, self.ledger, store, self._emit)
        self.live = LivePlay(dispatcher, questions, self.ledger, self.log, self._emit, failures_unrelated)
        self._next_look = default_duels(goal, n) if until_clear and n > 1 else UNLIMITED
        self._certifies = self_ending
        self._services = [
            policy.judge,
            *(item.performer for item in roster.items if item.perform and item.performer),
        ]
        self.pacer = Pacer(self.live.dispatcher.hold)
        self._simulated = SimulatedPlay(odds, self.streams, self.ledger, self.log) if odds else None
        self.script = Script((), self.ledger)
        self._k, self._features = k, features
        self._new_arena = partial(
            Arena,
            goal=goal,
            counts_drops=not failures_unrelated,
            self_ending=self_ending,
            rng=self.streams.algorithm,
            fibers=self._fibers,
            ledger=self.ledger,
            questions=questions,
            story=self.story,
            pacer=self.pacer,
        )

    @property
    def seconds(self) -> float:
        if math.isnan(self._began):
            return 0.0
        return (self._clock() if self.stopped is None else self._ended) - self._began

    @property
    def waiting(self) -> float:
        """Seconds until the judge may be called again, after it asked for a pause."""
        until = self.live.dispatcher.limiter.paused_until
        return max(0.0, until - self._clock()) if until > -math.inf and not self.stopped else 0.0

    def stop(self) -> None:
        """End the run once the calls under way have finished."""
        self.live.dispatcher.close()
        self.pacer.release()

    async def run(self, algorithm: Callable[[Arena], Coroutine[Any, Any, Any]]) -> None:
        """Leaves `stopped` set, and `error` if it failed."""
        self._clock = asyncio.get_running_loop().time
        self._began = self._clock()
        self._algorithm = algorithm
        stopped = "interrupted"
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self.script.follow_clock)
                with anyio.move_on_after(self.ledger.budget.seconds) as time_limit:
                    self.live.dispatcher.open(tasks, time_limit)
                    stopped = await self._conclude()
                    await self.live.dispatcher.drain()
                if time_limit.cancelled_caught and stopped == "interrupted":
                    stopped = "budget"
                tasks.cancel_scope.cancel()
        finally:
            self._ended = self._clock()
            try:
                self.end(stopped)
            finally:
                with anyio.move_on_after(_CLEAN_UP, shield=True):
                    for service in self._services:
                        await service.close()

    def restart(self, items: Collection[int]) -> None:
        """Begin the algorithm again among these items, with the duels so far as history. No call may be out."""
        self.live.flush()
        self._fibers.close()
        self._emit(Restarted(tuple(sorted(items))))
        self._start_algorithm()

    def playing(self, most: int) -> list[tuple[int, int, int, int]]:
        """Matches in play, then those that wait their turn: a, b, and the wins of each so far."""
        requests = [request for request, _ in islice(self._fibers.requests, most)]
        waiting = ((request.a, request.b, 0, 0) for request in requests if isinstance(request, Match))
        return list(islice(chain(self.live.playing(), waiting), most))

    def report(self) -> JudgeReport:
        ledger = self.ledger
        first, second, ties = [0] * 3 if self._simulated else self.log.verdicts
        live = self.live
        return JudgeReport(
            first,
            second,
            ties,
            live.skipped,
            live.dispatcher.failures,
            ledger.cost,
            ledger.input_tokens,
            ledger.output_tokens,
            set_aside=ledger.misses - live.skipped,
            dropped=live.dropped,
            repeats_itself=self.questions.repeats.found,
        )

    def end(self, stopped: str) -> None:
        if self.stopped is None:
            self.live.flush()
            self.stopped = stopped
            try:
                self._fibers.close()
            finally:
                self._emit(RunEnded(stopped))

    async def _conclude(self) -> str:
        try:
            if self.ledger.budget.seconds == 0:
                return "budget"
            self._start_algorithm()
            return await self._drive()
        except Exception as raised:
            error = raised
        while isinstance(error, ExceptionGroup):  # from a task group of the algorithm's own
            error = error.exceptions[0]
        if isinstance(error, Concede):
            self.reason = str(error)
            return error.stopped
        if isinstance(error, TourneyError):
            self.error = error
        else:
            self.error = AlgorithmError(f"The algorithm raised {type(error).__name__}: {error}")
            self.error.__cause__ = error
        return "failed"

    async def _drive(self) -> str:
        fibers, pacer, dispatcher = self._fibers, self.pacer, self.live.dispatcher
        next_turn = time.perf_counter() + _TURN
        while True:
            if fibers.runnable:
                await fibers.advance()
                if not fibers.alive:
                    self.script.fire()  # an item may join at this very duel
                    if not (fibers.alive or self._check_for_repeats()):
                        return "done"
                    continue
            if self.ledger.duels >= self._next_look and self._is_clear():
                return "done"
            self.changed.set()
            if pacer.active:
                await pacer.wait()
            if time.perf_counter() > next_turn:
                await pacer.give_way(time.perf_counter() - next_turn + _TURN)
                next_turn = time.perf_counter() + _TURN
            if dispatcher.limiter.closed:
                if dispatcher.error:
                    raise dispatcher.error
                return "budget" if dispatcher.limiter.unaffordable else "interrupted"
            player = self._player() if self.script.present else self._simulated or self.live
            if not await player.step(fibers.requests) and not self.script.fire():
                return "budget"

    def _check_for_repeats(self) -> bool:
        """Before certifying, ask again a judge that may be repeating itself. False if there is no such doubt."""
        repeats = self.questions.repeats
        if not (self._certifies and repeats.watching and repeats.split and not self.questions.cases):
            return False
        if self.questions.unasked(*repeats.split):
            self._fibers.start(self._arena.duel(*repeats.split), lambda _: None)
        return bool(self._fibers.alive)

    def _is_clear(self) -> bool:
        self._next_look = math.ceil(1.1 * self.ledger.duels)
        tally, cases = self.log.by_case()
        proposal, chances = self.story.proposal, self.story.findings.get("chances")
        rated = sorted(set(self.story.present) - self.questions.unanswered)
        if len(rated) < tally.n:
            numbers = {item: number for number, item in enumerate(rated)}
            proposal = [numbers[item] for item in proposal if item in numbers]
            tally, cases, chances = tally.among(np.array(rated)), None, None
        return is_clear(tally, cases, proposal, min(self._k, tally.n), chances and chances())

    def _player(self) -> SimulatedPlay | LivePlay:
        """A request that a script may cut short is played duel by duel."""
        requests, ledger = self._fibers.requests, self.ledger
        if self._simulated and self.live.idle and requests:
            whole = ledger.barrier == UNLIMITED or ledger.duels + requests[0][0].most <= min(
                ledger.barrier, ledger.duels + ledger.left
            )
            if whole:
                return self._simulated
        return self.live

    def _start_algorithm(self) -> None:
        present, history, features = np.array(self.story.present), self.log.evidence(), self._features
        if len(present) < self.log.n:
            history, features = history.among(present), None if features is None else features[present]
        self._arena = self._new_arena(
            len(present), k=min(self._k, len(present)), features=features, history=history
        )
        self._fibers.start(self._algorithm(self._arena), self._accept)

    def _start_from(self, store: RunStore, questions: Questions) -> None:
        self.ledger.pay(store.spent())
        rows = [
            (duel.first, duel.second, *(duel.score == score for score in SCORES))
            for duel in store.history
            if questions.preload(duel)
        ]
        self.log.history = np.array(rows, dtype=np.int64).reshape(-1, 5)

    def _accept(self, answer: Any) -> None:
        """An algorithm may return its last word, a winner or a ranking, instead of proposing it."""
        if answer is not None:
            self._arena.propose([int(answer)] if isinstance(answer, numbers.Integral) else answer)

    def _emit(self, event: Any) -> None:
        self.story.emit(event)
        self.changed.set()
