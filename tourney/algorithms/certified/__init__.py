"""`certified`: a guarantee that assumes no transitivity. The proof is in docs/guarantees.md."""

import math

import numpy as np

from tourney.algorithms.catalog import Promise, algorithm
from tourney.algorithms.certified.claims import Claims
from tourney.algorithms.certified.record import Record
from tourney.algorithms.certified.scout import scout
from tourney.engine.arena import Arena, Concede
from tourney.stats.arrays import Ints

REHEARSAL_NATS = 0.5
# How sure we must be that a rival is ahead before changing candidate. Leaving an attempt costs δ.
REHEARSAL_PATIENCE = 0.9
ATTEMPT_PATIENCE = 0.993
FIRST_SHARE = 0.85


@algorithm("certified", guarantee=Promise.EPSILON, source="tourney")
async def certified(arena: Arena, *, epsilon: float, delta: float) -> int:
    """Scout a candidate cheaply, then prove on fresh duels that no rival beats it by more than ε."""
    record = Record(arena)
    order = await scout(arena, record, epsilon)
    if arena.n == 1:
        return 0
    unseat = math.log((arena.n - 1) / delta)
    beaten_by = np.full(arena.n, -1)
    doubted: dict[int, list[int]] = {}
    attempt = 0
    reason = "won the scouting"
    while (beaten_by < 0).any():
        candidate = int(order[beaten_by[order] < 0][0])
        arena.propose([candidate])
        arena.anchor(candidate, reason)
        rivals = order[order != candidate]
        again = np.isin(rivals, doubted.setdefault(candidate, []))
        claims = Claims(arena, record, np.full_like(rivals, candidate), rivals, again, epsilon)
        arena.phase("rehearsing")
        upset = await claims.test(REHEARSAL_NATS, REHEARSAL_PATIENCE, unseat, shown=False)
        if upset is None:
            attempt += 1
            arena.phase(f"certifying, attempt {attempt}")
            upset = await claims.test(
                -math.log(delta * _share(attempt)), ATTEMPT_PATIENCE, unseat, shown=True
            )
        if upset is None:
            return candidate
        doubted[candidate].append(upset.rival)
        if upset.proven:
            beaten_by[candidate] = upset.rival
        order = np.concatenate([[upset.rival], order[order != upset.rival]])
        score = f"{upset.wins:,} to {upset.duels - upset.wins:,}"
        reason = f"led {score}" if beaten_by[upset.rival] < 0 else f"next in line, after a defeat by {score}"
    arena.report(cycle=_cycle(beaten_by, int(order[0])))
    raise Concede("cycle", "Every item is beaten by another, though one may still come within ε of all.")


def _cycle(beaten_by: Ints, item: int) -> list[int]:
    """Follow the defeats from `item` until one repeats. Each of the result beats the next."""
    path: dict[int, int] = {}
    while item not in path:
        path[item] = len(path)
        item = int(beaten_by[item])
    return list(path)[path[item] :][::-1]


def _share(attempt: int) -> float:
    """The part of δ that an attempt may spend. The parts sum to 1."""
    return FIRST_SHARE if attempt == 1 else (1 - FIRST_SHARE) * 2 / (attempt * (attempt + 1))
