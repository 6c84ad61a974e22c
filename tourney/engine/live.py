"""Plays requests duel by duel, against a judge that must be asked.

Verdicts arrive in any order but are released in the order their calls were issued, and only a
release issues new calls. So what an algorithm sees never depends on how long the judge took.
"""

from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass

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
    due: int = 0
    """The duel at which it must next be reviewed."""
    issued: int = 0
    # As the rule sees it: with repeats from memory, and ties settled by a coin.
    duels: int = 0
    wins: int = 0
    ties: int = 0
    # As the log sees it: only what the judge was asked.
    won: int = 0
    lost: int = 0
    tied: int = 0


Issued = tuple[Bout, Drawn, Call | None]  # a repeat from memory has no call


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
        self.desk = Desk(roster, terms, emit)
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
        bout, _, call = self._issued[0]
        while call is not None and call.verdict is None:
            if self.desk.closed:
                return True
            await self.desk.wait_for(call)
        self._release(*self._issued.popleft())
        if bout.duels == bout.due:
            self._review(bout)
        return True

    def flush(self) -> None:
        """Log every verdict that has arrived, when the run ends in the middle of matches."""
        for bout, drawn, call in self._issued:
            if call and call.verdict:
                self._release(bout, drawn, call)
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
                call = Call(first, second, case, drawn.seed)
                self.desk.submit(call)
            questions.take(drawn)
            self._issued.append((bout, drawn, call))
            bout.issued += 1
            if bout.issued == bout.due:
                self._ready.popleft()
        return True

    def _release(self, bout: Bout, drawn: Drawn, call: Call | None) -> None:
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
        bout.wins += drawn.coin if score == 0.5 else int(score)

    def _review(self, bout: Bout) -> bool:
        """End a match that has no call out, or let it go on. True if it ended."""
        outcome = self._from_memory(bout) if self._questions.deterministic else None
        if outcome is None:
            rule = bout.match.rule
            decided = rule.crossed(bout.duels, bout.wins)
            if not decided and bout.duels < rule.cap:
                reach = rule.reach(bout.duels, bout.wins)
                bout.due += min(reach, self._window) if self._questions.deterministic else reach
                self._ready.append(bout)
                return False
            outcome = Outcome(bout.duels, bout.wins / bout.duels, decided, bout.ties)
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
        elif least == most and not bout.match.fresh:
            wins = bout.wins + self._questions.redraw(a, b, rule.cap - bout.duels)
            return Outcome(rule.cap, wins / rule.cap, False, bout.ties)
        return None

    def _close(self, bout: Bout) -> None:
        del self._open[bout]
        if bout.won or bout.lost or bout.tied:
            self._log.add(bout.match.a, bout.match.b, bout.won, bout.lost, bout.tied)


def _bouts(request: Match | Round, reply: Reply) -> Iterator[Bout]:
    if isinstance(request, Match):
        yield Bout(request, reply)
        return

    def reply_with_wins(outcomes: list[Outcome]) -> None:
        reply(np.array([round(outcome.share * outcome.duels) for outcome in outcomes]))

    replies = join(len(request.a), reply_with_wins)
    for a, b, duels in zip(request.a.tolist(), request.b.tolist(), request.duels.tolist(), strict=True):
        yield Bout(Match(a, b, Rule(duels)), next(replies))
