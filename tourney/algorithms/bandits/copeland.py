"""What Double Thompson Sampling and RUCB share: bounds on each pair's chance, and their answer."""

import math

import numpy as np

from tourney.algorithms.shared.scoreboard import Scoreboard
from tourney.stats.arrays import Floats

ALPHA = 0.51


def upper_bounds(wins: Floats, t: int) -> Floats:
    """U[i, j] at step t: 1 for an unplayed pair and 1/2 on the diagonal. L[i, j] is 1 - U[j, i]."""
    duels = wins + wins.T
    unplayed = duels == 0
    duels[unplayed] = 1
    upper: Floats = wins / duels + np.sqrt(ALPHA * math.log(t) / duels)
    upper[unplayed] = 1
    np.fill_diagonal(upper, 0.5)
    return upper


def propose_copeland(board: Scoreboard) -> None:
    """Rank the items by how many rivals each has beaten more often than not."""
    board.arena.propose(board.order((board.wins > board.wins.T).sum(axis=1)))
