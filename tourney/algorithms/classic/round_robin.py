"""Round robin."""

from collections.abc import Iterator

from tourney.algorithms.catalog import algorithm
from tourney.algorithms.classic.league import League, Pair
from tourney.core.goals import ORDERS
from tourney.engine.arena import Arena


@algorithm("round-robin", goals=ORDERS, source="Traditional, by the circle method")
async def round_robin(arena: Arena, *, cycles: int = 1) -> None:
    """Every pair meets once in each of `cycles` cycles, and items rank by points.

    Cost: n(n-1)/2 duels a cycle. A tie is half a point. Level items are parted by the points of those
    they beat (Sonneborn-Berger).
    """
    if arena.n == 1:
        return
    league = League(arena, tiebreak=lambda wins, points: wins @ points)
    for _ in range(cycles):
        for pairs, bye in _circle(arena.items):
            await league.play_round(pairs, bye)


def _circle(items: list[int]) -> Iterator[tuple[list[Pair], list[int]]]:
    """Each round's pairs and bye. An odd ring turns, and its head meets the item at the hub, if any."""
    ring, hub = (items, []) if len(items) % 2 else (items[1:], items[:1])
    for turn in range(len(ring)):
        head, *rest = ring[turn:] + ring[:turn]
        across = [(rest[seat], rest[-1 - seat]) for seat in range(len(rest) // 2)]
        yield ([(hub[0], head), *across], []) if hub else (across, [head])
