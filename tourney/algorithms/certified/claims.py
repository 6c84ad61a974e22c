"""Testing declared claims, the most threatened first."""

from typing import NamedTuple

import numpy as np

from tourney.algorithms.certified.declare import Declared
from tourney.algorithms.certified.record import Record, fill_workers
from tourney.engine.arena import Arena
from tourney.engine.events import Progress, Weighed
from tourney.stats.arrays import Floats, Ints
from tourney.stats.evidence import Chances, clearing

REHEARSAL_NATS = 0.5
STRICT_NATS = 2.5  # more for a strict claim, which is declared on little evidence
# How sure we must be that a rival is ahead before changing the answer. Leaving an attempt costs δ.
REHEARSAL_PATIENCE = 0.9
ATTEMPT_PATIENCE = 0.993
FOCUS = 0.3  # a round plays the rivals at least this threatening, compared with the worst
CALM = 0.02  # or all of them, once their threats sum to less than this
SHORT_MATCH = 8
SHOWN = 12  # open claims that viewers are kept up to date on
LONG_LOOK = 0.01  # times claims / ε²: the duels that a pair gets before mere doubt ends an attempt


class Upset(NamedTuple):
    """A rival seems to beat the item above it, or is proven to."""

    upper: int
    rival: int
    proven: bool
    wins: int
    duels: int


class Claims:
    def __init__(
        self, arena: Arena, record: Record, declared: Declared, doubted: Ints, epsilon: float, unseat: float
    ) -> None:
        """A rival is proven better at `unseat` nats. A claim already `doubted` is given up only on proof."""
        self._upper, self._rival, self._strict, apart = declared
        self._arena = arena
        self._record = record
        self._epsilon = epsilon
        self._unseat = unseat
        self._null = 0.5 + epsilon * ~self._strict
        self._trusted = ~np.isin(self._upper * arena.n + self._rival, doubted)
        self._chances = Chances(epsilon)
        self._wins, self._duels = record.between(self._rival, self._upper)
        self._likelihood = self._chances.likelihood(self._wins, self._duels)
        self._prior = self._chances.prior(self._likelihood)
        suspicion = 1 / apart
        self._suspicion = suspicion / suspicion.mean()

    async def rehearse(self) -> list[Upset]:
        """A cheap look for upsets. It proves nothing, so it may count the duels already played."""
        every = np.arange(len(self._upper))
        self._arena.emit(Progress(0, len(every)))
        evidence = clearing(self._bet(every), self._null, self._wins, self._duels)
        return await self._test(
            np.maximum(evidence, 0) - STRICT_NATS * self._strict, REHEARSAL_NATS, REHEARSAL_PATIENCE, 0
        )

    async def certify(self, nats: float) -> list[Upset]:
        """No upsets means that fresh duels alone gave every claim this much evidence."""
        # Starting again costs every claim's duels, so one pair is worth a long look first.
        long_look = 1 + LONG_LOOK * len(self._upper) / self._epsilon**2
        return await self._test(np.zeros(len(self._upper)), nats, ATTEMPT_PATIENCE, long_look)

    async def _test(self, evidence: Floats, level: float, patience: float, long_look: float) -> list[Upset]:
        """Play until every claim's evidence reaches the level, or some are upset. A rehearsal has no long look."""
        open_ = played = np.arange(len(evidence))
        shown: list[int] = []  # viewers have seen these open, so they are told when each clears
        while True:
            if self._arena.deterministic and (upsets := self._settle_exactly(played, evidence)):
                return upsets
            open_ = open_[evidence[open_] < level]
            if long_look:
                self._arena.emit(Progress(len(evidence) - len(open_), len(evidence)))
            if not len(open_):
                return []
            threat = self._threat(open_)
            if upsets := self._upsets(open_, threat, patience, long_look):
                return upsets
            played = open_[_most_threatening(threat)]
            bet, null = self._bet(played), self._null[played]
            duels = self._lengths(played, (level - evidence[played]) / np.log((1 - bet) / (1 - null)))
            wins = await self._record.play(self._rival[played], self._upper[played], duels)
            evidence[played] += clearing(bet, null, wins, duels)
            self._wins[played] += wins
            self._duels[played] += duels
            self._likelihood[played] = self._chances.likelihood(self._wins[played], self._duels[played])
            self._prior = self._chances.prior(self._likelihood, self._prior)
            worst = int(played[0])
            cleared = [claim for claim in shown if claim != worst and evidence[claim] >= level]
            for claim in (*cleared, worst):
                self._show(claim, float(evidence[claim]) / level)
            shown = [claim for claim in dict.fromkeys([*shown, worst]) if evidence[claim] < level][-SHOWN:]

    def _show(self, claim: int, cleared: float) -> None:
        wins, duels = self._wins[claim : claim + 1], self._duels[claim : claim + 1]
        against = self._chances.unseating(wins, duels)[0] / self._unseat if 2 * wins[0] > duels[0] else 0
        pair = int(self._upper[claim]), int(self._rival[claim])
        self._arena.emit(Weighed(*pair, int(wins[0]), int(duels[0]), cleared, max(0.0, float(against))))

    def _bet(self, claims: Ints) -> Floats:
        bet = self._chances.bet(self._likelihood[claims], self._prior)
        return np.minimum(bet, self._null[claims] - self._epsilon / 2)

    def _threat(self, claims: Ints) -> Floats:
        """Each rival's chance of being ahead."""
        likelihood, ahead = self._likelihood[claims], self._prior * self._chances.ahead
        danger = likelihood.dot(ahead) * self._suspicion[claims]
        return np.asarray(danger / (danger + likelihood.dot(self._prior - ahead)))

    def _lengths(self, played: Ints, needed: Floats) -> Ints:
        """Little more than the duels `needed` if the rival lost them all, so that few are wasted."""
        so_far = self._duels[played]
        duels = np.maximum(np.maximum(needed, 1.5 * (needed - 1)), np.sqrt(so_far) / 4)
        duels = np.minimum(duels, np.maximum(SHORT_MATCH, so_far / 5))
        return fill_workers(self._arena, np.ceil(duels).astype(np.int64))

    def _upsets(self, claims: Ints, threat: Floats, patience: float, long_look: float) -> list[Upset]:
        wins, duels = self._wins[claims], self._duels[claims]
        margin = wins / np.maximum(duels, 1) - 0.5
        # A strict claim between equals would never clear, nor be disproved.
        overdue = duels * self._epsilon**2 > (10 if long_look else 0.3)
        stuck = self._strict[claims] & overdue & (margin > -0.7 * self._epsilon)
        false = (margin + 0.5 - self._null[claims]) * np.sqrt(duels) > 1  # two standard errors
        watched = stuck | ((margin > 0) & (false | (duels >= long_look)))
        if not watched.any():
            return []
        claims, threat = claims[watched], threat[watched]
        proven = self._chances.unseating(wins[watched], duels[watched]) >= self._unseat
        alarm = proven + stuck[watched] + threat * self._trusted[claims]
        worst = np.argsort(-alarm)[: np.count_nonzero(alarm > patience)]
        return [self._upset(claims[index], proven[index]) for index in worst]

    def _settle_exactly(self, claims: Ints, evidence: Floats) -> list[Upset]:
        """Decide the claims that a deterministic judge's remaining answers could not change."""
        upsets = []
        for claim in claims.tolist():
            least, most = self._arena.known(int(self._rival[claim]), int(self._upper[claim]))
            if most < 0.5 or (most <= self._null[claim] and not self._strict[claim]):
                evidence[claim] = np.inf
            elif least > 0.5:
                upsets.append(self._upset(claim, proven=True))
        return upsets

    def _upset(self, claim: int, proven: bool) -> Upset:
        upper, rival = int(self._upper[claim]), int(self._rival[claim])
        return Upset(upper, rival, bool(proven), int(self._wins[claim]), int(self._duels[claim]))


def _most_threatening(threat: Floats) -> Ints:
    order = np.argsort(-threat)
    if threat.sum() < CALM:
        return order
    return order[: max(np.count_nonzero(threat >= FOCUS * threat[order[0]]), len(order) // 20)]
