"""Double Thompson Sampling."""

import itertools

from tourney.algorithms.bandits.copeland import propose_copeland, upper_bounds
from tourney.algorithms.catalog import algorithm
from tourney.algorithms.shared.scoreboard import Scoreboard
from tourney.core.goals import ORDERS
from tourney.engine.arena import Arena


@algorithm("double-ts", goals=ORDERS, open_ended=True, source="Wu and Liu, NeurIPS 2016")
async def double_ts(arena: Arena) -> None:
    """Each player is drawn from the pairs' Beta posteriors, within confidence bounds.

    It follows duelpy, and the bounds of an unplayed pair are recalled. The paper lets an item meet
    itself. Here it meets another: any other, if the bounds rule out all. Items rank by Copeland score.
    """
    if arena.n == 1:
        return
    board = Scoreboard(arena)
    wins = board.wins
    for t in itertools.count(1):
        upper = upper_bounds(wins, t)
        hopes = (upper > 0.5).sum(axis=1)
        can_play = board.open.any(axis=1)
        candidates = can_play & (hopes == hopes.max(where=can_play, initial=0))

        # g[i, j] / (g[i, j] + g[j, i]) is the paper's Beta draw θ[i, j], and quicker to make.
        g = arena.rng.standard_gamma(wins + 1)
        first = board.argmax((g > g.T).sum(axis=1), candidates)

        phi = arena.rng.beta(wins[:, first] + 1, wins[first] + 1)
        uncertain = board.open[first] & (1 - upper[first] <= 0.5)
        second = board.argmax(phi, uncertain if uncertain.any() else board.open[first])

        await board.duel(first, second)
        propose_copeland(board)
