"""Relative Upper Confidence Bound."""

import itertools

import numpy as np

from tourney.algorithms.bandits.copeland import propose_copeland, upper_bounds
from tourney.algorithms.catalog import algorithm
from tourney.algorithms.shared.scoreboard import Scoreboard
from tourney.core.goals import ORDERS
from tourney.engine.arena import Arena


@algorithm(
    "rucb",
    goals=ORDERS,
    open_ended=True,
    source="Zoghi, Whiteson, Munos and de Rijke, ICML 2014",
)
async def rucb(arena: Arena) -> None:
    """An item that may still beat all others meets the rival with the best hope against it.

    It follows duelpy and the PARWiS authors' code. No item meets itself. Items rank by Copeland score.
    """
    if arena.n == 1:
        return
    board = Scoreboard(arena)
    level = np.ones(arena.n)
    favourite: int | None = None
    for t in itertools.count(1):
        upper = upper_bounds(board.wins, t)
        can_play = np.asarray(board.open.any(axis=1))
        candidates = can_play & (upper >= 0.5).all(axis=1)
        if not candidates.any():
            candidates[board.argmax(level, can_play)] = True
        if favourite is not None and not candidates[favourite]:
            favourite = None

        if candidates.sum() == 1:
            first = favourite = int(candidates.argmax())
        elif favourite is not None and arena.rng.random() < 0.5:
            first = favourite
        else:
            first = board.argmax(level, candidates & (np.arange(arena.n) != favourite))

        await board.duel(first, board.argmax(upper[:, first], board.open[first]))
        propose_copeland(board)
