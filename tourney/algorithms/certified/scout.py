"""Scouting: a cheap guess at the order. Nothing here bears on the guarantee."""

import math

import numpy as np

from tourney.algorithms.certified.record import Record
from tourney.engine.arena import Arena
from tourney.stats.arrays import Ints

FIRST_DUELS = 6.0  # an item, in the first round
GROWTH = 1.7
MEMORY = 0.5  # how much earlier rounds count


async def scout(arena: Arena, record: Record, epsilon: float) -> Ints:
    """Successive halving: survivors play random survivors, and the half that wins less drops out."""
    alive = np.array(arena.items)
    lead = np.zeros(arena.n)
    dropped: list[Ints] = []
    each = FIRST_DUELS * min(1.0, 0.05 / epsilon)
    while len(alive) > 1:
        arena.phase(f"scouting {len(alive):,} items")
        alive = arena.rng.permutation(alive)
        a, b, duels = _schedule(alive, min(each, 1 / epsilon**2))
        surplus = 2 * await record.play(a, b, duels) - duels
        lead = MEMORY * lead + np.bincount(a, surplus, arena.n) - np.bincount(b, surplus, arena.n)
        alive = alive[np.argsort(-lead[alive], kind="stable")]
        alive, out = np.split(alive, [math.ceil(len(alive) / 2)])
        dropped.append(out)
        each *= GROWTH
    return np.concatenate([alive, *dropped[::-1]])


def _schedule(circle: Ints, each: float) -> tuple[Ints, Ints, Ints]:
    """About `each` duels an item, against its nearest neighbours in the circle."""
    size = len(circle)
    if each >= size - 1:
        a, b = np.triu_indices(size, 1)
        return circle[a], circle[b], np.full(len(a), round(each / (size - 1)))
    steps = range(1, min(math.ceil(each / 2), (size - 1) // 2) + 1) or [1]
    b = np.concatenate([np.roll(circle, step) for step in steps])
    return np.tile(circle, len(steps)), b, np.ones_like(b)
