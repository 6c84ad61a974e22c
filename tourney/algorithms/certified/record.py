"""Every duel that `certified` has played, totalled by pair."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from tourney.engine.arena import Arena
from tourney.engine.requests import Totals
from tourney.stats.arrays import Ints
from tourney.stats.tally import Tally


class Sample(NamedTuple):
    """For each match: a's wins, in so many duels that are a fair sample, and how many others were dropped."""

    wins: Ints
    duels: Ints
    dropped: Ints


class Record:
    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._table: Any = None
        self._dropped: Counter[tuple[int, int]] = Counter()
        self._rounds = [np.zeros((4, 0), dtype=np.int64)]  # rows: a, b, a's wins, b's wins
        if not arena.deterministic:  # a deterministic judge's history comes back from memory, as fresh draws
            past = arena.history
            self._rounds.append(np.array([past.a, past.b, past.wins, past.losses]))

    async def play(self, a: Ints, b: Ints, duels: Ints) -> Ints:
        """The wins of each a, for scouting, which may use any verdict."""
        totals = await self._arena.totals(a, b, duels)
        self._keep(a, b, duels, totals)
        return totals.wins

    async def sample(self, a: Ints, b: Ints, duels: Ints) -> Sample:
        return self._keep(a, b, duels, await self._arena.totals(a, b, duels))

    def dropped(self, a: Ints, b: Ints) -> Ints:
        if not self._dropped:
            return np.zeros_like(a)
        return np.array(
            [self._dropped[i, j] + self._dropped[j, i] for i, j in zip(a.tolist(), b.tolist(), strict=True)]
        )

    def between(self, a: Ints, b: Ints) -> tuple[Ints, Ints]:
        """The wins of each a over its b, and their duels."""
        wins, losses = self._wins()[np.concatenate([a, b]), np.concatenate([b, a])].reshape(2, -1)
        return wins, wins + losses

    def tally(self) -> Tally:
        table = self._wins().tocoo()
        none = np.zeros_like(table.data)
        return Tally(
            self._arena.n, table.row.astype(np.int64), table.col.astype(np.int64), table.data, none, none
        )

    def _keep(self, a: Ints, b: Ints, duels: Ints, totals: Totals) -> Sample:
        wins, fair = totals.wins - totals.dropped_wins, duels - totals.dropped
        self._rounds.append(np.array([a, b, wins, fair - wins]))
        dropped = duels - fair
        for match in dropped.nonzero()[0]:
            self._dropped[int(a[match]), int(b[match])] += int(dropped[match])
        return Sample(wins, fair, dropped)

    def _wins(self) -> Any:
        from scipy.sparse import csr_array

        if self._rounds:
            a, b, wins, losses = np.concatenate(self._rounds, axis=1)
            cells = np.concatenate([a, b]), np.concatenate([b, a])
            added = csr_array((np.concatenate([wins, losses]), cells), shape=(self._arena.n,) * 2)
            self._table, self._rounds = added if self._table is None else self._table + added, []
        return self._table


def fill_workers(arena: Arena, duels: Ints) -> Ints:
    """Lengthen a round so that no worker idles, as long as that stays a small part of the bill."""
    if arena.concurrency > 1:
        spare = min(-int(duels.sum()) % arena.concurrency, arena.spent // 40)
        duels = duels + spare // len(duels) + (np.arange(len(duels)) < spare % len(duels))
    return duels
