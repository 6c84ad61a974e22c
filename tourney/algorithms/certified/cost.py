"""Roughly how many duels `certified` takes."""

import math

from tourney.algorithms.certified.ratings import EFFORT
from tourney.algorithms.certified.sorting import winning_lead
from tourney.core.goals import Goal

EASY = 0.2  # a rival's chance in the easy case
_SCOUTING = 6  # measured: duels an item, before an easy field shows that it is one
_TIED_WASTE = 1.5  # measured: the rehearsal, changes of candidate, and bets on the wrong chance


def duels_needed(goal: Goal, epsilon: float, nats: float, chained: bool) -> tuple[float, float]:
    """When the better item of each pair wins 80% of their duels, and when all are tied.

    A claim takes `nats` divided by the evidence that a duel brings, which is a KL divergence.
    """
    n, pairs = goal.n, goal.pairs
    if not pairs:
        return 0, 0
    easy_claims = (n - 1) / _divergence(EASY, 0.5) if chained else pairs / _divergence(EASY, 0.5 + epsilon)
    easy = (nats + 1) * easy_claims
    tied = _TIED_WASTE * (nats + 0.5) * pairs / _divergence(0.5, 0.5 + epsilon)
    if goal.ordered:
        lead, races = winning_lead(n, epsilon), (n - 1) * math.log2(n)
        easy += 2 * lead * (n - 1) + races * lead / (1 - 2 * EASY)
        tied += 2 * lead * (n - 1) + races * lead**2
    else:
        easy += EFFORT * easy + _SCOUTING * n
    return easy, max(easy, tied)


def _divergence(p: float, q: float) -> float:
    return p * math.log(p / q) + (1 - p) * math.log((1 - p) / (1 - q))
