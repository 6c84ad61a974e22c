"""What a guarantee will cost, before anything is spent."""

import math
from typing import NamedTuple

from tourney.algorithms.certified import share
from tourney.algorithms.certified.cost import duels_needed
from tourney.core.settings import DEFAULTS, Settings, places
from tourney.errors import InputError


class Estimate(NamedTuple):
    easy: int
    """Duels when the better item of every pair wins 80% of them."""
    tied: int
    """Duels when all items are equal. Rivals that are slightly ahead can cost more."""


def estimate(
    n: int,
    *,
    epsilon: float | None = None,
    delta: float | None = None,
    goal: str = "winner",
    k: int | None = None,
    assume: str | None = None,
) -> Estimate:
    """Roughly how many duels `certified` needs for n items."""
    settings = Settings(goal=goal, k=k, epsilon=epsilon, delta=delta, assume=assume)
    if not isinstance(n, int) or n < 1 or goal == "probabilities":
        raise InputError("Give a number of items, 1 or more, and the goal 'winner', 'top' or 'rank'.")
    epsilon, delta = epsilon or DEFAULTS["epsilon"], delta or DEFAULTS["delta"]
    chained = assume == "sst" and goal == "rank"
    range_ = duels_needed(n, places(settings, n), goal, epsilon, -math.log(delta * share(1)), chained)
    return Estimate(*(int(float(f"{duels:.2g}")) for duels in range_))
