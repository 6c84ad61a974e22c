"""All that a panel may draw from. A live run, a replay and a race all give the same."""

from dataclasses import dataclass

from textual.message import Message

from tourney.results.snapshot import Snapshot
from tourney.results.standings import Standings
from tourney.stats.arrays import Ints


@dataclass(frozen=True)
class Frame:
    """Panels have `show(frame)`. After a seek or a restart, `now` is earlier than before or has another log."""

    now: Snapshot
    algorithm: str
    goal: str
    standings: Standings | None
    """The latest fit, which may lag a little. The same object until the next is ready."""
    truth: Ints | None
    """Each item's true rank, if the run is simulated and the user has asked to see it."""


@dataclass
class ItemChosen(Message):
    item: int


@dataclass
class MatchChosen(Message):
    match: int
    """Its place in the log."""
