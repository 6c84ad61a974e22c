"""Which claims make an order a right answer. They are declared before any is tested."""

from typing import NamedTuple

import numpy as np

from tourney.algorithms.certified.record import Record
from tourney.engine.arena import Arena
from tourney.stats.arrays import Bools, Ints


class Declared(NamedTuple):
    """No rival beats its upper item by more than ε; or, if strict, at all."""

    upper: Ints
    rival: Ints
    strict: Bools
    apart: Ints
    """How many places lie between the two. Near items are the more doubtful."""


def declare(
    arena: Arena, record: Record, order: Ints, epsilon: float, chained: bool, doubted: Ints
) -> Declared:
    """Every pair that crosses the cut, or for a ranking every pair that no `chained` claims imply."""
    n, k = arena.n, arena.k
    if arena.goal != "rank":
        i, j = np.repeat(np.arange(k), n - k), np.tile(np.arange(k, n), k)
        strict = np.zeros(len(i), dtype=bool)
    elif chained:
        i, j, strict = _unimplied(_clear_wins(record, order, epsilon, doubted))
    else:
        i, j = np.triu_indices(n, 1)
        strict = np.zeros(len(i), dtype=bool)
    return Declared(order[i], order[j], strict, j - i)


def _clear_wins(record: Record, order: Ints, epsilon: float, doubted: Ints) -> Bools:
    """[i, j]: the item in place i looks far enough above that in j for a strict win to be cheap to prove."""
    n = len(order)
    i, j = np.triu_indices(n, 1)
    wins, duels = record.between(order[i], order[j])
    clear = np.zeros((n, n), dtype=bool)
    leads = wins - duels / 2 > np.maximum(epsilon * duels, np.sqrt(duels) / 2)
    clear[i, j] = leads & ~np.isin(order[i] * n + order[j], doubted)
    return clear


def _unimplied(wins: Bools) -> tuple[Ints, Ints, Bools]:
    """Under SST, a chain of strict wins with at most one ε-claim in it implies the ε-claim of its ends.

    Two ε-claims imply nothing, since their margins can add up.
    """
    reached = wins.copy()
    for place in reversed(range(len(wins))):
        reached[place] |= reached[wins[place]].any(axis=0)
    loose = np.triu(~reached, 1)
    step, rest = wins.astype(np.float32), loose.astype(np.float32)
    strict = wins & (step @ reached.astype(np.float32) == 0)
    i, j = np.nonzero(strict | (loose & (step @ rest + rest @ step == 0)))
    return i, j, strict[i, j]
