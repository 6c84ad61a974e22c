"""Relative Minimum Empirical Divergence."""

import itertools
import math

import numpy as np

from tourney.algorithms.catalog import algorithm
from tourney.algorithms.shared.scoreboard import Scoreboard
from tourney.core.goals import ORDERS
from tourney.core.state import Ending
from tourney.engine.arena import Arena, Concede
from tourney.stats.arrays import Floats


@algorithm(
    "rmed",
    goals=ORDERS,
    open_ended=True,
    source="Komiyama, Honda, Kashima and Nakagawa, COLT 2015",
)
async def rmed(arena: Arena) -> None:
    """After a duel of every pair, each item that may still be best meets one that seems to beat it.

    This is RMED1. An item's divergence is the evidence that it loses to somebody, and the leader has the
    least. Scores count as they are. Where the paper has the leader meet itself, its turn passes at no
    cost. Items rank by Copeland score, and then by divergence.
    """
    if arena.n == 1:
        return
    table = _Table(arena)
    for a, b in itertools.combinations(arena.items, 2):
        await table.play(a, b)
    turns = math.comb(arena.n, 2)
    slack = 0.3 * arena.n**1.01
    while True:
        candidates = table.divergence <= table.divergence.min() + math.log(turns) + slack
        played = False
        for item in arena.items:
            if candidates[item]:
                turns += 1
                if (rival := table.rival_of(item)) is not None:
                    await table.play(item, rival)
                    played = True
        if not played:  # the paper's leader would now meet itself until ln t let the nearest item back in
            await table.play(*table.nearest_open_pair())


class _Table:
    """Each pair's share, and what follows from it. A duel changes two rows, so it costs O(n)."""

    def __init__(self, arena: Arena) -> None:
        self._board = Scoreboard(arena)
        self._shares = np.full((arena.n, arena.n), 0.5)
        self._against: Floats = np.zeros((arena.n, arena.n))  # [i, j]: the evidence that i loses to j
        self._beaten = np.zeros(arena.n)
        self._lots = 1e-9 * arena.rng.random(arena.n)
        self.divergence: Floats = self._lots.copy()

    async def play(self, a: int, b: int) -> None:
        arena, wins = self._board.arena, self._board.wins
        score = await arena.opinion(a, b)
        self._board.open[a, b] = self._board.open[b, a] = arena.can_ask(a, b)
        if score is None:
            return
        wins[a, b] += score
        wins[b, a] += 1 - score
        duels = wins[a, b] + wins[b, a]
        for item, other in ((a, b), (b, a)):
            share = float(wins[item, other] / duels)
            self._beaten[item] += (share > 0.5) - int(self._shares[item, other] > 0.5)
            self._shares[item, other] = share
            self._against[item, other] = duels * _from_even(share) if share < 0.5 else 0
            self.divergence[item] = self._against[item].sum() + self._lots[item]
        arena.propose(np.lexsort((self.divergence, -self._beaten)))

    def rival_of(self, item: int) -> int | None:
        """The leader, unless the item is ahead of it and behind another: then the one that beats it by most."""
        leader, is_open = int(self.divergence.argmin()), self._board.open[item]
        if is_open[leader] and self._shares[item, leader] <= 0.5:
            return leader
        opponents = is_open & (self._shares[item] <= 0.5)
        if opponents.any():
            return self._board.argmax(-self._shares[item], opponents)
        return leader if is_open[leader] else None

    def nearest_open_pair(self) -> tuple[int, int]:
        """The item of least divergence that has a rival left to meet, and that rival."""
        for item in self.divergence.argsort().tolist():
            if (rival := self.rival_of(item)) is not None:
                return item, rival
        raise Concede(Ending.EXHAUSTED)


def _from_even(share: float) -> float:
    """The Kullback-Leibler divergence of a coin with this chance from a fair one."""
    return sum(p * math.log(2 * p) for p in (share, 1 - share) if p > 0)
