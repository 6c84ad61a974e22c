"""What a guarantee will cost, before anything is spent."""

import math
from typing import NamedTuple

from tourney.algorithms.certified.cost import duels_needed
from tourney.algorithms.certified.funds import FIRST_SHARE
from tourney.core.goals import ORDERS, goal_named
from tourney.core.settings import GUARANTEE, resolve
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
    resolve({"k": k, "epsilon": epsilon, "delta": delta, "assume": assume})
    if not isinstance(n, int) or n < 1 or not issubclass(goal_named(goal), ORDERS):
        raise InputError("Give a number of items, 1 or more, and the goal 'winner', 'top' or 'rank'.")
    epsilon, delta = epsilon or GUARANTEE["epsilon"], delta or GUARANTEE["delta"]
    wanted = goal_named(goal)(n, k)
    range_ = duels_needed(wanted, epsilon, -math.log(delta * FIRST_SHARE), assume == "sst" and wanted.ordered)
    return Estimate(*(int(float(f"{duels:.2g}")) for duels in range_))
