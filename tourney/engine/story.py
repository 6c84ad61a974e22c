"""What an algorithm has said so far."""

from collections.abc import Sequence
from typing import Any

from tourney.engine.budget import Ledger
from tourney.engine.events import AnchorChanged, Event, PhaseBegun, Progress
from tourney.engine.log import MatchLog


class Story:
    def __init__(self, ledger: Ledger, log: MatchLog) -> None:
        self.proposal: Sequence[int] = ()
        self.phase = ""
        self.anchor: int | None = None
        self.progress = Progress(0, 0)
        self.findings: dict[str, Any] = {}
        self._ledger = ledger
        self._log = log

    def emit(self, event: Event) -> None:
        event.duel, event.match = self._ledger.duels, len(self._log)
        self._log.notices.append(event)
        match event:
            case PhaseBegun():
                self.phase = event.name
            case AnchorChanged():
                self.anchor = event.new
            case Progress():
                self.progress = event
