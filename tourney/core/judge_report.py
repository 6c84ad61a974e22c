"""How the judge has behaved."""

import math
from dataclasses import dataclass


@dataclass(frozen=True)
class JudgeReport:
    first: int = 0
    """Duels won by the item shown first. A model that plays whole matches has no seats."""
    second: int = 0
    ties: int = 0
    skipped: int = 0
    failures: int = 0
    cost: float = 0.0
    input_tokens: int = 0
    output_tokens: int = 0
    set_aside: int = 0
    """Questions that were refused, or failed for good."""
    dropped: int = 0
    """Duels whose first call failed after it may have seen them, and that a proof therefore cannot use."""
    repeats_itself: bool = False
    """Whether it was found to, without having been declared `deterministic`."""
    never_changed: bool = False
    """Whether it repeated every answer, without showing if it is noiseless or cached."""

    @property
    def first_seat_rate(self) -> float | None:
        """Among the duels that had a winner."""
        return self.first / (self.first + self.second) if self.first + self.second else None

    @property
    def seat_biased(self) -> bool:
        """Seats are random, so a fair judge strays this far in at most 1 run in 100 (Hoeffding)."""
        return (self.first - self.second) ** 2 > 2 * math.log(200) * (self.first + self.second)

    @property
    def went_by_seat(self) -> bool:
        """Whether one seat won nearly every duel. A fair judge gives one seat all of 7 in 1 run in 64."""
        fewer, more = sorted((self.first, self.second))
        return (fewer == 0 and more >= 7) or (self.seat_biased and more >= 4 * fewer)
