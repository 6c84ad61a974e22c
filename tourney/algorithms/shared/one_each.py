"""A round of one duel for each of many items against one opponent."""

import numpy as np

from tourney.engine.arena import Arena
from tourney.stats.arrays import Floats, Ints


async def one_each(arena: Arena, items: Ints, opponent: int) -> Floats:
    """Each item's score. Where a deterministic judge has no more to say, it is the pair's exact share."""
    if not arena.deterministic:
        return (await arena.round(items, opponent)).astype(np.float64)

    async def score(item: int) -> float:
        if arena.can_ask(item, opponent):
            return await arena.score(item, opponent)
        return arena.known(item, opponent)[0]

    return np.array(await arena.gather(*map(score, items.tolist())))
