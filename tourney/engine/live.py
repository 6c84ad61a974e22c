"""Plays requests duel by duel, against a judge that must be asked.

Verdicts arrive in any order but are released in the order their calls were issued, and only a
release issues new calls. So what an algorithm sees never depends on how long the judge took.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tourney.engine.budget import Ledger
from tourney.engine.desk import Call, Desk, Terms
from tourney.engine.events import Event
from tourney.engine.fibers import Reply, join
from tourney.engine.items import Roster
from tourney.engine.judge import Verdict
from tourney.engine.log import MatchLog
from tourney.engine.questions import Drawn, Questions
from tourney.engine.requests import Match, Outcome, Round
from tourney.stats.rules import Rule

_WINDOW = 4  # calls issued for each worker, so that one slow call leaves the others busy
_MOST_REPEATS = 16  # repeats from memory that may queue behind each of them


@dataclass(slots=True, eq=False)
class Bout:
    """A match in play."""

    match: Match
    reply: Reply
    due: int
    """The duel at which its rule must next be consulted."""
    issued: int = 0
    # As the rule sees it: with repeats from memory, and ties settled by a coin.
    duels: int = 0
    wins: int = 0
    ties: int = 0
    # As the log sees it: only what the judge was asked.
    won: int = 0
    lost: int = 0
    tied: int = 0


class Issued(NamedTuple):
    bout: Bout
    drawn: Drawn
    call: Call | None
    """None for a repeat from memory."""


class LivePlay:
    def __init__(
        self,
        roster: Roster,
        terms: Terms,
        questions: Questions,
        ledger: Ledger,
        log: MatchLog,
        emit: Callable[[Event], None],
    ) -> None:
        self._arrival = asyncio.Event()
        self.desk = Desk(roster, terms, emit, self._arrival.set)
        self.held = False
        """Whether calls wait for their turn to be released, as in a paused run."""
        self._window = _WINDOW * terms.concurrency
        self._questions = questions
        self._ledger = ledger
        self._log = log
        self._ready: deque[Bout] = deque()
        self._opening: Iterator[Bout] = iter(())
        self._issued: deque[Issued] = deque()
        self._open: dict[Bout, None] = {}

    async def step(self, requests: deque[tuple[Match | Round, Reply]]) -> bool:
        """Issue what can be issued, and release one verdict. False if the budget allows no more."""
        if not self._issue(requests):
            return True
        if not self._issued:
            return False
        call = self._issued[0].call
        while call is not None and call.verdict is None:
            if self.desk.closed:
                return True
            if self.held:
                self.desk.hold(True, but=call)
            self._arrival.clear()
            await self._arrival.wait()
        bout = self._release(self._issued.popleft())
        if bout.duels == bout.issued:
            self._review(bout)
        return True

    def hold(self, held: bool) -> None:
        self.held = held
        self.desk.hold(held)
        self._arrival.set()  # a step under way must admit its call again

    async def drain(self) -> None:
        """Wait for the calls under way: they are being paid for."""
        self.desk.close()
        while self.desk.busy:
            self._arrival.clear()
            await self._arrival.wait()

    def flush(self) -> None:
        """Log every verdict that has arrived, when the run ends in the middle of matches."""
        for issued in self._issued:
            if issued.call and issued.call.verdict:
                self._release(issued)
        for bout in list(self._open):
            self._close(bout)

    def _issue(self, requests: deque[tuple[Match | Round, Reply]]) -> bool:
        """Fill the window. False if a match was answered from memory, so the algorithm goes first."""
        ledger, questions = self._ledger, self._questions
        while ledger.reserved < self._window and len(self._issued) < _MOST_REPEATS * self._window:
            if not self._ready:
                bout = next(self._opening, None)
                if bout is not None:
                    self._open[bout] = None
                    if self._review(bout):
                        return False
                elif requests:
                    self._opening = _bouts(*requests.popleft())
                    continue
                else:
                    break
            bout = self._ready[0]
            a, b = bout.match.a, bout.match.b
            drawn = questions.peek(a, b, bout.match.fresh)
            call = None
            if drawn.number not in drawn.pair.asked:
                if not ledger.left:
                    break
                ledger.reserved += 1
                case, swapped = divmod(drawn.number, 2)
                first, second = (a, b) if (a < b) != swapped else (b, a)
                call = Call(first, second, case, drawn.draw.seed)
                self.desk.submit(call)
            questions.take(drawn)
            self._issued.append(Issued(bout, drawn, call))
            bout.issued += 1
            if bout.issued == bout.due:
                self._ready.popleft()
        return True

    def _release(self, issued: Issued) -> Bout:
        bout, drawn, call = issued
        a, b = bout.match.a, bout.match.b
        if call is None:
            score = drawn.pair.scores[drawn.number]
            score = score if a < b else 1 - score
        else:
            if call.verdict is Verdict.TIE:
                score = 0.5
                bout.tied += 1
            elif (call.verdict is Verdict.FIRST) == (call.first == a):
                score = 1.0
                bout.won += 1
            else:
                score = 0.0
                bout.lost += 1
            self._questions.remember(drawn, score if a < b else 1 - score)
            self._ledger.reserved -= 1
            self._ledger.duels += 1
        bout.duels += 1
        bout.ties += score == 0.5
        bout.wins += drawn.draw.coin % 2 if score == 0.5 else int(score)
        return bout

    def _review(self, bout: Bout) -> bool:
        """End a match that has no call out, or let it go on. True if it ended."""
        outcome = self._from_memory(bout) if self._questions.deterministic else None
        if outcome is None:
            if bout.duels < bout.due:
                return False
            rule = bout.match.rule
            decided = rule.crossed(bout.duels, bout.wins)
            if not decided and bout.duels < rule.cap:
                bout.due += rule.reach(bout.duels, bout.wins)
                self._ready.append(bout)
                return False
            outcome = Outcome(bout.duels, bout.wins / bout.duels, decided, bout.ties)
        elif bout.issued < bout.due:
            self._ready.remove(bout)
        self._close(bout)
        bout.reply(outcome)
        return True

    def _from_memory(self, bout: Bout) -> Outcome | None:
        """The outcome, if the pair's unasked questions could not change it."""
        a, b, rule = bout.match.a, bout.match.b, bout.match.rule
        least, most = self._questions.known(a, b)
        if rule.pivot is not None:
            if least > rule.pivot or most < rule.pivot or least == most:
                share = least if least > rule.pivot else most
                return Outcome(bout.duels, share, share != rule.pivot, bout.ties)
        elif least == most and rule.cap - bout.duels > _MOST_REPEATS:
            wins = bout.wins + self._questions.redraw(a, b, rule.cap - bout.duels)
            return Outcome(rule.cap, wins / rule.cap, False, bout.ties)
        return None

    def _close(self, bout: Bout) -> None:
        del self._open[bout]
        if bout.won or bout.lost or bout.tied:
            self._log.add(bout.match.a, bout.match.b, bout.won, bout.lost, bout.tied)


def _bouts(request: Match | Round, reply: Reply) -> Iterator[Bout]:
    if isinstance(request, Match):
        yield Bout(request, reply, due=0)
        return

    def reply_with_wins(outcomes: list[Outcome]) -> None:
        reply(np.array([round(outcome.share * outcome.duels) for outcome in outcomes]))

    replies = join(len(request.a), reply_with_wins)
    for a, b, duels in zip(request.a.tolist(), request.b.tolist(), request.duels.tolist(), strict=True):
        yield Bout(Match(a, b, Rule(duels)), next(replies), due=0)
