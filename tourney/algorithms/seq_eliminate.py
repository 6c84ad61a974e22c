"""SEQ-ELIMINATE."""

from tourney.algorithms.catalog import EPSILON_WINNER, algorithm
from tourney.algorithms.compare import beats
from tourney.engine.arena import Arena


@algorithm(
    "seq-eliminate",
    assumes=("SST",),
    guarantee=EPSILON_WINNER,
    source="Falahatgar, Hao, Orlitsky, Pichapati and Ravindrakumar, NeurIPS 2017",
)
async def seq_eliminate(arena: Arena, *, epsilon: float, delta: float) -> int:
    """One anchor meets each other item in turn, and gives way to any that beats it.

    Cost: O(n/ε² ln(n/δ)) duels. The share δ/n for each match is recalled, not checked against the paper.
    """
    anchor, *challengers = arena.items
    arena.anchor(anchor, "drawn first")
    for challenger in challengers:
        arena.propose([anchor])
        loser = challenger
        if await beats(arena, challenger, anchor, 0, epsilon, delta / arena.n):
            anchor, loser = challenger, anchor
            arena.anchor(anchor, "won its match")
        arena.eliminate([loser], by=anchor)
    return anchor
