"""`certified`: a guarantee that assumes no transitivity. The proof is in docs/guarantees.md."""

import math
from functools import partial

import numpy as np

from tourney.algorithms.catalog import algorithm
from tourney.algorithms.certified.arrange import Defeats, amend, respect
from tourney.algorithms.certified.claims import Claims
from tourney.algorithms.certified.declare import declare
from tourney.algorithms.certified.record import Record
from tourney.algorithms.certified.scout import scout
from tourney.core.goals import ORDERS, Promise
from tourney.engine.arena import Arena

FIRST_SHARE = 0.85


@algorithm(
    "certified",
    goals=ORDERS,
    guarantee=Promise.EPSILON,
    source="tourney",
    allows_for_drops=True,
)
async def certified(arena: Arena, *, epsilon: float, delta: float, assume: str | None = None) -> None:
    """Scout an answer cheaply, then prove on fresh duels that no item beats one above it by more than ε.

    With `assume="sst"`, a ranking's proven pairs imply others.
    """
    n, k, pairs = arena.n, arena.k, arena.goal.pairs
    if not pairs:
        return arena.propose(arena.items)
    chained = assume == "sst" and arena.goal.ordered
    arena.findings.assumes = ("SST",) if chained else ()
    record = Record(arena)
    order = await scout(arena, record, epsilon)
    defeats: Defeats = {}
    doubted = np.zeros(0, dtype=np.int64)  # claims upset before, as upper * n + rival
    unseat = math.log(pairs / delta)
    attempt, reason = 0, "led the scouting"
    while True:
        arena.propose(order[:k])
        arena.anchor(order[0], reason)
        declared = await arena.think(partial(declare, arena, record, order, epsilon, chained, doubted))
        claims = await arena.think(partial(Claims, arena, record, declared, doubted, epsilon, unseat))
        arena.phase("rehearsing")
        upsets = await claims.rehearse()
        if not upsets:
            attempt += 1
            arena.phase(f"certifying, attempt {attempt}")
            upsets = await claims.certify(-math.log(delta * share(attempt)))
        if not upsets:
            return None
        upsets = upsets if arena.goal.ordered else upsets[:1]
        for upset in upsets:
            doubted = np.append(doubted, upset.upper * n + upset.rival)
            if upset.proven:
                defeats.setdefault(upset.upper, []).append(upset.rival)
        order = respect(arena, await amend(arena, record, order, upsets, epsilon), defeats)
        score = f"{upsets[0].wins:,} to {upsets[0].duels - upsets[0].wins:,}"
        reason = f"led {score}" if order[0] == upsets[0].rival else f"next in line, after an upset by {score}"


def share(attempt: int) -> float:
    """The part of δ that an attempt may spend. The parts sum to 1."""
    return FIRST_SHARE if attempt == 1 else (1 - FIRST_SHARE) * 12 / (attempt * (attempt + 1) * (attempt + 2))
