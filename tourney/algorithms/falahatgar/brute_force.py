"""Estimating every pair, which needs no assumption."""

import math

import numpy as np

from tourney.algorithms.catalog import LIMITS_2018, algorithm
from tourney.core.goals import Probabilities, Promise, Rank, Winner
from tourney.core.state import Ending
from tourney.engine.arena import Arena, Concede


@algorithm("brute-force", goals=(Probabilities, Winner, Rank), guarantee=Promise.EPSILON, source=LIMITS_2018)
async def brute_force(arena: Arena, *, epsilon: float, delta: float) -> None:
    """Play every pair equally often.

    Cost: O(n²/ε² ln(n/δ)) duels. The bound is the paper's; the method is reconstructed. For a winner or a
    ranking it repeatedly takes the item whose worst estimate is best. That succeeds under WST, and the
    estimates show whether it did, so the guarantee assumes nothing.
    """
    n, items = arena.n, np.array(arena.items)
    accuracy = epsilon if isinstance(arena.goal, Probabilities) else epsilon / 2
    duels = math.ceil(math.log(n**2 / delta) / (2 * accuracy**2))
    a, b = items[np.array(np.triu_indices(n, 1))]
    arena.phase("playing every pair")
    chances = np.full((n, n), 0.5)
    chances[a, b] = await arena.round(a, b, duels) / duels
    chances[b, a] = 1 - chances[a, b]
    if isinstance(arena.goal, Probabilities):
        arena.findings.probabilities = chances
        return
    ranking, left, sure = [], items, True
    for place in range(arena.k):
        worst = chances[np.ix_(left, left)].min(axis=1)
        sure &= bool(worst.max() >= 0.5 - accuracy)
        ranking.append(int(left[worst.argmax()]))
        left = np.delete(left, worst.argmax())
        arena.place(ranking[-1], place)
    arena.propose(ranking)
    if not sure:
        raise Concede(Ending.ESTIMATED_CYCLE)
