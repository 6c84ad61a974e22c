"""Runs that are kept level by the duels they have spent, so that the cheapest finishes first."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress

from tourney.api.result import Result
from tourney.api.tournament import Tournament
from tourney.errors import TourneyError

_TICK = 0.02
_QUICK_TRIES = 200


class Lane:
    """Plays one step ahead of what it shows, since a step's cost is known only afterwards."""

    def __init__(self, label: str, tournament: Tournament) -> None:
        tournament.pause()
        self.label, self.tournament = label, tournament
        self.now = self.ahead = tournament.snapshot()
        self.result: Result | None = None
        self.failure: TourneyError | None = None

    @property
    def ended(self) -> bool:
        return self.now.state == "ended"

    async def advance(self) -> None:
        if self.ahead.state == "ended":
            try:
                self.result = await self.tournament.result()
            except TourneyError as error:
                self.failure = error
        self.now, tries = self.ahead, 0
        while self.ahead.duels == self.now.duels and self.ahead.state != "ended":
            self.tournament.step()
            await asyncio.sleep(0)
            await asyncio.sleep(0 if tries < _QUICK_TRIES else _TICK)  # a judge with latency takes real time
            self.ahead, tries = self.tournament.snapshot(), tries + 1


class Race:
    def __init__(self, entrants: Sequence[tuple[str, Tournament]], pace: float | None, paused: bool) -> None:
        self.lanes = [Lane(label, tournament) for label, tournament in entrants]
        self.pace, self.paused = pace, paused
        self.mark = 0
        """The duels that every lane still running has spent."""
        self._due = 0.0

    @property
    def ended(self) -> bool:
        return all(lane.ended for lane in self.lanes)

    def spent(self, lane: Lane) -> int:
        return lane.now.duels if lane.ended else self.mark

    def step(self) -> None:
        self.paused, self._due = True, int(self._due) + 1

    async def run(self) -> None:
        with suppress(TourneyError):  # a lane has kept its own failure, which leaving the block raises again
            async with AsyncExitStack() as stack:
                for lane in self.lanes:
                    await stack.enter_async_context(lane.tournament)
                    await lane.advance()
                while running := [lane for lane in self.lanes if not lane.ended]:
                    await self._turn()
                    self.mark = min(lane.ahead.duels for lane in running)
                    for lane in running:
                        if lane.ahead.duels == self.mark:
                            await lane.advance()

    async def _turn(self) -> None:
        while self._due < 1:
            if self.pace is None and not self.paused:
                return
            await asyncio.sleep(_TICK)
            self._due += 0 if self.paused else (self.pace or 0) * _TICK
        self._due -= 1
