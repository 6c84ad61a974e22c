"""What an algorithm can wait for."""

from collections.abc import Coroutine, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tourney.stats.arrays import Ints
from tourney.stats.rules import Rule


@dataclass(slots=True)
class Match:
    """Play a against b until the rule says stop. Answered with an Outcome."""

    a: int
    b: int
    rule: Rule
    fresh: bool = False
    """Prefer questions that a deterministic judge has not been asked. Such duels are no random sample."""

    @property
    def most(self) -> int:
        return self.rule.cap


class Outcome(NamedTuple):
    duels: int
    """Repeats from memory count here, though they are not charged."""
    share: float
    """a's share of the wins, with each tie settled by a coin."""
    decided: bool
    """Whether it ended at a boundary, not at the cap."""
    ties: int = 0
    skips: int = 0
    """Questions that were skipped or set aside. Each also counts as a tie."""
    dropped: int = 0
    """Duels that are no fair sample: the skips, and those answered only after a dropped call."""
    dropped_wins: int = 0

    @property
    def margin(self) -> float:
        return self.share - 0.5


class Totals(NamedTuple):
    """For each match of a round: a's wins, with ties settled by a coin, and what an Outcome says of drops."""

    wins: Ints
    dropped: Ints | int = 0
    dropped_wins: Ints | int = 0


@dataclass(slots=True)
class Round:
    """Many matches of fixed length. Answered with Totals."""

    a: Ints
    b: Ints
    duels: Ints

    @property
    def most(self) -> int:
        return int(self.duels.sum())


@dataclass(slots=True)
class Fork:
    """Run coroutines side by side. Answered with their results, in order."""

    coroutines: Sequence[Coroutine[Any, Any, Any]]
