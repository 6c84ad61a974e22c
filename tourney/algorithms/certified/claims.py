"""Testing declared claims, the most threatened first."""

from typing import NamedTuple, NoReturn

import numpy as np

from tourney.algorithms.certified.declare import Declared
from tourney.algorithms.certified.record import Record, fill_workers
from tourney.core.events import Progress, Weighed
from tourney.core.state import Ending
from tourney.engine.arena import Arena, Concede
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
        self._dropped = record.dropped(self._rival, self._upper)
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
            counts_drops = bool(long_look) and self._arena.counts_drops
            if self._dropped[played].any():
                self._check_drops(played, bet, level)
                rate = (
                    counts_drops * self._dropped[played] / (self._dropped[played] + self._duels[played] + 20)
                )
                bet = np.minimum(bet + rate * (1 - bet), null - self._epsilon / 4)
            duels = self._lengths(played, (level - evidence[played]) / np.log((1 - bet) / (1 - null)))
            wins, duels, dropped = await self._record.sample(self._rival[played], self._upper[played], duels)
            against = counts_drops * dropped  # for all we know, the rival was winning each of them
            evidence[played] += clearing(bet, null, wins + against, duels + against)
            self._dropped[played] += dropped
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
        against = self._arena.counts_drops * self._dropped[claims]
        proven = self._chances.unseating(wins[watched], duels[watched] + against) >= self._unseat
        alarm = proven + stuck[watched] + threat * self._trusted[claims]
        worst = np.argsort(-alarm)[: np.count_nonzero(alarm > patience)]
        return [self._upset(claims[index], proven[index]) for index in worst]

    def _check_drops(self, claims: Ints, bet: Floats, level: float) -> None:
        """Give up if a pair gets no verdicts, or if frequent drops alone keep its claim open."""
        wins, duels, dropped = self._wins[claims], self._duels[claims], self._dropped[claims]
        null, total = self._null[claims], np.maximum(duels + dropped, 1)
        surely_dropped = (dropped - 3 * np.sqrt(dropped)) / total
        blocked = surely_dropped > (null if self._arena.counts_drops else 0.9)
        if self._arena.counts_drops:
            worst = (wins + dropped) / total - 0.5 / np.sqrt(total)
            cleared = clearing(bet, null, wins, duels) >= 2 * max(level, 3)
            decided = cleared | (self._chances.unseating(wins, duels) >= 2 * self._unseat)
            blocked |= decided & (surely_dropped > self._epsilon / 2) & (worst > null - self._epsilon / 2)
        if blocked.any():
            self._give_up(claims[blocked.argmax()])

    def _give_up(self, claim: int) -> NoReturn:
        self._arena.findings.blocked = (int(self._upper[claim]), int(self._rival[claim]))
        raise Concede(Ending.DROPPED)

    def _settle_exactly(self, claims: Ints, evidence: Floats) -> list[Upset]:
        """Decide the claims that a deterministic judge's remaining answers could not change."""
        upsets, blocked = [], []
        for claim in claims.tolist():
            pair = int(self._rival[claim]), int(self._upper[claim])
            (least, most), lost = self._arena.known(*pair), self._arena.lost(*pair)
            complete = least == most
            if self._arena.counts_drops or lost == 1:
                least, most = least * (1 - lost), most * (1 - lost) + lost
            if most < 0.5 or (most <= self._null[claim] and not self._strict[claim]):
                evidence[claim] = np.inf
            elif least > 0.5:
                upsets.append(self._upset(claim, proven=True))
            elif complete and most > 0.5 + self._epsilon:
                blocked.append(claim)
        if blocked and not upsets:
            self._give_up(blocked[0])
        return upsets

    def _upset(self, claim: int, proven: bool) -> Upset:
        upper, rival = int(self._upper[claim]), int(self._rival[claim])
        return Upset(upper, rival, bool(proven), int(self._wins[claim]), int(self._duels[claim]))


def _most_threatening(threat: Floats) -> Ints:
    order = np.argsort(-threat)
    if threat.sum() < CALM:
        return order
    return order[: max(np.count_nonzero(threat >= FOCUS * threat[order[0]]), len(order) // 20)]
