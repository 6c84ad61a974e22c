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

from tourney.engine.arena import Arena, Concede
from tourney.engine.budget import UNLIMITED, Budget, Ledger
from tourney.engine.desk import Desk, Terms
from tourney.engine.events import Restarted, RunEnded
from tourney.engine.fibers import Fibers
from tourney.engine.items import Roster
from tourney.engine.judge import Odds, Verdict
from tourney.engine.live import SCORES, LivePlay
from tourney.engine.log import VERDICTS, MatchLog
from tourney.engine.pacer import Pacer
from tourney.engine.questions import Questions
from tourney.engine.report import JudgeReport
from tourney.engine.requests import Match
from tourney.engine.script import Script
from tourney.engine.simulated import SimulatedPlay
from tourney.engine.story import Story
from tourney.engine.streams import Streams
from tourney.engine.transcript import Transcript
from tourney.errors import AlgorithmError, TourneyError
from tourney.stats.arrays import Floats

_TURN = 0.002  # seconds of work after which the event loop gets a turn
_CLEAN_UP = 5.0  # seconds that a judge may take to close


class Broker:
    def __init__(
        self,
        roster: Roster,
        terms: Terms,
        *,
        odds: Odds | None,
        budget: Budget,
        seed: int,
        deterministic: bool,
        goal: str,
        k: int,
        features: Floats | None,
        self_ending: bool,
        trace: bool,
        transcript: Transcript | None,
    ) -> None:
        """With `odds`, matches are drawn whole and the judge is never called."""
        n = len(roster)
        self.streams = Streams(seed, transcript.salt if transcript else 0)
        self.ledger = Ledger(budget, transcript.plans if transcript else ())
        self.log = MatchLog(n)
        self.story = Story(self.ledger, self.log, trace)
        self.changed = asyncio.Event()
        self.stopped: str | None = None
        self.reason = ""
        """Why the algorithm gave up, in its own words."""
        self.error: TourneyError | None = None
        self._began = self._ended = math.nan
        self._fibers = Fibers()
        questions = Questions(self.streams, len(terms.cases), deterministic, terms.judge.seat_blind)
        if transcript:
            self._start_from(transcript, questions)
        desk = Desk(roster, terms, self.ledger, transcript, self._emit)
        self.live = LivePlay(desk, terms.concurrency, questions, self.ledger, self.log)
        self._services = [
            terms.judge,
            *(item.performer for item in roster.items if item.perform and item.performer),
        ]
        self.pacer = Pacer(self.live.desk.hold)
        self._simulated = SimulatedPlay(odds, self.streams, self.ledger, self.log) if odds else None
        self.script = Script((), self.ledger)
        self._k, self._features = k, features
        self._new_arena = partial(
            Arena,
            goal=goal,
            concurrency=terms.concurrency,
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
        until = self.live.desk.gate.paused_until
        return max(0.0, until - self._clock()) if until > -math.inf and not self.stopped else 0.0

    def stop(self) -> None:
        """End the run once the calls under way have finished."""
        self.live.desk.close()
        self.pacer.release()

    async def run(self, algorithm: Callable[[Arena], Coroutine[Any, Any, Any]]) -> None:
        """Leaves `stopped` set, and `error` if it failed."""
        self._clock = asyncio.get_running_loop().time
        self._began = self._clock()
        self._algorithm = algorithm
        stopped = "interrupted"
        try:
            async with anyio.create_task_group() as tasks:
                self.live.desk.open(tasks)
                tasks.start_soon(self.script.follow_clock)
                with anyio.move_on_after(self.ledger.budget.seconds) as time_limit:
                    stopped = await self._conclude()
                    await self.live.desk.drain()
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
        first, second, ties, skipped = [0] * 4 if self._simulated else self.log.verdicts
        failures = self.live.desk.failures
        return JudgeReport(
            first, second, ties, skipped, failures, ledger.cost, ledger.input_tokens, ledger.output_tokens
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
        fibers, pacer, desk = self._fibers, self.pacer, self.live.desk
        next_turn = time.perf_counter() + _TURN
        while True:
            if fibers.runnable:
                await fibers.advance()
                if not fibers.alive:
                    self.script.fire()  # an item may join at this very duel
                    if not fibers.alive:
                        return "done"
                    continue
            self.changed.set()
            if pacer.active:
                await pacer.wait()
            if time.perf_counter() > next_turn:
                await pacer.give_way(time.perf_counter() - next_turn + _TURN)
                next_turn = time.perf_counter() + _TURN
            if desk.gate.closed:
                if desk.error:
                    raise desk.error
                return "budget" if desk.gate.unaffordable else "interrupted"
            player = self._player() if self.script.present else self._simulated or self.live
            if not await player.step(fibers.requests) and not self.script.fire():
                return "budget"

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

    def _start_from(self, transcript: Transcript, questions: Questions) -> None:
        self.ledger.pay(transcript.spent())
        rows = [
            (first, second, verdict is Verdict.FIRST, verdict is Verdict.SECOND, verdict is Verdict.TIE)
            for first, second, case, verdict in transcript.history
            if questions.preload(first, second, case, SCORES[VERDICTS.index(verdict)])
        ]
        self.log.history = np.array(rows, dtype=np.int64).reshape(-1, 5)

    def _accept(self, answer: Any) -> None:
        """An algorithm may return its last word, a winner or a ranking, instead of proposing it."""
        if answer is not None:
            self._arena.propose([int(answer)] if isinstance(answer, numbers.Integral) else answer)

    def _emit(self, event: Any) -> None:
        self.story.emit(event)
        self.changed.set()
