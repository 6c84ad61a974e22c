"""Plays requests against a model, a whole match or round at a time."""

from collections import deque
from typing import Any

import numpy as np

from tourney.engine.context import RunContext
from tourney.engine.requests import Match, Observations, Outcome, Round
from tourney.engine.scheduler import Reply
from tourney.models import Model
from tourney.stats.rules import Band, walk

_SCORES = np.array([1, 0, 0.5])  # of a win, a loss and a tie


class WholeMatches:
    """The shortcut of instant simulation: it draws what the actors and the model's judge would have come to."""

    def __init__(self, model: Model, run: RunContext) -> None:
        self._model, self._streams, self._ledger, self._log = model, run.streams, run.ledger, run.log

    async def step(self, requests: deque[tuple[Match | Round, Reply]]) -> bool:
        """Play the oldest request. False if the budget ended before it did."""
        request, reply = requests.popleft()
        answer = self._match(request) if isinstance(request, Match) else self._round(request)
        if answer is None:
            return False
        reply(answer)
        return True

    def _match(self, match: Match) -> Outcome | None:
        rule = match.rule
        duels = min(rule.cap, self._ledger.left)
        if not duels:
            return None
        rng = self._streams.match(len(self._log))
        chance = 0.5 + float(self._model.margin(match.a, match.b))
        if rule.pivot is None:
            wins, decided = int(rng.binomial(duels, chance)), False
        else:
            duels, path = deque(walk(rule, chance, duels, rng), maxlen=1)[0]
            wins = int(path[-1])
            decided = rule.crossed(duels, wins)
        won, lost, tied = self._split(match.a, match.b, chance, duels, wins, rng)
        if isinstance(rule, Band):
            self._log.rules[len(self._log)] = rule, chance
        self._log.add(match.a, match.b, won, lost, tied)
        self._ledger.duels += duels
        score = float(won + tied / 2) if duels == 1 else None
        return Outcome(duels, wins / duels, decided, score) if decided or duels == rule.cap else None

    def _round(self, request: Round) -> Any:
        a, b, duels = request.a, request.b, request.duels
        whole = duels.sum() <= self._ledger.left
        if not whole:
            duels = np.diff(np.minimum(duels.cumsum(), self._ledger.left), prepend=0)
            a, b, duels = a[duels > 0], b[duels > 0], duels[duels > 0]
        rng = self._streams.match(len(self._log))
        chance = 0.5 + self._model.margin(a, b)
        wins = rng.binomial(duels, chance)
        counts = self._split(a, b, chance, duels, wins, rng)
        self._log.add_many(a, b, *counts)
        self._ledger.duels += int(duels.sum())
        if not whole or request.paired is None:
            return wins if whole else None
        kinds = 3 if self._model.has_ties else 2
        match, scores = np.arange(kinds * len(a)) % len(a), _SCORES[:kinds].repeat(len(a))
        level = scores * (1 - scores) if self._model.has_ties else 0.0
        return Observations(match, np.concatenate(counts[:kinds]), scores, level=level)

    def _split(
        self, a: Any, b: Any, chance: Any, duels: Any, wins: Any, rng: np.random.Generator
    ) -> tuple[Any, Any, Any]:
        """Wins, losses and ties, given the wins that include the ties a coin gave to a."""
        losses = duels - wins
        if not self._model.has_ties:
            return wins, losses, 0 * wins
        half = self._model.tie_chance(a, b) / 2
        lucky = rng.binomial(wins, half / np.maximum(chance, half + 1e-300))
        unlucky = rng.binomial(losses, half / np.maximum(1 - chance, half + 1e-300))
        return wins - lucky, losses - unlucky, lucky + unlucky
