"""Limits for items that only ever beat, or only ever lost to, the items with well-measured scores.

Such a record has no upper (or lower) limit but the prior's, and a symmetric interval would carry that
doubt to the other side too, where the duels rule it out.
"""

import math

import numpy as np

from tourney.stats.arrays import Bools, Floats, Ints
from tourney.stats.pair_graph import PairGraph

_TAIL = 0.025


def one_sided_limits(graph: PairGraph, scores: Floats, margin: Floats, core: Bools) -> tuple[Floats, Floats]:
    """The lowest and highest score that each item's duels with the core allow, or infinities.

    As Clopper and Pearson's: the score at which a clean sweep has a chance of 2.5%, here with each
    opponent at the least helpful end of its own interval.
    """
    rows = np.flatnonzero(core[graph.pairs.a] != core[graph.pairs.b])
    pairs = graph.pairs.take(rows)
    turned = core[pairs.a]
    item, rival = np.where(turned, pairs.b, pairs.a), np.where(turned, pairs.a, pairs.b)
    won, lost = np.where(turned, pairs.losses, pairs.wins), np.where(turned, pairs.wins, pairs.losses)
    level = scores[item] - np.where(turned, -1, 1) * graph.gaps(scores, rows)  # the rival, seat included
    floor = _least_to_sweep(graph.n, item, level - margin[rival], won)
    return floor, -_least_to_sweep(graph.n, item, -level - margin[rival], lost)


def _least_to_sweep(n: int, item: Ints, level: Floats, wins: Ints) -> Floats:
    """By bisection, for all items at once."""
    reach = np.abs(level).max(initial=0) + 50
    low, high = np.full(n, -reach), np.full(n, reach)
    for _ in range(30):
        middle = (low + high) / 2
        too_low = np.bincount(item, wins * np.logaddexp(0, level - middle[item]), n) > -math.log(_TAIL)
        low, high = np.where(too_low, middle, low), np.where(too_low, high, middle)
    return np.where(np.bincount(item, wins, n) > 0, low, -np.inf)
