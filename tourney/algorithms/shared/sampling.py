"""Random subsets and random opponents."""

import math
from collections.abc import Sequence

import numpy as np

from tourney.engine.arena import Arena
from tourney.stats.arrays import Ints


def sample(arena: Arena, items: Sequence[int], size: float) -> list[int]:
    """`size` of the items, rounded up, or all there are, in random order."""
    return [items[index] for index in arena.rng.permutation(len(items))[: math.ceil(size)].tolist()]


def random_opponents(arena: Arena, duels: Ints, pool: int) -> tuple[Ints, Ints, Ints]:
    """Give player i `duels[i]` uniform opponents from 0..pool-1. Returns player, opponent and duels."""
    if duels.max() < pool:
        players = np.repeat(np.arange(len(duels)), duels)
        return players, arena.rng.integers(pool, size=len(players)), np.ones_like(players)
    counts = arena.rng.multinomial(duels, np.full(pool, 1 / pool))
    players, opponents = np.nonzero(counts)
    return players, opponents, counts[players, opponents]
