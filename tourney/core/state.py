"""What an algorithm has said so far, and how its run ended."""

import enum
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tourney.core.events import AnchorChanged, Event, PhaseBegun, Progress, Restarted
from tourney.stats.arrays import Floats


class Ending(enum.Enum):
    """Why a run ended. The first word of each value is the result's `stopped`."""

    DONE = "done"
    BUDGET = "budget"
    MONEY = "budget of money"
    CAP = "budget of the algorithm's own"
    CYCLE = "cycle"
    ESTIMATED_CYCLE = "cycle in the estimates"
    EXHAUSTED = "exhausted"
    IMPLIED = "exhausted by implication"
    ONLY_SKIPS_LEFT = "exhausted but for skips"
    DROPPED = "dropped"
    INTERRUPTED = "interrupted"
    FAILED = "failed"

    @property
    def stopped(self) -> str:
        return self.value.split()[0]


@dataclass(slots=True)
class Findings:
    """What a ranking cannot say. An algorithm sets these on `arena.findings`."""

    risk: float | None = None
    """Its chance of being wrong, if that is not δ."""
    assumes: Sequence[str] | None = None
    """What its guarantee assumes, if that depends on the settings."""
    cycle: Sequence[int] = ()
    """Items that each beat the next, and the last the first."""
    blocked: Sequence[int] = ()
    """The pair whose dropped calls held up the proof."""
    probabilities: Floats | None = None
    chances: Callable[[], Floats] | None = None
    """Each item's chance of being best. It is worked out only if someone looks."""
    unchecked: bool = False
    """Whether each answer was taken as final."""
    left: Callable[[], int] | None = None
    """About how many duels remain."""


@dataclass(slots=True)
class RunState:
    """The engine keeps one up to date. A replay builds the same by following the stored events."""

    present: Sequence[int]
    """The items in play."""
    proposal: Sequence[int] = ()
    """The best answer so far, best first. It may leave items out."""
    phase: str = ""
    anchor: int | None = None
    cleared: int = 0
    claims: int = 0
    findings: Findings = field(default_factory=Findings)

    def follow(self, event: Event) -> None:
        match event:
            case PhaseBegun():
                self.phase = event.name
            case AnchorChanged():
                self.anchor = event.new
            case Progress():
                self.cleared, self.claims = event.cleared, event.claims
            case Restarted():
                self.present, self.proposal, self.findings = event.items, (), Findings()
                self.cleared = self.claims = 0
