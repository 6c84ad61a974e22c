"""Stopping rules: when a match between a and b has run long enough."""

import functools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tourney.stats.arrays import Floats, Ints


@dataclass(frozen=True)
class Rule:
    """Stop after `cap` duels. Subclasses add boundaries that may stop a match sooner."""

    cap: int

    @property
    def pivot(self) -> float | None:
        """The share of wins that the match asks whether a is above. None if it only measures."""
        return None

    def bounds(self, duels: Any) -> tuple[Any, Any]:
        """The match stops once a's wins are below the first or above the second. Also takes arrays.

        Neither may fall, or rise by more than one a duel, and the region between them is convex.
        """
        return -math.inf, math.inf

    def crossed(self, duels: int, wins: int) -> bool:
        lower, upper = self.bounds(duels)
        return duels > 0 and not lower <= wins <= upper

    def reach(self, duels: int, wins: int) -> int:
        """How many more duels are played whatever their results."""
        ahead, room = 1, self.cap - duels
        while ahead < room:
            lower, upper = self.bounds(duels + ahead)
            slack = min(upper - wins - ahead, wins - lower)
            if slack < 0:
                return ahead
            ahead += int(min(slack, room)) + 1
        return room


@dataclass(frozen=True)
class Band(Rule):
    """Stop once a's share of wins is further from `centre` than sqrt(ln(scale t²) / 2t) - `slack`."""

    centre: float
    scale: float
    slack: float = 0.0

    @property
    def pivot(self) -> float:
        return self.centre

    def bounds(self, duels: Any) -> tuple[Any, Any]:
        t = np.maximum(duels, 1.0)
        width = np.sqrt(t * np.log(self.scale * t * t) / 2) - self.slack * t
        return self.centre * t - width, self.centre * t + width


_FIRST_BLOCK = 512
_LARGEST_BLOCK = 8192
_SHORTEST_LEAP = 1024


def walk(rule: Rule, chance: float, limit: int, rng: np.random.Generator) -> Iterator[tuple[int, Ints]]:
    """Simulate a match of at most `limit` duels, which a wins with `chance` each.

    Yields it in stretches: the duels played by the end of each, and a's wins after each of its
    last duels. Where no boundary is within reach, one binomial draw stands for many duels.
    """
    duels = wins = 0
    while duels < limit:
        leap = _leap(rule, chance, duels, wins) if duels >= _LARGEST_BLOCK else 0
        if leap:
            leap = min(leap, limit - duels)
            duels, wins = duels + leap, wins + int(rng.binomial(leap, chance))
            yield duels, np.array([wins])
            continue
        size = min(duels + _FIRST_BLOCK, _LARGEST_BLOCK, limit - duels)
        path = (rng.random(size) < chance).cumsum() + wins
        lower, upper = _block_bounds(rule, duels, size)
        outside = (path < lower) | (path > upper)
        first = int(outside.argmax())
        if outside[first]:
            yield duels + first + 1, path[: first + 1]
            return
        duels, wins = duels + size, int(path[-1])
        yield duels, path


def _leap(rule: Rule, chance: float, duels: int, wins: int) -> int:
    """Many duels in which a crossing is rarer than a float can tell (Hoeffding: 2 exp(-40)), or 0."""

    def clearance(ahead: int) -> float:
        lower, upper = rule.bounds(duels + ahead)
        return float(min(upper - wins - chance * ahead, wins + chance * ahead - lower))

    now = clearance(0)
    leap = int(now**2 / 80)
    while leap >= _SHORTEST_LEAP and clearance(leap) < now / 2:
        leap //= 2
    return leap if leap >= _SHORTEST_LEAP else 0


@functools.lru_cache(maxsize=128)
def _block_bounds(rule: Rule, start: int, size: int) -> tuple[Floats, Floats]:
    return rule.bounds(np.arange(start + 1, start + size + 1))
