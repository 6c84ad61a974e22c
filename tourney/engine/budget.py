"""What a run may spend, and what it has spent."""

import math
import numbers
from dataclasses import dataclass

from tourney.errors import InputError


@dataclass(frozen=True)
class Budget:
    """Limits on a run. The first one reached ends it, with its best answer so far."""

    duels: int | None = None
    cost: float | None = None
    seconds: float | None = None

    def __post_init__(self) -> None:
        for name, limit in vars(self).items():
            if limit is None:
                continue
            if isinstance(limit, bool) or not isinstance(limit, numbers.Real) or not 0 <= limit < math.inf:  # type: ignore[operator]
                raise InputError(f"The budget's {name} is {limit!r}. Give a number, 0 or more.")
        if self.duels is not None:
            if self.duels != int(self.duels):
                raise InputError(f"The budget's duels is {self.duels!r}. Give a whole number.")
            object.__setattr__(self, "duels", int(self.duels))


UNLIMITED = 2**62


def default_duels(goal: str, n: int) -> int:
    """The budget of an algorithm that would otherwise never stop."""
    return 4 * n if goal == "winner" else n * math.ceil(math.log2(n))


class Ledger:
    """A duel is reserved before its call goes out, so no concurrency can overshoot the budget."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.duels = 0
        self.reserved = 0

    @property
    def left(self) -> int:
        limit = self.budget.duels
        return (UNLIMITED if limit is None else limit) - self.duels - self.reserved
