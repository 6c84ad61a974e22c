"""APPROX-PROB. Lists in this module run worst first."""

import math
from collections.abc import Sequence

import numpy as np

from tourney.algorithms.catalog import LIMITS_2018, algorithm
from tourney.algorithms.falahatgar.binary_search_ranking import CheckedSearch
from tourney.algorithms.falahatgar.merge_rank import announce
from tourney.core.goals import Probabilities, Promise
from tourney.engine.arena import Arena
from tourney.stats.arrays import Floats


@algorithm(
    "approx-prob",
    goals=(Probabilities,),
    assumes=("SST", "STI"),
    guarantee=Promise.EPSILON,
    source=LIMITS_2018,
)
async def approx_prob_alone(arena: Arena, *, epsilon: float) -> None:
    """Rank the items, then play only the pairs whose neighbours in the table disagree.

    Right with probability 1 - 1/n - 1/n². After the ranking it plays O(n min(n, 1/ε)) pairs.
    """
    ranked = await CheckedSearch(arena, epsilon / 8).rank()
    arena.propose(announce(arena, ranked))
    arena.findings.probabilities = await approx_prob(arena, ranked, epsilon)
    arena.findings.risk = 1 / arena.n + 1 / arena.n**2


async def approx_prob(arena: Arena, ranked: Sequence[int], epsilon: float) -> Floats:
    """Every pair's chance to within ε, given an ε/8-ranking. The paper's rounding is corrected."""
    n, items = len(ranked), np.array(ranked)
    arena.phase("estimating pairs")
    duels = math.ceil(64 * math.log(n) / epsilon**2)
    steps = np.zeros((n, n), dtype=np.int64)  # margins, in whole steps of ε

    async def measure(k: np.ndarray, j: np.ndarray) -> None:
        margins = await arena.round(items[k], items[j], duels) / duels - 0.5
        steps[k, j] = np.floor(margins / epsilon + 0.5)

    await measure(np.arange(1, n), np.zeros(n - 1, dtype=np.int64))
    steps[:, 0] = np.maximum.accumulate(steps[:, 0])
    # A cell depends on those above and to its left, so cells with the same k + j are independent.
    for total in range(3, 2 * n - 2):
        j = np.arange(max(1, total - n + 1), (total + 1) // 2)
        k = total - j
        steps[k, j] = steps[k - 1, j]
        unsure = steps[k - 1, j] != steps[k, j - 1]
        await measure(k[unsure], j[unsure])
    chances = np.empty((n, n))
    chances[np.ix_(items, items)] = np.clip(0.5 + epsilon * (steps - steps.T), 0, 1)
    return chances
