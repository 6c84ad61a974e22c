"""The Swiss system."""

from collections import Counter

from tourney.algorithms.catalog import algorithm
from tourney.algorithms.classic.league import League, Pair
from tourney.core.goals import ORDERS
from tourney.engine.arena import Arena
from tourney.stats.arrays import Floats


@algorithm("swiss", goals=ORDERS, source="Traditional, from chess")
async def swiss(arena: Arena, *, rounds: int | None = None) -> None:
    """In each round, items meet others with like points that they have not met.

    By default there are as many whole `rounds` as the budget allows; a budget ends a longer schedule.
    A tie is half a point, and level items are parted by their opponents' points (Buchholz). Unlike in
    chess, neighbours in the table meet, and a bye is half a point. It goes to the lowest item of those
    that have had the fewest.
    """
    if arena.n == 1:
        return
    league = League(arena, tiebreak=lambda wins, points: wins @ points + points @ wins)
    byes: Counter[int] = Counter()
    for _ in range(rounds or max(1, arena.horizon // (arena.n // 2))):
        bye = [min(reversed(league.ranking), key=byes.__getitem__)] if arena.n % 2 else []
        byes.update(bye)
        players = [item for item in league.ranking if item not in bye]
        await league.play_round(_pair_off(players, league.wins + league.wins.T), bye)


def _pair_off(players: list[int], meetings: Floats) -> list[Pair]:
    """From the top down, each takes the next of those it has met least.

    That can strand old opponents at the bottom. They swap partners with the nearest pair that helps,
    which makes a rematch rare but does not rule it out.
    """
    pairs: list[Pair] = []
    while players:
        item = players.pop(0)
        pairs.append((item, players.pop(int(meetings[item, players].argmin()))))
    for low in reversed(range(len(pairs))):
        if meetings[pairs[low]]:
            _swap_partners(pairs, low, meetings)
    return pairs


def _swap_partners(pairs: list[Pair], low: int, meetings: Floats) -> None:
    c, d = pairs[low]
    for high in reversed(range(low)):
        a, b = pairs[high]
        for upper, lower in ((a, c), (b, d)), ((a, d), (b, c)):
            if meetings[upper] + meetings[lower] < meetings[a, b] + meetings[c, d]:
                pairs[high], pairs[low] = upper, lower
                return
