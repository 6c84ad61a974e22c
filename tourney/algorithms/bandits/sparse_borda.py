"""Sparse Borda: successive elimination with comparison sparsity (SECS)."""

import math

import numpy as np

from tourney.algorithms.catalog import algorithm
from tourney.algorithms.shared.one_each import one_each
from tourney.algorithms.shared.scoreboard import Scoreboard
from tourney.core.state import Ending
from tourney.engine.arena import Arena, Concede
from tourney.stats.arrays import Bools, Floats, Ints

KAPPA = 0.5


@algorithm("sparse-borda", open_ended=True, source="Jamieson, Katariya, Deshpande and Nowak, AISTATS 2015")
async def sparse_borda(arena: Arena, *, delta: float, sparsity: int = 5) -> None:
    """All active items meet one random opponent a round, and drop out by Borda score or a sparse test.

    It follows duelpy and the PARWiS authors' code, with no time gate; the choice of the `sparsity`
    opponents is recalled. Their κ is 1/2 where the proof, as recalled, needs 6, so δ is no promise.
    """
    n, board = arena.n, Scoreboard(arena)
    own_wins = board.wins  # a duel counts for the active item alone
    active, t = np.array(arena.items), 0
    while len(active) > 1:
        if arena.deterministic and not any(
            arena.can_ask(j, o) for j in active.tolist() for o in range(n) if o != j
        ):
            exact = [sum(arena.known(j, o)[0] for o in range(n) if o != j) for j in active.tolist()]
            arena.propose(active[board.order(np.array(exact))])
            raise Concede(Ending.EXHAUSTED)
        t += 1
        opponent = int(arena.rng.integers(n))
        players = active[active != opponent]
        own_wins[players, opponent] += await one_each(arena, players, opponent)

        active = active[board.order(own_wins[active].sum(axis=1))]
        chances = n * own_wins[active] / t
        scores = chances.sum(axis=1) / (n - 1)
        out = scores[0] - scores > n / (n - 1) * math.sqrt(2 * math.log(4 * n * t**2 / delta) / t)
        k, h = min(sparsity, n - 2), 2 * n * math.log(4 * n**2 * t**2 / delta) / t
        out |= _sparsely_beaten(chances, active, k, KAPPA * (k + 1) * (math.sqrt(h) + h / 3))
        out[0] &= not out.all()  # the sparse test can run in a cycle
        arena.eliminate(active[out].tolist())
        active = active[~out]
        arena.propose(active)


def _sparsely_beaten(chances: Floats, active: Ints, k: int, threshold: float) -> Bools:
    """Which active j trail some i, head to head and against the k opponents where they differ most."""
    beaten = np.zeros(len(active), dtype=np.bool_)
    if (k + 2) * chances.max() - 1 <= threshold:  # no lead can be so large yet
        return beaten
    rows = np.arange(len(active))
    for row, i in enumerate(active):
        gaps = chances[row] - chances
        gaps[:, i] = gaps[rows, active] = 0
        omega = (-np.abs(gaps)).argsort(axis=1)[:, :k]
        beaten |= 2 * (chances[row, active] - 0.5) + gaps[rows[:, None], omega].sum(axis=1) > threshold
    return beaten
