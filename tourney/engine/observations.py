"""A match as a proof must see it: observation by observation, each with what was known before it."""

import numpy as np

from tourney.engine.answers import AnswerCache
from tourney.engine.requests import Drawing, Observations


class Observer:
    """Follows one match. An observation is one duel, or if `paired` one case from both seats."""

    def __init__(self, answers: AnswerCache, a: int, b: int, wanted: int, paired: bool) -> None:
        self.width = 2 if paired else 1
        self.rows: list[tuple[float, ...]] = []
        self._duels: list[float | None] = []
        if answers.deterministic:
            self.drawing = Drawing.UNASKED_CASE if paired else Drawing.UNASKED
            self._size = answers.per_pair // self.width
            self._known, self._lost, self._open = answers.settled(a, b, self.width)
            self.duels = self.width * min(wanted, self._open if answers.unasked(a, b) else 0)
        else:
            self.drawing, self._size, self.duels = Drawing.RANDOM, 0, self.width * wanted

    def add(self, score: float | None) -> None:
        """a's score in the next duel, or None if it is no fair sample."""
        self._duels.append(score)
        if len(self._duels) < self.width:
            return
        fair = [each for each in self._duels if each is not None]
        won, dropped = sum(fair) / self.width, 1 - len(fair) / self.width
        level = sum(each * (1 - each) for each in fair) / self.width
        self._duels.clear()
        if not (size := self._size):
            self.rows.append((won, dropped, level, 0.0, 0.0, 1.0))
            return
        self.rows.append((won, dropped, level, self._known / size, self._lost / size, self._open / size))
        self._known, self._lost, self._open = self._known + won, self._lost + dropped, self._open - 1


def joined(observers: list[Observer]) -> Observations:
    counts = [len(each.rows) for each in observers]
    match = np.repeat(np.arange(len(observers)), counts)
    columns = np.array([row for each in observers for row in each.rows]).reshape(-1, 6).T
    return Observations(match, np.ones(len(match)), *columns)
