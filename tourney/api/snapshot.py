"""A run at one moment."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tourney.engine.budget import Budget
from tourney.engine.events import Event
from tourney.engine.log import MatchLog
from tourney.engine.report import JudgeReport
from tourney.engine.standings import Standings


@dataclass(frozen=True)
class Snapshot:
    """Cheap to take, and unchanged by what happens later. Items are positions in `names`."""

    names: Sequence[str] = field(repr=False)
    state: str
    """"running", "paused" or "ended"."""
    duels: int
    matches: int
    seconds: float
    budget: Budget
    phase: str
    anchor: int | None
    proposal: Sequence[int] = field(repr=False)
    """The algorithm's best answer so far, best first. It may leave items out."""
    cleared: int
    claims: int
    failures: int
    cost: float
    left: int | None
    """About how many duels remain, if that can be said."""
    waiting: float
    """Seconds until the judge may be called again."""
    judge: JudgeReport
    _notices: int = field(repr=False)
    _log: MatchLog = field(repr=False)

    @property
    def notices(self) -> list[Event]:
        """Every event so far but the matches."""
        return self._log.notices[: self._notices]

    def standings(self) -> Standings:
        """Fits the matches so far. With many items, call it in a thread."""
        tally, cases = self._log.by_case(self.matches)
        return Standings(self.names, tally, cases=cases)
