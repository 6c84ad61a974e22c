"""A logged match, duel by duel, for a viewer. A simulated one is drawn again from its key."""

from dataclasses import dataclass

import numpy as np

from tourney.core.log import MatchLog
from tourney.core.streams import Streams
from tourney.stats.arrays import Floats, Ints
from tourney.stats.rules import walk

_MOST_POINTS = 400


@dataclass(frozen=True)
class Walk:
    """The first item's wins less its losses, or its total score less its rival's, after so many duels."""

    duels: Ints
    lead: Ints | Floats
    lower: Floats | None = None
    upper: Floats | None = None
    """The leads beyond which its rule stops the match. None for a match of fixed length."""


def walk_of(log: MatchLog, match: int, seed: int) -> Walk:
    a, _, wins, losses, ties = log.rows(match, match + 1)[0].tolist()
    total = wins + losses + ties
    rule, chance = log.rules.get(match, (None, None))
    if calls := log.duels_of(match):
        steps = [2 * call.score_of(a) - 1 for call in calls]
        duels, lead = np.arange(1, total + 1), np.cumsum(steps)
    elif rule is not None and chance is not None:
        stretches = list(walk(rule, chance, total, Streams(seed).match(match)))
        duels = np.concatenate([np.arange(end - len(path), end) + 1 for end, path in stretches])
        lead = 2 * np.concatenate([path for _, path in stretches]) - duels
    else:
        duels, lead = _in_random_order(wins, losses, ties, Streams(seed).match(match))
    shown = np.unique(np.linspace(0, len(duels) - 1, _MOST_POINTS).astype(int))
    duels, lead = duels[shown], lead[shown]
    if rule is None:
        return Walk(duels, lead)
    lower, upper = rule.bounds(duels)
    return Walk(duels, lead, 2 * lower - duels, 2 * upper - duels)


def _in_random_order(wins: int, losses: int, ties: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """A match of fixed length is one draw of its totals, so every order of its duels is equally likely."""
    if wins + losses + ties <= _MOST_POINTS:
        return np.arange(1, wins + losses + ties + 1), rng.permutation(
            np.repeat([1, -1, 0], [wins, losses, ties])
        ).cumsum()
    parts = rng.multinomial([wins, losses, ties], np.full(_MOST_POINTS, 1 / _MOST_POINTS)).cumsum(axis=1)
    return parts.sum(axis=0), parts[0] - parts[1]
