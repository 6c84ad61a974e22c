"""What a viewer can learn about a run. Items are positions in the run's list of names."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Event:
    duel: int = field(default=0, kw_only=True)
    """How many duels had been played."""
    match: int = field(default=0, kw_only=True)
    """How many matches had been logged."""


@dataclass(slots=True)
class MatchPlayed(Event):
    a: int
    b: int
    wins: int
    losses: int
    ties: int


@dataclass(slots=True)
class PhaseBegun(Event):
    name: str
    items: tuple[int, ...] = ()
    """Those that take part, if it says. An item eliminated in an earlier phase may be among them."""


@dataclass(slots=True)
class AnchorChanged(Event):
    """The item to beat is now `new`."""

    old: int | None
    new: int
    reason: str = ""


@dataclass(slots=True)
class Eliminated(Event):
    items: tuple[int, ...]
    by: int | None = None


@dataclass(slots=True)
class Placed(Event):
    """An item has its final place, counted from 0 at the top."""

    item: int
    place: int


@dataclass(slots=True)
class Merged(Event):
    """A merge sort has put these items in order, best first."""

    items: tuple[int, ...]


@dataclass(slots=True)
class Binned(Event):
    """A search has found the item level with this anchor, or else just above it. None is the bottom."""

    item: int
    anchor: int | None
    level: bool


@dataclass(slots=True)
class Progress(Event):
    """How many of the claims that make up a guarantee are proven."""

    cleared: int
    claims: int


@dataclass(slots=True)
class Weighed(Event):
    """Where the most threatened claim stands: that `rival` does not beat `item` by more than ε."""

    item: int
    rival: int
    wins: int
    """The rival's, in the whole run."""
    duels: int
    clearing: float
    """The evidence for the claim, as a share of what this rehearsal or attempt needs."""
    unseating: float
    """The evidence that the rival is better, as a share of what would prove it."""


@dataclass(slots=True)
class CallFailed(Event):
    first: int
    second: int
    cause: str
    wait: float | None
    """Seconds until it is tried again. None if it will not be."""


@dataclass(slots=True)
class SetAside(Event):
    """The run goes on without an answer to this question."""

    first: int
    second: int
    case: int
    cause: str


@dataclass(slots=True)
class Scripted(Event):
    """The run's script has stepped in."""

    do: str
    item: str
    """By name, or empty."""
    amount: float
    """The seconds, the change in strength, or the duels."""

    @property
    def text(self) -> str:
        return {
            "join": f"{self.item} joins",
            "withdraw": f"{self.item} withdraws",
            "stall": f"{self.item} stalls for {self.amount:g} s",
            "strength": f"{self.item} gets {'stronger' if self.amount > 0 else 'weaker'} by {abs(self.amount):g}",
            "outage": f"the judge is down for {self.amount:g} s",
            "budget": f"the budget becomes {self.amount:.0f} duels",
        }[self.do]


@dataclass(slots=True)
class Restarted(Event):
    """The algorithm starts again among these items. Its earlier eliminations and places no longer hold."""

    items: tuple[int, ...]


@dataclass(slots=True)
class RunEnded(Event):
    stopped: str


@dataclass(slots=True)
class Compared(Event):
    """Where a candidate stands against its baseline."""

    share: float
    low: float
    high: float
    """The candidate's share so far, and its interval."""
    bounds: tuple[float, float]
    """It passes on proof that its share is above the first, and fails on proof that it is below the second."""
    passing: float
    failing: float
    """The evidence for each, as a share of what decides. Either may be below 0."""
