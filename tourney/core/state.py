"""What an algorithm has said so far."""

from collections.abc import Sequence
from typing import Any

from tourney.core.budget import Ledger
from tourney.core.events import AnchorChanged, Event, PhaseBegun, Progress, Restarted
from tourney.core.log import MatchLog


class Story:
    def __init__(self, ledger: Ledger, log: MatchLog, trace: bool) -> None:
        self.n = log.n
        self.proposal: Sequence[int] = ()
        self.trace: dict[int, Sequence[int]] | None = {} if trace else None
        """If asked for: the last proposal made at each length of the log."""
        self.present: Sequence[int] = range(log.n)
        """The items in the run. The algorithm numbers them 0, 1, ..., and so do its findings."""
        self.phase = ""
        self.anchor: int | None = None
        self.progress = Progress(0, 0)
        self.findings: dict[str, Any] = {}
        self._ledger = ledger
        self._log = log

    def propose(self, ranking: Sequence[int]) -> None:
        self.proposal = ranking
        if self.trace is not None:
            self.trace[len(self._log)] = ranking

    def emit(self, event: Event) -> None:
        event.duel, event.match = self._ledger.duels, len(self._log)
        self._log.notices.append(event)
        self.follow(event)

    def follow(self, event: Event) -> None:
        match event:
            case PhaseBegun():
                self.phase = event.name
            case AnchorChanged():
                self.anchor = event.new
            case Progress():
                self.progress = event
            case Restarted():
                self.present, self.proposal, self.progress = event.items, (), Progress(0, 0)
                self.findings.clear()
