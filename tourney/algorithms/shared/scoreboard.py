"""The table of wins that the published algorithms for a fixed budget keep."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tourney.core.state import Ending
from tourney.engine.arena import Arena, Concede
from tourney.errors import InputError
from tourney.stats.arrays import Bools, Floats, Ints

MOST_ITEMS = 2000
_TIED_WITHIN = 1e-9


class Scoreboard:
    """Who has beaten whom, and which pairs can still tell something new."""

    def __init__(self, arena: Arena) -> None:
        if arena.n > MOST_ITEMS:
            raise InputError(
                f"This algorithm keeps a table of all pairs, so it takes at most {MOST_ITEMS:,} items, "
                f"not {arena.n:,}. Give fewer items, or leave the choice of algorithm to tourney."
            )
        self.arena = arena
        self.wins: Floats = np.zeros((arena.n, arena.n))
        """`wins[i, j]` counts i's wins over j."""
        self.open: Bools = ~np.eye(arena.n, dtype=np.bool_)
        """False on the diagonal, and once a deterministic judge has had every question about the pair."""

    async def duel(self, a: int, b: int) -> int:
        """Play once, record the result and return the winner."""
        winner = await self.arena.duel(a, b)
        self.wins[winner, a + b - winner] += 1
        if not self.arena.can_ask(a, b):
            self.open[a, b] = self.open[b, a] = False
        return winner

    def argmax(self, values: NDArray[Any], among: Bools | None = None) -> int:
        """The index of the largest value, drawing among those within a relative 1e-9 of it.

        `among` marks the choices, as a row of `open` does. If it marks none, the run ends as exhausted.
        """
        choices = np.arange(len(values)) if among is None else among.nonzero()[0]
        if not len(choices):
            raise Concede(Ending.EXHAUSTED)
        values = values[choices]
        top = float(values[values.argmax()])
        tied = choices[values >= top * (1 - math.copysign(_TIED_WITHIN, top))]
        return int(tied[0] if len(tied) == 1 else tied[self.arena.rng.integers(len(tied))])

    def order(self, values: NDArray[Any]) -> Ints:
        """The indices by falling value, with neighbours within a relative 1e-9 in random order."""
        order = (-values).argsort()
        falling = values[order]
        above = falling[:-1]
        tiers = np.zeros(len(order))
        tiers[1:] = (falling[1:] < above * (1 - np.copysign(_TIED_WITHIN, above))).cumsum()
        # Drawn by item, so that the order in which the sort leaves equal values changes nothing.
        lots = self.arena.rng.random(len(order))[order]
        return order[(tiers + lots).argsort()]
