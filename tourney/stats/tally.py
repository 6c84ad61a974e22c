"""Match results as columns: what every fit reads."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from tourney.stats.arrays import Bools, Floats, Ints

_BLOCK = 1 << 17


@dataclass(frozen=True)
class Tally:
    """One row a match between items a and b of 0..n-1, with a's wins, losses and ties. Pairs may repeat."""

    n: int
    a: Ints
    b: Ints
    wins: Ints
    losses: Ints
    ties: Ints

    def by_pair(self) -> "Tally":
        """The same duels with one row for each pair that has met, a < b, sorted by (a, b)."""
        keys = np.minimum(self.a, self.b, dtype=np.int64) * self.n + np.maximum(self.a, self.b)
        if self.n**2 <= 2 * len(keys):  # a table of every pair is small, and spares the sort
            slots, keys = keys, np.arange(self.n**2)
        else:
            keys, slots = _distinct(keys)
        wins, losses, ties = (np.zeros(len(keys), dtype=np.int64) for _ in range(3))
        for rows, block in self.blocks():
            turned = (block.a > block.b) * (block.losses - block.wins)
            np.add.at(wins, slots[rows], block.wins + turned)
            np.add.at(losses, slots[rows], block.losses - turned)
            np.add.at(ties, slots[rows], block.ties)
        del slots
        met = (wins > 0) | (losses > 0) | (ties > 0)
        met &= keys % (self.n + 1) != 0  # an item against itself says nothing
        keys = keys[met]  # a column at a time, so that only one is ever held twice
        wins = wins[met]
        losses = losses[met]
        ties = ties[met]
        a = keys // self.n
        return Tally(self.n, a, np.remainder(keys, self.n, out=keys), wins, losses, ties)

    def blocks(self) -> Iterator[tuple[slice, "Tally"]]:
        """The rows a block at a time, which keeps the temporary arrays of a long log small."""
        for start in range(0, len(self.a), _BLOCK):
            rows = slice(start, start + _BLOCK)
            yield rows, self.take(rows)

    @property
    def columns(self) -> tuple[Ints, Ints, Ints, Ints, Ints]:
        return self.a, self.b, self.wins, self.losses, self.ties

    @property
    def total(self) -> int:
        """The number of duels."""
        return int(self.wins.sum() + self.losses.sum() + self.ties.sum())

    def take(self, rows: slice | Ints | Bools) -> "Tally":
        return Tally(self.n, *(column[rows] for column in self.columns))

    def among(self, items: Ints) -> "Tally":
        """The matches between these items, which are numbered again in this order."""
        numbers = np.full(self.n, -1)
        numbers[items] = np.arange(len(items))
        a, b = numbers[self.a], numbers[self.b]
        kept = (a >= 0) & (b >= 0)
        return Tally(len(items), a[kept], b[kept], self.wins[kept], self.losses[kept], self.ties[kept])

    def shares(self) -> Floats:
        """[i, j] is i's share of its duels with j, a tie counting half. NaN for a pair that never met."""
        pairs = self.by_pair()
        table = np.full((self.n, self.n), np.nan)
        np.fill_diagonal(table, 0.5)
        share = (pairs.wins + pairs.ties / 2) / (pairs.wins + pairs.losses + pairs.ties)
        table[pairs.a, pairs.b], table[pairs.b, pairs.a] = share, 1 - share
        return table

    def records(self) -> tuple[Ints, Ints, Ints]:
        """Each item's wins, losses and ties."""

        def total(as_a: Ints, as_b: Ints) -> Ints:
            sums = np.zeros(self.n, dtype=np.int64)
            np.add.at(sums, self.a, as_a)
            np.add.at(sums, self.b, as_b)
            return sums

        return total(self.wins, self.losses), total(self.losses, self.wins), total(self.ties, self.ties)


def _distinct(keys: Ints) -> tuple[Ints, Ints]:
    """np.unique(keys, return_inverse=True) in half the memory. Overwrites `keys`."""
    order = np.argsort(keys)
    keys.sort()
    first = np.ones(len(keys), dtype=bool)
    first[1:] = keys[1:] != keys[:-1]
    distinct = keys[first]
    keys[order] = np.cumsum(first)
    keys -= 1
    return distinct, keys
