"""The table of points that round robin and Swiss keep."""

from collections.abc import Callable

import numpy as np

from tourney.algorithms.shared.scoreboard import Scoreboard
from tourney.core.state import Ending
from tourney.engine.arena import Arena, Concede
from tourney.stats.arrays import Floats

Pair = tuple[int, int]


class League:
    """A win is a point and a tie half. So is a round sat out, which says nothing about the item.

    Level items are parted by `tiebreak(wins, points)`, and then by lot.
    """

    def __init__(self, arena: Arena, tiebreak: Callable[[Floats, Floats], Floats]) -> None:
        self.arena = arena
        self.wins = Scoreboard(arena).wins
        self.ranking = list(arena.items)
        self._points = np.zeros(arena.n)  # less half a point a round, so that sitting out adds nothing
        self._lots = arena.rng.permutation(arena.n)
        self._tiebreak = tiebreak
        self._rounds = 0

    async def play_round(self, pairs: list[Pair], bye: list[int]) -> None:
        """Play the pairs side by side, but for those on which a deterministic judge has no more to say."""
        arena = self.arena
        pairs = [pair for pair in pairs if arena.can_ask(*pair)]
        if not pairs:
            raise Concede(Ending.EXHAUSTED)
        self._rounds += 1
        arena.phase(f"round {self._rounds}", [item for pair in pairs for item in pair] + bye)
        # The games that the budget allows go first, so that a round cut short still counts.
        allowed = arena.remaining
        for games in filter(None, (pairs[:allowed], pairs[allowed:])):
            await arena.gather(*(self._play(a, b) for a, b in games))
            keys = self._lots, -self._tiebreak(self.wins, self._points), -self._points
            self.ranking = np.lexsort(keys).tolist()
            arena.propose(self.ranking)

    async def _play(self, a: int, b: int) -> None:
        score = await self.arena.score(a, b)
        self.wins[a, b] += score
        self.wins[b, a] += 1 - score
        self._points[a] += score - 0.5
        self._points[b] -= score - 0.5
