"""Every duel that `certified` has played, totalled by pair."""

import numpy as np

from tourney.engine.arena import Arena
from tourney.stats.arrays import Ints


class Record:
    def __init__(self, arena: Arena) -> None:
        self._arena = arena
        self._rounds = [np.zeros((4, 0), dtype=np.int64)]  # rows: a, b, a's wins, duels

    async def play(self, a: Ints, b: Ints, duels: Ints) -> Ints:
        wins = await self._arena.round(a, b, duels)
        self._rounds.append(np.array([a, b, wins, duels]))
        return wins

    def between(self, a: Ints, b: Ints) -> tuple[Ints, Ints]:
        """The wins of each a over its b, and their duels."""
        self._rounds = [np.concatenate(self._rounds, axis=1)]
        first, second, wins, duels = self._rounds[0]
        n = self._arena.n
        order = np.argsort(a * n + b)
        wanted = (a * n + b)[order]
        totals = np.zeros((2, len(a)), dtype=np.int64)
        for keys, won in ((first * n + second, wins), (second * n + first, duels - wins)):
            places = np.minimum(np.searchsorted(wanted, keys), len(a) - 1)
            found = wanted[places] == keys
            np.add.at(totals[0], order[places[found]], won[found])
            np.add.at(totals[1], order[places[found]], duels[found])
        return totals[0], totals[1]
