"""Testing a set of claims, each that a rival does not beat the item above it by more than ε."""

from typing import NamedTuple

import numpy as np

from tourney.algorithms.certified.record import Record
from tourney.engine.arena import Arena
from tourney.engine.events import Progress
from tourney.stats.arrays import Bools, Floats, Ints
from tourney.stats.evidence import Chances

FOCUS = 0.3  # a round plays the rivals at least this threatening, compared with the worst
CALM = 0.02  # or all of them, once their threats sum to less than this
SHORT_MATCH = 8


class Upset(NamedTuple):
    """A rival seems to beat the item above it."""

    upper: int
    rival: int
    proven: bool
    wins: int
    duels: int


class Claims:
    def __init__(
        self, arena: Arena, record: Record, upper: Ints, rival: Ints, doubted: Bools, epsilon: float
    ) -> None:
        """List the claims most doubtful first. One already `doubted` is given up only on proof."""
        self.upper, self.rival = upper, rival
        self._arena = arena
        self._record = record
        self._doubted = doubted
        self._epsilon = epsilon
        self._chances = Chances(epsilon)
        self._wins, self._duels = record.between(rival, upper)
        self._likelihood = self._chances.likelihood(self._wins, self._duels)
        self._prior = self._chances.prior(self._likelihood)
        suspicion = 1 / np.arange(1, len(upper) + 1)
        self._suspicion = suspicion / suspicion.mean()

    async def test(self, level: float, patience: float, unseat: float, *, shown: bool) -> Upset | None:
        """Play fresh duels until every claim has `level` nats of evidence, or one is upset.

        An upset is `unseat` nats against the rival being no better, or a threat above `patience`.
        """
        chances = self._chances
        evidence = np.zeros(len(self.upper))
        open_ = played = np.arange(len(self.upper))
        while True:
            if self._arena.deterministic and (upset := self._settle_exactly(played, evidence)):
                return upset
            open_ = open_[evidence[open_] < level]
            if shown:
                self._arena.emit(Progress(len(evidence) - len(open_), len(evidence)))
            if not len(open_):
                return None
            self._prior = chances.prior(self._likelihood, self._prior)
            posterior = self._likelihood[open_] * self._prior
            posterior[:, chances.ahead] *= self._suspicion[open_, None]
            threat = posterior @ chances.ahead / posterior.sum(axis=1)
            if upset := self._upset(open_, threat, patience, unseat):
                return upset
            chosen = np.argsort(-threat, kind="stable")
            if threat.sum() > CALM:
                chosen = chosen[: max(np.count_nonzero(threat >= FOCUS * threat.max()), len(chosen) // 20)]
            played = open_[chosen]
            bet = chances.bet(posterior[chosen])
            duels = self._lengths(played, (level - evidence[played]) / chances.best_gain(bet))
            wins = await self._record.play(self.rival[played], self.upper[played], duels)
            evidence[played] += chances.clearing(bet, wins, duels)
            self._wins[played] += wins
            self._duels[played] += duels
            self._likelihood[played] = chances.likelihood(self._wins[played], self._duels[played])

    def _lengths(self, played: Ints, needed: Floats) -> Ints:
        """Little more than the duels `needed` if the rival lost them all, so that few are wasted."""
        longest = np.maximum(SHORT_MATCH, self._duels[played] / 5)
        shortest = np.sqrt(self._duels[played]) / 4
        duels: Ints = np.ceil(np.clip(np.maximum(needed, 1.5 * (needed - 1)), shortest, longest)).astype(
            np.int64
        )
        # Give idle workers something to do, as long as that stays a small part of the bill.
        spare = min(-int(duels.sum()) % self._arena.concurrency, self._arena.spent // 40)
        duels += spare // len(duels)
        duels[: spare % len(duels)] += 1
        return duels

    def _upset(self, open_: Ints, threat: Floats, patience: float, unseat: float) -> Upset | None:
        ahead = 2 * self._wins[open_] > self._duels[open_]
        open_, threat = open_[ahead], threat[ahead]
        if not len(open_):
            return None
        proven = self._chances.unseating(self._wins[open_], self._duels[open_]) >= unseat
        alarm = proven + threat * ~self._doubted[open_]
        worst = int(alarm.argmax())
        return self._named(open_[worst], bool(proven[worst])) if alarm[worst] > patience else None

    def _settle_exactly(self, played: Ints, evidence: Floats) -> Upset | None:
        """Decide the claims that a deterministic judge's remaining answers could not change."""
        for claim in played.tolist():
            least, most = self._arena.known(int(self.rival[claim]), int(self.upper[claim]))
            if most <= 0.5 + self._epsilon:
                evidence[claim] = np.inf
            elif least > 0.5:
                return self._named(claim, proven=True)
        return None

    def _named(self, claim: int, proven: bool) -> Upset:
        upper, rival = int(self.upper[claim]), int(self.rival[claim])
        return Upset(upper, rival, proven, int(self._wins[claim]), int(self._duels[claim]))
