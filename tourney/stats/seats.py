"""Each pair's duels split by who sat first, and what they say about the first seat."""

import math
from dataclasses import dataclass

import numpy as np

from tourney.stats.arrays import Bools, Floats, Ints
from tourney.stats.signal import FALSE_ALARM
from tourney.stats.tally import Tally

_LEAST_VARIANCE = 1.0  # below this not even a clean sweep by the first seat could count


@dataclass(frozen=True)
class Meetings:
    """The pairs a < b that met more than once, and a's results: a row for a first, b first, and neither."""

    a: Ints
    b: Ints
    wins: Floats
    losses: Floats
    ties: Floats


@dataclass(frozen=True)
class SeatBias:
    """The first seat's record, and its advantage in log-odds within the `pairs` that swapped seats.

    `advantage` and `p_value` are None when too few did.
    """

    wins: int
    losses: int
    ties: int
    pairs: int
    advantage: float | None
    p_value: float | None

    @property
    def found(self) -> bool:
        return self.p_value is not None and self.p_value <= FALSE_ALARM


def meetings(tally: Tally, neutral: Bools | None, *, split: bool = False) -> Meetings:
    """With `split`, the same pairs, and graded duels counted as in `Tally.split`."""
    keys = np.minimum(tally.a, tally.b, dtype=np.int64) * tally.n + np.maximum(tally.a, tally.b)
    repeated = tally.wins + tally.losses + tally.ties > 1
    if tally.n**2 <= 4 * len(keys):  # a table of every pair is small, and spares the sort
        repeated |= np.bincount(keys)[keys] > 1
        rows = np.flatnonzero(repeated & (tally.a != tally.b))
        met = np.bincount(keys[rows]) > 0
        keys, slots = np.flatnonzero(met), (np.cumsum(met) - 1)[keys[rows]]
    else:
        order = np.argsort(keys)
        twins = np.flatnonzero(np.diff(keys[order]) == 0)
        repeated[order[twins]] = repeated[order[twins + 1]] = True
        rows = np.flatnonzero(repeated & (tally.a != tally.b))
        keys, slots = np.unique(keys[rows], return_inverse=True)
    turned = tally.a[rows] > tally.b[rows]
    cells = (turned if neutral is None else np.where(neutral[rows], 2, turned)) * len(keys) + slots
    tally = tally.split() if split else tally
    wins, losses = tally.wins[rows], tally.losses[rows]
    swap = turned * (losses - wins)

    def totals(counts: Ints) -> Floats:
        return np.bincount(cells, counts, 3 * len(keys)).astype(np.float64, copy=False).reshape(3, -1)

    a, b = np.divmod(keys, tally.n)
    return Meetings(a, b, totals(wins + swap), totals(losses - swap), totals(tally.ties[rows]))


def seat_bias(tally: Tally, met: Meetings, neutral: Bools | None) -> SeatBias:
    """The Cochran-Mantel-Haenszel test, a stratum a pair: does an item beat a rival more often when first?

    Strength cancels within a pair, so it does not matter which items tend to sit first.
    """
    decided = met.wins[:2] + met.losses[:2]
    swapped = np.flatnonzero(decided[0] * decided[1])
    won_first, won_second = met.wins[:2].take(swapped, axis=1)
    first, second = decided.take(swapped, axis=1)
    duels, won = first + second, won_first + won_second
    helped = float((won_first * (second - won_second) / duels).sum())
    hindered = float((won_second * (first - won_first) / duels).sum())
    variance = float((first * second * won * (duels - won) / (duels**2 * (duels - 1))).sum())
    advantage = p_value = None
    if variance >= _LEAST_VARIANCE:
        # The halves keep a clean sweep finite, and correct for continuity.
        advantage = math.log((helped + 0.5) / (hindered + 0.5)) / 2
        p_value = math.erfc(max(abs(helped - hindered) - 0.5, 0) / math.sqrt(2 * variance))
    sided = slice(None) if neutral is None else ~neutral
    wins, losses, ties = (int(column[sided].sum()) for column in (tally.wins, tally.losses, tally.ties))
    return SeatBias(wins, losses, ties, len(swapped), advantage, p_value)
