"""The record of a run: matches as compact rows, and the events between them."""

import json
from array import array
from collections.abc import Iterator, Sequence
from dataclasses import asdict, astuple
from typing import TYPE_CHECKING

import numpy as np

from tourney.core import events
from tourney.core.duel import ANSWERED, Duel
from tourney.core.events import Event, MatchPlayed
from tourney.stats.arrays import Ints
from tourney.stats.rules import Band
from tourney.stats.tally import Tally

if TYPE_CHECKING:
    import networkx as nx

_WIDTH = 5  # a, b, wins, losses, ties
SCORES = (1.0, 0.0, 0.5)  # of the first item; the log stores their positions


class MatchLog:
    def __init__(self, n: int) -> None:
        self.n = n
        self.notices: list[Event] = []
        """Every event but MatchPlayed, which is made from the rows for whoever listens."""
        self.history = np.zeros((0, _WIDTH), dtype=np.int64)
        """Duels of earlier runs, one a row. Fits use them, but they are not this run's matches."""
        self.verdicts = [0] * len(SCORES)
        """How often a judge that is asked duel by duel has given each."""
        self.reasons: dict[int, str] = {}
        self.rules: dict[int, tuple[Band, float | None]] = {}
        """For each match that had boundaries: its rule, and if it was simulated, the chance it was drawn with."""
        self._starts: dict[int, int] = {}  # where each match that was asked begins among the duels
        self._cells = array("q")
        self._duels = array("i")  # first item, case and verdict, match after match

    def __len__(self) -> int:
        return len(self._cells) // _WIDTH

    def add(self, a: int, b: int, wins: int, losses: int, ties: int) -> None:
        self._cells.fromlist([a, b, wins, losses, ties])

    def add_duels(self, a: int, b: int, calls: Sequence[Duel]) -> None:
        """A match that was asked duel by duel."""
        wins = ties = 0
        cells: list[int] = []
        start = self._starts[len(self)] = len(self._duels) // 3
        for call in calls:
            verdict = SCORES.index(call.score)
            if call.reason:
                self.reasons[start + len(cells) // 3] = call.reason
            cells += call.first, call.case, verdict
            wins += verdict == (call.first != a)
            ties += verdict == 2
        self._duels.fromlist(cells)
        self.add(a, b, wins, len(calls) - wins - ties, ties)

    def add_many(self, *columns: Ints) -> None:
        self._cells.frombytes(np.array(columns, dtype=np.int64).T.tobytes())

    def rows(self, start: int = 0, end: int | None = None) -> Ints:
        cells = self._cells[start * _WIDTH : None if end is None else end * _WIDTH]
        return np.frombuffer(cells, dtype=np.int64).reshape(-1, _WIDTH)

    @property
    def asked(self) -> bool:
        """Whether all single duels are on record. A simulated match keeps only its totals."""
        return len(self._duels) > 0 and len(self._duels) >= 3 * self.rows()[:, 2:].sum()

    def duels(self) -> Iterator[Duel]:
        """The single duels on record, match after match, with seat, case and reason."""
        for match in range(len(self)) if self.asked else ():
            yield from self.duels_of(match)

    def duels_of(self, match: int) -> list[Duel]:
        """Empty for a match that was simulated whole."""
        if match not in self._starts:
            return []
        a, b, *counts = self._cells[match * _WIDTH : (match + 1) * _WIDTH]
        calls = []
        for duel in range(self._starts[match], self._starts[match] + sum(counts)):
            first, case, verdict = self._duels[3 * duel : 3 * duel + 3]
            calls.append(
                Duel(first, a + b - first, case, 0, 0, ANSWERED, SCORES[verdict], self.reasons.get(duel, ""))
            )
        return calls

    def seat_counts(self, duels: int) -> list[int]:
        """First-seat wins, second-seat wins and ties among the first so many duels on record."""
        verdicts = self._duels[2 : 3 * duels : 3]
        return [verdicts.count(verdict) for verdict in range(3)]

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
        if not (any(self._duels[1::3]) and self.asked):
            return self.evidence(end), None
        rows = self.rows(0, end)
        sizes = rows[:, 2:].sum(axis=1)
        first, cases, verdicts = np.array(self._duels[: 3 * sizes.sum()], dtype=np.int64).reshape(-1, 3).T
        second = np.repeat(rows[:, 0] + rows[:, 1], sizes) - first
        single = np.column_stack([first, second, verdicts[:, None] == np.arange(3)])
        return Tally(self.n, *np.concatenate([self.history, single]).T), np.append(
            [-1] * len(self.history), cases
        ).astype(np.int64)

    def dump(self) -> tuple[bytes, bytes, str]:
        """The matches, the duels and the rest, as a journal stores them."""
        notices = [{"type": type(notice).__name__, **asdict(notice)} for notice in self.notices]
        rules = [[match, chance, *astuple(rule)] for match, (rule, chance) in self.rules.items()]
        rest = json.dumps({"notices": notices, "reasons": self.reasons, "rules": rules}, default=int)
        return self.rows().astype("<i8").tobytes(), np.array(self._duels, dtype="<i4").tobytes(), rest

    def load(self, matches: bytes, duels: bytes, rest: str) -> None:
        """The reverse of `dump`."""
        self.add_many(*np.frombuffer(matches, dtype="<i8").reshape(-1, _WIDTH).T)
        self._duels.extend(np.frombuffer(duels, dtype="<i4").tolist())
        self.verdicts = np.bincount(self._duels[2::3], minlength=len(SCORES)).tolist()
        stored = json.loads(rest)
        kinds = {kind.__name__: kind for kind in vars(events).values() if isinstance(kind, type)}
        for notice in stored["notices"]:
            kind = kinds[notice.pop("type")]
            fields = {
                key: tuple(value) if isinstance(value, list) else value for key, value in notice.items()
            }
            self.notices.append(kind(**fields))
        self.rules = {match: (Band(*rule), chance) for match, chance, *rule in stored["rules"]}
        if self.asked:
            sizes = self.rows()[:, 2:].sum(axis=1)
            self._starts = dict(enumerate((sizes.cumsum() - sizes).tolist()))
        self.reasons = {int(duel): reason for duel, reason in stored["reasons"].items()}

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
