"""Plays requests duel by duel, against a judge that must be asked.

Verdicts arrive in any order but are released in the order their calls were issued, and only a
release issues new calls. So what an algorithm sees never depends on how long the judge took.
"""

import functools
import itertools
import sys
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

import numpy as np

from tourney.core.budget import Ledger
from tourney.core.duel import ANSWERED, PENDING, SKIPPED, Duel
from tourney.core.events import Event, SetAside
from tourney.core.log import SCORES, MatchLog
from tourney.engine.calls.dispatcher import Dispatcher
from tourney.engine.requests import Match, Outcome, Round, Totals
from tourney.engine.sampler import Drawn, Questions
from tourney.engine.scheduler import Reply, join
from tourney.stats.rules import Band, Rule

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
    skips: int = 0
    dropped: int = 0
    dropped_wins: int = 0
    calls: list[Duel] = field(default_factory=list)
    """As the log sees it: only the duels that the judge decided."""

    def outcome(self, share: float, decided: bool) -> Outcome:
        return Outcome(self.duels, share, decided, self.ties, self.skips, self.dropped, self.dropped_wins)


Issued = tuple[Bout, Drawn, Duel | None]  # a repeat from memory has no call


class LivePlay:
    def __init__(
        self,
        dispatcher: Dispatcher,
        questions: Questions,
        ledger: Ledger,
        log: MatchLog,
        emit: Callable[[Event], None],
        failures_unrelated: bool,
    ) -> None:
        self.dispatcher = dispatcher
        self.skipped = self.dropped = 0
        self._emit = emit
        self._failures_unrelated = failures_unrelated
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
        while call is not None and call.status is PENDING:
            if self.dispatcher.limiter.closed:
                return True
            await self.dispatcher.wait_for(call)
        self._release(*self._issued.popleft())
        if bout.duels == bout.due:
            self._review(bout)
        return True

    @property
    def idle(self) -> bool:
        """Whether no request is in play."""
        if not self._open and (bout := next(self._opening, None)):
            self._opening = itertools.chain([bout], self._opening)
            return False
        return not self._open

    def playing(self) -> Iterator[tuple[int, int, int, int]]:
        return ((bout.match.a, bout.match.b, bout.wins, bout.duels - bout.wins) for bout in list(self._open))

    def flush(self) -> None:
        """Log every verdict that has arrived, when the run ends in the middle of matches."""
        for bout, drawn, call in self._issued:
            if call and call.status is not PENDING:
                self._release(bout, drawn, call)
        for bout in list(self._open):
            self._close(bout)
        self._issued.clear()
        self._ready.clear()
        self._opening = iter(())

    def _issue(self, requests: deque[tuple[Match | Round, Reply]]) -> bool:
        """Fill the window. False if a match was answered from memory, so the algorithm goes first."""
        ledger, questions = self._ledger, self._questions
        window = _WINDOW * ledger.concurrency
        while ledger.reserved < window and len(self._issued) < _MOST_REPEATS * window:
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
            if not (drawn.number in drawn.pair.asked or drawn.pair.closed):
                if not ledger.may_issue:
                    break
                ledger.reserved += 1
                first, second = (a, b) if (a < b) != drawn.swapped else (b, a)
                call = Duel(first, second, drawn.case, drawn.pair.repeats, drawn.seed)
                self.dispatcher.submit(call)
            drawn.pair.repeats += 1
            if call and questions.deterministic:
                drawn.pair.asked.add(drawn.number)
            self._issued.append((bout, drawn, call))
            bout.issued += 1
            if bout.issued == bout.due:
                self._ready.popleft()
        return True

    def _release(self, bout: Bout, drawn: Drawn, call: Duel | None) -> None:
        if call is None:
            score, dropped = self._questions.recall(drawn), False
        else:
            dropped = bool(call.drops) and not (self._questions.deterministic or self._failures_unrelated)
            score = call.score_of(drawn.pair.low) if call.status is ANSWERED else None
            if self._ledger.concurrency == 1:  # then no call overlaps an earlier one
                drawn.back = sys.maxsize
            self._questions.learn(drawn, call, dropped)
            self._count(bout, call, dropped)
        bout.duels += 1
        if score is None or score == 0.5:
            bout.ties += 1
            won = drawn.coin
        else:
            won = bool(score) == (bout.match.a == drawn.pair.low)
        bout.wins += won
        if score is None or dropped:
            bout.skips += score is None
            bout.dropped += 1
            bout.dropped_wins += won

    def _count(self, bout: Bout, duel: Duel, dropped: bool) -> None:
        self._ledger.reserved -= 1
        if duel.status is ANSWERED:
            self._ledger.duels += 1
            self._log.verdicts[SCORES.index(duel.score)] += 1
            self.dropped += dropped
            bout.calls.append(duel)
            return
        self._ledger.misses += 1
        if duel.status is SKIPPED:
            self.skipped += 1
        else:
            self._emit(SetAside(duel.first, duel.second, duel.case, duel.reason))

    def _review(self, bout: Bout) -> bool:
        """End a match that has no call out, or let it go on. True if it ended."""
        outcome = self._from_memory(bout) if self._questions.remembers else None
        if outcome is None:
            rule = bout.match.rule
            bounded = rule.pivot is not None
            decided = bounded and rule.crossed(bout.duels, bout.wins)
            if not decided and bout.duels < rule.cap:
                reach = rule.reach(bout.duels, bout.wins) if bounded else rule.cap - bout.duels
                bout.due += (
                    min(reach, _WINDOW * self._ledger.concurrency) if self._questions.remembers else reach
                )
                self._ready.append(bout)
                return False
            outcome = bout.outcome(bout.wins / bout.duels, decided)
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
                return bout.outcome(share, share != rule.pivot)
        elif least == most and not bout.match.fresh:
            wins, misses, lucky = self._questions.redraw(a, b, rule.cap - bout.duels)
            dropped = bout.skips + misses, bout.dropped + misses, bout.dropped_wins + lucky
            return Outcome(rule.cap, (bout.wins + wins) / rule.cap, False, bout.ties, *dropped)
        return None

    def _close(self, bout: Bout) -> None:
        del self._open[bout]
        if bout.calls:
            if isinstance(bout.match.rule, Band) and len(bout.calls) == bout.duels:
                self._log.rules[len(self._log)] = bout.match.rule, None
            self._log.add_duels(bout.match.a, bout.match.b, bout.calls)


_fixed = functools.lru_cache(maxsize=256)(Rule)


def _bouts(request: Match | Round, reply: Reply) -> Iterator[Bout]:
    if isinstance(request, Match):
        yield Bout(request, reply)
        return

    def reply_with_wins(outcomes: list[Outcome]) -> None:
        rows = [(round(each.share * each.duels), each.dropped, each.dropped_wins) for each in outcomes]
        reply(Totals(*np.array(rows).T))

    replies = join(len(request.a), reply_with_wins)
    for a, b, duels in zip(request.a.tolist(), request.b.tolist(), request.duels.tolist(), strict=True):
        yield Bout(Match(a, b, _fixed(duels)), next(replies))
