"""The record of a run: matches as compact rows, and the events between them."""

from array import array
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tourney.core.duel import ANSWERED, Duel
from tourney.core.events import Event, MatchPlayed
from tourney.stats.arrays import Ints
from tourney.stats.rules import Band
from tourney.stats.tally import Tally

if TYPE_CHECKING:
    import networkx as nx

_WIDTH = 5  # a, b, wins, losses, ties
DUEL_COLUMNS = np.dtype([("first", "<i4"), ("case", "<i4"), ("score", "<f8")])


class MatchLog:
    """The multigraph of a run, as columns: an edge for each match, with the duels that a judge was asked for it."""

    def __init__(self, n: int) -> None:
        self.n = n
        self.notices: list[Event] = []
        """Every event but MatchPlayed, which is made from the rows for whoever listens."""
        self.history = np.zeros((0, _WIDTH), dtype=np.int64)
        """Duels of earlier runs, one a row. Fits use them, but they are not this run's matches."""
        self.reasons: dict[int, str] = {}
        self.rules: dict[int, tuple[Band, float | None]] = {}
        """For each match that had boundaries: its rule, and if it was simulated, the chance it was drawn with."""
        self._starts: dict[int, int] = {}  # where each match that was asked begins among the duels
        self._cells = array("q")
        self._firsts, self._cases, self._scores = (
            array("i"),
            array("i"),
            array("d"),
        )  # duels, match after match

    def __len__(self) -> int:
        return len(self._cells) // _WIDTH

    def add(self, a: int, b: int, wins: int, losses: int, ties: int) -> None:
        self._cells.fromlist([a, b, wins, losses, ties])

    def add_duels(self, a: int, b: int, duels: Sequence[Duel]) -> None:
        """A match that was asked duel by duel."""
        wins = ties = 0
        self._starts[len(self)] = len(self._scores)
        for duel in duels:
            if duel.reason:
                self.reasons[len(self._scores)] = duel.reason
            self._firsts.append(duel.first)
            self._cases.append(duel.case)
            self._scores.append(duel.score)
            wins += duel.score_of(a) > 0.5
            ties += duel.score == 0.5
        self.add(a, b, wins, len(duels) - wins - ties, ties)

    def remember(self, duels: Sequence[Duel]) -> None:
        """Take these duels of earlier runs as the history."""
        rows = [
            (duel.first, duel.second, duel.score > 0.5, duel.score < 0.5, duel.score == 0.5) for duel in duels
        ]
        self.history = np.array(rows, dtype=np.int64).reshape(-1, _WIDTH)

    def add_many(self, *columns: Ints) -> None:
        self._cells.frombytes(np.array(columns, dtype=np.int64).T.tobytes())

    def rows(self, start: int = 0, end: int | None = None) -> Ints:
        cells = self._cells[start * _WIDTH : None if end is None else end * _WIDTH]
        return np.frombuffer(cells, dtype=np.int64).reshape(-1, _WIDTH)

    @property
    def asked(self) -> bool:
        """Whether all single duels are on record. A simulated match keeps only its totals."""
        return len(self._scores) > 0 and len(self._scores) >= self.rows()[:, 2:].sum()

    def duels(self) -> Iterator[Duel]:
        """The single duels on record, match after match, with seat, case and reason."""
        for match in range(len(self)) if self.asked else ():
            yield from self.duels_of(match)

    def duels_of(self, match: int) -> list[Duel]:
        """Empty for a match that was simulated whole."""
        if match not in self._starts:
            return []
        a, b, *counts = self._cells[match * _WIDTH : (match + 1) * _WIDTH]
        duels = []
        for at in range(self._starts[match], self._starts[match] + sum(counts)):
            first, reason = self._firsts[at], self.reasons.get(at, "")
            duels.append(
                Duel(first, a + b - first, self._cases[at], 0, 0, ANSWERED, self._scores[at], reason)
            )
        return duels

    def duel_columns(self, end: int | None = None) -> Any:
        """The first so many duels on record, or all, as an array of DUEL_COLUMNS."""
        columns = self._firsts[:end], self._cases[:end], self._scores[:end]
        return np.rec.fromarrays([np.asarray(column) for column in columns], dtype=DUEL_COLUMNS)

    def seat_counts(self, duels: int) -> list[int]:
        """First-seat wins, second-seat wins and ties among the first so many duels on record."""
        return [int(each) for each in _results(np.asarray(self._scores[:duels])).sum(axis=0)]

    def tally(self, end: int | None = None) -> Tally:
        return Tally(self.n, *self.rows(0, end).T)

    def evidence(self, end: int | None = None) -> Tally:
        """The matches and the history, for a fit."""
        return (
            Tally(self.n, *np.concatenate([self.history, self.rows(0, end)]).T)
            if len(self.history)
            else self.tally(end)
        )

    def by_case(self, end: int | None = None) -> tuple[Tally, Ints | None]:
        """The evidence, and if there are several cases, each row's. That of the history is unknown, -1."""
        if not (any(self._cases) and self.asked):
            return self.evidence(end), None
        rows = self.rows(0, end)
        sizes = rows[:, 2:].sum(axis=1)
        duels = self.duel_columns(sizes.sum())
        first, cases = duels["first"], duels["case"]
        second = np.repeat(rows[:, 0] + rows[:, 1], sizes) - first
        single = np.column_stack([first, second, _results(duels["score"])])
        return Tally(self.n, *np.concatenate([self.history, single]).T), np.append(
            [-1] * len(self.history), cases
        ).astype(np.int64)

    def restore(self, cells: Ints, duels: Any) -> None:
        """Fill an empty log from what `rows` and `duel_columns` gave."""
        self.add_many(*cells.reshape(-1, _WIDTH).T)
        for column, name in ((self._firsts, "first"), (self._cases, "case"), (self._scores, "score")):
            column.extend(duels[name].tolist())
        if self.asked:
            sizes = self.rows()[:, 2:].sum(axis=1)
            self._starts = dict(enumerate((sizes.cumsum() - sizes).tolist()))

    def follow(self) -> Iterator[Event | None]:
        """Every event from the start, in order. Yields None whenever it has caught up."""
        matches = notices = duels = 0
        while True:
            notice = self.notices[notices] if notices < len(self.notices) else None
            due = len(self) if notice is None else notice.match
            if matches < due:
                for a, b, wins, losses, ties in self.rows(matches, min(due, matches + 1000)).tolist():
                    matches, duels = matches + 1, duels + wins + losses + ties
                    yield MatchPlayed(a, b, wins, losses, ties, duel=duels, match=matches)
            else:
                notices += notice is not None
                yield notice

    def graph(self, names: Sequence[str]) -> "nx.MultiDiGraph[str]":
        """One edge a match, from its winner, or from the first-named if it was level."""
        import networkx as nx

        graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
        graph.add_nodes_from(names)
        for a, b, wins, losses, ties in self.rows().tolist():
            if wins < losses:
                a, b, wins, losses = b, a, losses, wins
            graph.add_edge(
                names[a], names[b], duels=wins + losses + ties, wins=wins, losses=losses, ties=ties
            )
        return graph


def _results(scores: Any) -> Any:
    """One row a duel: whether its first item won, lost or tied."""
    return np.column_stack([scores > 0.5, scores < 0.5, scores == 0.5])
