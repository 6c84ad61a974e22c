"""BINARY-SEARCH-RANKING, and its optimal form with RANK-CHECK. Lists in this module run worst first."""

import math
from collections.abc import Sequence
from typing import Any

from tourney.algorithms.catalog import LIMITS_2018, MAXING_2017, algorithm
from tourney.algorithms.falahatgar.merge_rank import announce, merge_rank
from tourney.algorithms.shared.sampling import sample
from tourney.core.events import Binned
from tourney.core.goals import Promise, Rank
from tourney.engine.arena import Arena
from tourney.errors import InputError

ranking: dict[str, Any] = {"goals": (Rank,), "assumes": ("SST", "STI"), "guarantee": Promise.EPSILON}
FEWEST_ITEMS = 94  # below this, floor(n / ln³n) is no usable number of anchors


@algorithm("binary-search-ranking", source=MAXING_2017, **ranking)
async def binary_search_ranking(arena: Arena, *, epsilon: float, anchors: int | None = None) -> list[int]:
    """Rank a few anchors, search among them for each other item's bin, and rank the bins.

    Right with probability 1 - 1/n. Cost: O(n ln n (ln ln n)³ / ε²) duels, with huge constants. It follows
    duelpy, repaired, and the fallback search is reconstructed. Below 94 items it is MERGE-RANK, unless
    `anchors` sets their number.
    """
    arena.findings.risk = 1 / arena.n
    return announce(arena, await Search(arena, epsilon).rank(anchors))


@algorithm("opt-binary-search-ranking", source=LIMITS_2018, **ranking)
async def opt_binary_search_ranking(arena: Arena, *, epsilon: float, anchors: int | None = None) -> list[int]:
    """BINARY-SEARCH-RANKING that tries each step cheaply, checks it, and only then tries harder.

    Right with probability 1 - 1/n. Cost: O(n ln n / ε²) duels. The idea is the paper's; RANK-CHECK and
    the constants are reconstructed.
    """
    arena.findings.risk = 1 / arena.n
    return announce(arena, await CheckedSearch(arena, epsilon).rank(anchors))


class Search:
    """Anchors are numbered 1..q. Number 0 loses to every item and q + 1 beats every item, at no cost."""

    def __init__(self, arena: Arena, epsilon: float) -> None:
        self.arena = arena
        self.epsilon = epsilon
        self.n = arena.n
        self.unit = epsilon / 15
        self.long = 10 * math.log(self.n) / self.unit**2
        self.anchors: list[int] = []

    async def rank(self, q: int | None = None) -> list[int]:
        arena, n = self.arena, self.n
        if q is not None and (q > n or n < 3):
            raise InputError(
                f"anchors is {q}, for {n} items. Give at least 3 items, and no more anchors than items."
            )
        if q is None and n < FEWEST_ITEMS:
            return await merge_rank(arena, arena.items, self.epsilon, 1 / n)
        arena.phase("ranking the anchors")
        chosen = sample(arena, arena.items, q or n // math.log(n) ** 3)
        self.anchors = await merge_rank(arena, chosen, self.epsilon / 16, n**-6)

        arena.phase("finding each item's bin")
        others = [item for item in arena.items if item not in chosen]
        near: list[list[int]] = [[], *([anchor] for anchor in self.anchors)]
        inside: list[list[int]] = [[] for _ in near]
        for item, (k, is_near) in zip(others, await arena.gather(*map(self.file, others)), strict=True):
            (near if is_near else inside)[k].append(item)

        arena.phase("ranking the bins")
        bins = await arena.gather(*map(self.rank_bin, inside))
        return [item for close, ranked in zip(near, bins, strict=True) for item in close + ranked]

    async def file(self, item: int) -> tuple[int, bool]:
        """The anchor that the item is near and true, or the anchor just below it and false."""
        k = await self.locate(item)
        found = k, False
        for edge in (k, k + 1):
            if abs(await self.margin(item, edge, self.long)) <= 6 * self.unit:
                found = edge, True
                break
        self.arena.emit(Binned(item, self.anchors[found[0] - 1] if found[0] else None, found[1]))
        return found

    async def locate(self, item: int) -> int:
        """INTERVAL-BINARY-SEARCH: a random walk on the tree of intervals, which can back out of a wrong turn."""
        top, short = len(self.anchors) + 1, 10 / self.unit**2
        stack, count = [(0, top)], 0
        seen: set[int] = set()
        for _ in range(math.ceil(30 * math.log(self.n))):
            low, high = stack[-1]
            fits = await self.margin(item, low, short) > 0 and await self.margin(item, high, short) < 0
            if high - low > 1:
                middle = math.ceil((low + high) / 2)
                seen |= {low, middle, high}
                if not fits:
                    stack.pop()
                else:
                    stack.append(
                        (middle, high) if await self.margin(item, middle, short) > 0 else (low, middle)
                    )
            elif fits:
                count += 1
            elif count > 0:
                count -= 1
            else:
                stack.pop()
        if count > 10 * math.log(self.n):
            return stack[-1][0]
        return await self.fallback(item, sorted(seen - {0, top}))

    async def fallback(self, item: int, seen: list[int]) -> int:
        return (await self.search(item, seen, self.long, 3 * self.unit))[0]

    async def search(self, item: int, seen: list[int], duels: float, tolerance: float) -> tuple[int, bool]:
        """An anchor level with the item and true, or the best that the item beats and false."""
        below = 0
        while seen:
            middle = len(seen) // 2
            margin = await self.margin(item, seen[middle], duels)
            if abs(margin) <= tolerance:
                return seen[middle], True
            if margin > 0:
                below, seen = seen[middle], seen[middle + 1 :]
            else:
                seen = seen[:middle]
        return below, False

    async def rank_bin(self, items: list[int]) -> list[int]:
        return await merge_rank(self.arena, items, self.unit, self.n**-4)

    async def margin(self, item: int, k: int, duels: float) -> float:
        if not 1 <= k <= len(self.anchors):
            return 0.5 if k == 0 else -0.5
        return await self.arena.estimate(item, self.anchors[k - 1], duels)


class CheckedSearch(Search):
    async def rank_bin(self, items: list[int]) -> list[int]:
        ranked = await merge_rank(self.arena, items, self.epsilon / 3, 1 / math.log(self.n))
        if await rank_check(self.arena, ranked, self.epsilon / 3, self.n**-5):
            return ranked
        return await merge_rank(self.arena, items, self.epsilon, self.n**-6)

    async def fallback(self, item: int, seen: list[int]) -> int:
        short = 10 * math.log(math.log(self.n)) / self.unit**2
        k, found = await self.search(item, seen, short, 2.5 * self.unit)
        if found and abs(await self.margin(item, k, self.long)) <= 3.5 * self.unit:
            return k
        return await super().fallback(item, seen)


async def rank_check(arena: Arena, ranked: Sequence[int], epsilon: float, delta: float) -> bool:
    """With probability 1 - δ: true of an ε-ranking, and false of a list that is no 3ε-ranking."""
    anchor = 0
    for place in range(1, len(ranked)):
        margin = await arena.estimate(
            ranked[place], ranked[anchor], 2 / epsilon**2 * math.log(2 * len(ranked) / delta)
        )
        if margin < -3 * epsilon / 2:
            return False
        if margin > epsilon / 2:
            anchor = place
    return True
