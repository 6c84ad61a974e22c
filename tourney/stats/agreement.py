"""Cohen's kappa between two sets of verdicts on the same questions."""

import math
from dataclasses import dataclass

import numpy as np

from tourney.stats.arrays import Floats, Ints
from tourney.stats.bradley_terry import Z95


@dataclass(frozen=True)
class Kappa:
    """With its 95% interval."""

    value: float
    low: float
    high: float


def cohens_kappa(ours: Ints, theirs: Ints, clusters: Ints) -> Kappa | None:
    """Verdicts are 0, 1 or 2. None if both sides gave one and the same verdict throughout.

    The interval is a jackknife over clusters. That has no width at full agreement, so it is widened
    to hold Wilson's interval for the share that agree.
    """
    _, groups = np.unique(clusters, return_inverse=True)
    tables = np.zeros((groups.max() + 1, 3, 3))
    np.add.at(tables, (groups, ours, theirs), 1)
    whole, n = tables.sum(axis=0), len(ours)
    agreed, by_chance = map(float, _shares(whole))
    if by_chance == 1:
        return None
    value, margin = (agreed - by_chance) / (1 - by_chance), 2.0
    if len(tables) > 1:
        seen, expected = _shares(whole - tables)
        if (expected < 1).all():
            margin = Z95 * math.sqrt((len(tables) - 1) * np.var((seen - expected) / (1 - expected)))
    centre = (agreed * n + Z95**2 / 2) / (n + Z95**2)
    half = Z95 * math.sqrt(n * agreed * (1 - agreed) + Z95**2 / 4) / (n + Z95**2)
    low, high = ((share - by_chance) / (1 - by_chance) for share in (centre - half, centre + half))
    return Kappa(value, max(-1.0, min(low, value - margin)), min(1.0, max(high, value + margin)))


def _shares(tables: Floats) -> tuple[Floats, Floats]:
    """The agreement that is seen, and that which chance would give."""
    total = tables.sum(axis=(-2, -1))
    by_chance = (tables.sum(axis=-1) * tables.sum(axis=-2)).sum(axis=-1) / total**2
    return np.trace(tables, axis1=-2, axis2=-1) / total, by_chance
