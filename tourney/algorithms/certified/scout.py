"""Scouting: a cheap guess at the order. Nothing here bears on the guarantee."""

import math
from functools import partial
from operator import attrgetter

import numpy as np

from tourney.algorithms.certified.record import Record, fill_workers
from tourney.engine.arena import Arena
from tourney.stats.arrays import Floats, Ints

FIRST_DUELS = 6.0  # an item, in the first round
GROWTH = 1.7
MEMORY = 0.5  # how much earlier rounds count
LEAD = 3.6  # times ln n: the lead that wins a match of the sort
POLISH = 2.5  # over ε²: the duels that tell an item from its neighbours, among 20 items
POLISH_ROUNDS = 6


async def scout(arena: Arena, record: Record, epsilon: float) -> Ints:
    """Halve the field down to the contenders, and sort those. A winner needs no sort, a ranking no halving."""
    if (arena.history.wins + arena.history.losses).sum() >= FIRST_DUELS * arena.n and not arena.goal.ordered:
        from tourney.stats.bradley_terry import bradley_terry

        return np.argsort(-bradley_terry(arena.history).scores)  # earlier runs have done the scouting
    contenders, others = await _halve(arena, record, epsilon)
    if len(contenders) > 1:
        contenders = await _sort(arena, record, contenders, epsilon)
    if arena.goal.ordered:
        contenders = await polish(arena, record, contenders, epsilon)
    return np.concatenate([contenders, *others])


async def _halve(arena: Arena, record: Record, epsilon: float) -> tuple[Ints, list[Ints]]:
    """Survivors play random survivors, and the half that wins less drops out."""
    alive = np.array(arena.items)
    lead = np.zeros(arena.n)
    dropped: list[Ints] = []
    each = FIRST_DUELS * min(1.0, 0.05 / epsilon)
    while len(alive) > (fewest := 2 * arena.k - 1):
        arena.phase(f"scouting {len(alive):,} items")
        alive = arena.rng.permutation(alive)
        a, b, duels = _schedule(alive, min(each, 1 / epsilon**2))
        lead = MEMORY * lead + _leads(arena, a, b, 2 * await record.play(a, b, duels) - duels)
        alive = alive[np.argsort(-lead[alive], kind="stable")]
        alive, out = np.split(alive, [max(fewest, math.ceil(len(alive) / 2))])
        dropped.insert(0, out)
        each *= GROWTH
    return alive, dropped


async def _sort(arena: Arena, record: Record, items: Ints, epsilon: float) -> Ints:
    """Quicksort with all of a level's matches at once, each won by the first to lead by enough."""
    enough = winning_lead(len(items), epsilon)
    a, b, duels = _schedule(items, 4 * enough)
    form = _leads(arena, a, b, 2 * await record.play(a, b, duels) - duels)  # to choose middling pivots
    order = items[np.argsort(-form[items], kind="stable")]
    spans = [(0, len(order))]
    while spans := [(i, j) for i, j in spans if j - i > 1 and (arena.goal.ordered or i < arena.k < j)]:
        arena.phase(f"sorting {sum(j - i for i, j in spans):,} items")
        a = np.concatenate([np.delete(order[i:j], (j - i) // 2) for i, j in spans])
        b = np.concatenate([np.full(j - i - 1, order[(i + j) // 2]) for i, j in spans])
        lead = np.zeros(arena.n)
        lead[a] = await _race(arena, record, a, b, enough) + arena.rng.uniform(-0.5, 0.5, len(a))
        parts = []
        for i, j in spans:
            side = np.sign(lead[order[i:j]])
            order[i:j] = order[i:j][np.argsort(-side, kind="stable")]
            pivot = i + int((side > 0).sum())
            parts += [(i, pivot), (pivot + 1, j)]
        spans = parts
    return order


async def reseat(arena: Arena, record: Record, order: Ints, item: int, step: int, epsilon: float) -> Ints:
    """Move an item up (step -1) while it beats its neighbour, or down (step 1) while it loses."""
    order, enough = order.copy(), winning_lead(len(order), epsilon)
    place = int(np.argmax(order == item))
    while 0 <= place + step < len(order):
        lead = await _race(arena, record, order[[place]], order[[place + step]], enough)
        if lead[0] * step > -enough:
            break
        order[place], order[place + step] = order[place + step], item
        place += step
    return order


def winning_lead(n: int, epsilon: float) -> int:
    return math.ceil(LEAD * max(3.5, math.log(n)) * min(1.0, 0.05 / epsilon))


async def _race(arena: Arena, record: Record, a: Ints, b: Ints, enough: int) -> Ints:
    """Each a's lead once it or b leads by enough, or it is plain that they are close."""
    wins, duels = record.between(a, b)
    lead = 2 * wins - duels
    while (racing := np.flatnonzero((np.abs(lead) < enough) & (duels < enough**2))).size:
        more = fill_workers(arena, np.maximum(enough - np.abs(lead[racing]), enough // 4 + 1))
        lead[racing] += 2 * await record.play(a[racing], b[racing], more) - more
        duels[racing] += more
    return lead


async def polish(arena: Arena, record: Record, order: Ints, epsilon: float) -> Ints:
    """If one score an item explains the duels best, close items are told apart most cheaply by their fit."""
    from tourney.stats.bradley_terry import bradley_terry

    tally = record.tally()
    if not tally.wins.any():
        return order
    fit = await arena.think(partial(bradley_terry, tally))
    places = np.argsort(order)
    upheld = np.clip(np.average(places[tally.a] < places[tally.b], weights=tally.wins), 1e-9, 1 - 1e-9)
    by_order = tally.wins.sum() * (upheld * math.log(upheld) + (1 - upheld) * math.log(1 - upheld))
    if by_order > -tally.wins @ np.logaddexp(0, fit.scores[tally.b] - fit.scores[tally.a]):
        return order
    arena.phase("telling close items apart")
    each = POLISH * (arena.n / 20) ** 0.6 / epsilon**2  # a failed attempt costs more among more items
    for _ in range(POLISH_ROUNDS):
        order = np.argsort(-fit.scores)
        a, b = _neighbours(order, reach=4)
        sd = await arena.think(partial(attrgetter("sd"), fit))
        close = fit.scores[a] - fit.scores[b] < 2 * np.hypot(sd[a], sd[b])
        if not close.any():
            break
        a, b = a[close], b[close]
        await record.play(a, b, np.full(len(a), math.ceil(each / POLISH_ROUNDS / 4)))
        fit = await arena.think(partial(bradley_terry, record.tally(), spread=fit.spread))
    return np.argsort(-fit.scores)


def _schedule(circle: Ints, each: float) -> tuple[Ints, Ints, Ints]:
    """About `each` duels an item, against its nearest neighbours in the circle."""
    size = len(circle)
    if each >= size - 1:
        a, b = np.triu_indices(size, 1)
        return circle[a], circle[b], np.full(len(a), round(each / (size - 1)))
    steps = range(1, min(math.ceil(each / 2), (size - 1) // 2) + 1) or [1]
    b = np.concatenate([np.roll(circle, step) for step in steps])
    return np.tile(circle, len(steps)), b, np.ones_like(b)


def _neighbours(order: Ints, reach: int) -> tuple[Ints, Ints]:
    steps = range(1, reach + 1)
    return np.concatenate([order[:-step] for step in steps]), np.concatenate([order[step:] for step in steps])


def _leads(arena: Arena, a: Ints, b: Ints, surplus: Ints) -> Floats:
    """Each item's wins less its losses."""
    return np.asarray(np.bincount(a, surplus, arena.n) - np.bincount(b, surplus, arena.n), dtype=float)
