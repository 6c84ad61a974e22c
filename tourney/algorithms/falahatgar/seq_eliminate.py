"""SEQ-ELIMINATE."""

from collections.abc import Awaitable, Callable

from tourney.algorithms.catalog import algorithm
from tourney.algorithms.falahatgar.compare import beats
from tourney.core.goals import Promise
from tourney.engine.arena import Arena


@algorithm(
    "seq-eliminate",
    assumes=("SST",),
    guarantee=Promise.EPSILON,
    source="Falahatgar, Hao, Orlitsky, Pichapati and Ravindrakumar, NeurIPS 2017",
)
async def seq_eliminate(arena: Arena, *, epsilon: float, delta: float) -> int:
    """One anchor meets each other item in turn, and gives way to any that beats it.

    Cost: O(n/ε² ln(n/δ)) duels. The share δ/n for each match is recalled, not checked against the paper.
    """
    return await winner_stays_on(
        arena, lambda item, anchor: beats(arena, item, anchor, 0, epsilon, delta / arena.n)
    )


async def winner_stays_on(arena: Arena, unseats: Callable[[int, int], Awaitable[bool]]) -> int:
    """The last anchor, after each item in turn has tried `unseats(item, anchor)`."""
    anchor, *challengers = arena.items
    arena.anchor(anchor, "drawn first")
    arena.propose([anchor])
    for challenger in challengers:
        loser = challenger
        if await unseats(challenger, anchor):
            anchor, loser = challenger, anchor
            arena.anchor(anchor, "won its match")
            arena.propose([anchor])
        arena.eliminate([loser], by=anchor)
    return anchor
