"""Roughly how many duels `certified` takes."""

import math

from tourney.algorithms.certified.scout import FIRST_DUELS, winning_lead
from tourney.core.goals import Goal

EASY = 0.2  # a rival's chance in the easy case
_TIED_WASTE = 1.5  # measured: the rehearsal, changes of candidate, and bets on the wrong chance


def duels_needed(goal: Goal, epsilon: float, nats: float, chained: bool) -> tuple[float, float]:
    """When the better item of each pair wins 80% of their duels, and when all are tied.

    A claim takes `nats` divided by the evidence that a duel brings, which is a KL divergence.
    """
    n, k, pairs = goal.n, goal.k, goal.pairs
    if not pairs:
        return 0, 0
    halving = 0 if goal.ordered else 2 * FIRST_DUELS * min(1, 0.05 / epsilon) * (n - k)
    contenders = min(n, 2 * k - 1)
    lead = winning_lead(contenders, epsilon)
    races = (contenders - 1) * (math.log2(contenders) if goal.ordered else 2)
    scouting = halving + 2 * lead * (contenders - 1)
    easy_claims = (n - 1) / _divergence(EASY, 0.5) if chained else pairs / _divergence(EASY, 0.5 + epsilon)
    easy = scouting + races * lead / (1 - 2 * EASY) + (nats + 1) * easy_claims
    tied = scouting + races * lead**2 + _TIED_WASTE * (nats + 0.5) * pairs / _divergence(0.5, 0.5 + epsilon)
    return easy, max(easy, tied)


def _divergence(p: float, q: float) -> float:
    return p * math.log(p / q) + (1 - p) * math.log((1 - p) / (1 - q))
