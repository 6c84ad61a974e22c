"""Runs that are kept level by the duels they have spent, so that the cheapest finishes first."""

import asyncio
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress

from tourney.api.result import Result
from tourney.api.tournament import Tournament
from tourney.errors import TourneyError

_TICK = 0.02
_QUICK_TRIES = 200


class Entrant:
    """One run of a race. It plays one step ahead of what it shows, since a step's cost is known only afterwards."""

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
    """Plays its entrants' tournaments a step at a time. It draws nothing."""

    def __init__(self, runs: Sequence[tuple[str, Tournament]], pace: float | None, paused: bool) -> None:
        self.entrants = [Entrant(label, tournament) for label, tournament in runs]
        self.pace, self.paused = pace, paused
        self.mark = 0
        """The duels that every entrant still running has spent."""
        self._due = 0.0

    @property
    def ended(self) -> bool:
        return all(entrant.ended for entrant in self.entrants)

    def spent(self, entrant: Entrant) -> int:
        return entrant.now.duels if entrant.ended else self.mark

    def step(self) -> None:
        self.paused, self._due = True, int(self._due) + 1

    async def run(self) -> None:
        with suppress(TourneyError):  # an entrant keeps its own failure, which its exit raises again
            async with AsyncExitStack() as stack:
                for entrant in self.entrants:
                    await stack.enter_async_context(entrant.tournament)
                    await entrant.advance()
                while running := [entrant for entrant in self.entrants if not entrant.ended]:
                    await self._turn()
                    self.mark = min(entrant.ahead.duels for entrant in running)
                    for entrant in running:
                        if entrant.ahead.duels == self.mark:
                            await entrant.advance()

    async def _turn(self) -> None:
        while self._due < 1:
            if self.pace is None and not self.paused:
                return
            await asyncio.sleep(_TICK)
            self._due += 0 if self.paused else (self.pace or 0) * _TICK
        self._due -= 1
