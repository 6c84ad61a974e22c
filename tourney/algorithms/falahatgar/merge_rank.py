"""MERGE-RANK. As in the papers, lists in this module run worst first."""

import math
from collections import deque
from collections.abc import Sequence

from tourney.algorithms.catalog import MAXING_2017, algorithm
from tourney.algorithms.falahatgar.compare import better
from tourney.core.events import Merged
from tourney.core.goals import Promise, Rank
from tourney.engine.arena import Arena


@algorithm("merge-rank", goals=(Rank,), assumes=("SST", "STI"), guarantee=Promise.EPSILON, source=MAXING_2017)
async def merge_rank_alone(arena: Arena, *, epsilon: float, delta: float) -> list[int]:
    """Merge sort, with a match for each comparison.

    Cost: O(n ln³n / ε² ln(n/δ)) duels. The scaling of ε and δ is recalled, not checked against the paper.
    """
    arena.phase("merging")
    return announce(arena, await merge_rank(arena, arena.items, epsilon, delta))


async def merge_rank(arena: Arena, items: Sequence[int], epsilon: float, delta: float) -> list[int]:
    n = len(items)

    async def sort(part: Sequence[int]) -> list[int]:
        if len(part) < 2:
            return list(part)
        half = len(part) // 2
        left, right = map(deque, await arena.gather(sort(part[:half]), sort(part[half:])))
        merged = []
        while left and right:
            winner = await better(arena, left[0], right[0], epsilon / math.ceil(math.log2(n)), delta / n**2)
            merged.append((right if winner == left[0] else left).popleft())
        merged += left + right
        arena.emit(Merged(tuple(merged[::-1])))
        return merged

    return await sort(items)


def announce(arena: Arena, worst_first: Sequence[int]) -> list[int]:
    """Turn a finished list best first, and tell viewers each item's place."""
    ranking = list(worst_first[::-1])
    for place, item in enumerate(ranking):
        arena.place(item, place)
    return ranking
