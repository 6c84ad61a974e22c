"""Matches already played, whatever file they came from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tourney.stats.arrays import Bools, Ints
from tourney.stats.tally import Tally
from tourney.storage.reading import StoredRun

SIDES = ("left", "right", "tie")
"""Who won a duel, in the order of a tally's wins, losses and ties."""
Match = tuple[str, str, str] | tuple[str, str, str, float]
"""Two names, one of SIDES and, in a log with graded scores, the first one's share."""


@dataclass(frozen=True)
class Log:
    """What every reader of matches returns, and what a fit starts from. It holds no scores."""

    names: list[str]
    tally: Tally
    """One row for each ordered pair, ground and case. `a` had the first seat."""
    matches: Callable[[], Iterator[list[Match]]] = field(repr=False)
    """Batches of single duels, in the order of the file."""
    seated: bool = True
    """False if the order of a pair says nothing of seats."""
    neutral: Bools | None = None
    """The tally's rows in which neither side was at home."""
    cases: Ints | None = None
    """A case number for each of the tally's rows."""
    adaptive: bool = False
    """Whether earlier results chose the pairs, as in a journal."""
    read: int = 0
    used: int = 0
    notes: list[str] = field(default_factory=list)
    """Why rows were skipped, and what else the reader of the standings should know."""
    path: Path | None = None
    """The file that it came from, which an export must spare."""
    case_columns: Callable[[], list[dict[str, str]]] = field(default=list, repr=False)
    """What the file says of each case, in the order of their numbers."""
    run: StoredRun | None = field(default=None, repr=False)
    """If it came from a journal."""

    @property
    def skipped(self) -> int:
        return self.read - self.used
