"""SELECT."""

from tourney.algorithms.catalog import algorithm
from tourney.algorithms.falahatgar.knockout import single_elimination
from tourney.engine.arena import Arena


@algorithm("select", open_ended=True, source="Mohajer, Suh and Elmahdy, ICML 2017")
async def select(arena: Arena) -> int:
    """Single elimination, with the budget shared equally among the matches.

    It follows the PARWiS authors' code: a match is the majority of ⌊budget/(n-1)⌋ duels, at least one
    here. A coin settles a level match, so an even length is no better than the odd one below it.
    """

    async def majority(i: int, j: int, _round: int) -> int:
        margin = await _margin(arena, i, j, max(1, arena.horizon // (arena.n - 1)))
        winner = i if (margin or arena.rng.choice((-1, 1))) > 0 else j
        arena.propose([winner])
        return winner

    return await single_elimination(arena, majority)


async def _margin(arena: Arena, i: int, j: int, duels: int) -> float:
    """Above 0 if i won most of the duels. Each answer of a deterministic judge counts once."""
    if not arena.deterministic:
        return await arena.estimate(i, j, duels)
    margin = 0.0
    while duels and arena.can_ask(i, j):
        margin += await arena.score(i, j) - 0.5
        duels -= 1
    return margin
