"""MallowsMPI."""

from tourney.algorithms.catalog import algorithm
from tourney.algorithms.falahatgar.seq_eliminate import winner_stays_on
from tourney.core.goals import Promise
from tourney.core.state import Ending
from tourney.engine.arena import Arena, Concede
from tourney.stats.rules import Band

DEFAULT_CAP = 1_000_000


@algorithm(
    "mallows-mpi",
    assumes=("WST",),
    guarantee=Promise.EXACT,
    source="Busa-Fekete, Hüllermeier and Szörényi, ICML 2014",
)
async def mallows_mpi(arena: Arena, *, delta: float, cap: int | None = None) -> int:
    """The winner stays on, and each match runs until one side is surely better.

    A match at margin d lasts about 1/d² duels, and one between equals may never end. So each has a
    `cap`: by default the budget, or a million duels without one. The radius follows duelpy.
    """
    rule = Band(cap or arena.budget or DEFAULT_CAP, 0.5, 4 * arena.n / delta)
    undecided = 0

    async def unseats(challenger: int, anchor: int) -> bool:
        nonlocal undecided
        outcome = await arena.match(challenger, anchor, rule)
        undecided += not outcome.decided
        return outcome.margin > 0

    winner = await winner_stays_on(arena, unseats)
    if undecided:
        raise Concede(Ending.CAP)
    return winner
