"""Match results as columns: what every fit reads."""

from dataclasses import dataclass

from tourney.stats.arrays import Ints


@dataclass(frozen=True)
class Tally:
    """One row a match between items a and b of 0..n-1, with a's wins, losses and ties. Pairs may repeat."""

    n: int
    a: Ints
    b: Ints
    wins: Ints
    losses: Ints
    ties: Ints
