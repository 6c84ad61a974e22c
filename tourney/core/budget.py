"""What a run may spend, and what it has spent."""

import math
import numbers
from collections.abc import Sequence
from dataclasses import dataclass

from tourney.core.judge import Usage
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

    def __init__(
        self, budget: Budget, plans: Sequence[int] = (), concurrency: Sequence[Sequence[int]] = ((0, 1),)
    ) -> None:
        self.budget = budget
        self.plans = plans
        """The budgets of a resumed run. It must plan for each in turn to ask the same questions again."""
        self._concurrency = concurrency
        self.misses = 0
        """Questions that were skipped or set aside."""
        self.cost = 0.0
        self.input_tokens = self.output_tokens = 0
        self.duels = 0
        self.reserved = 0
        self.barrier = UNLIMITED
        """The duel at which a script next steps in."""

    def pay(self, usage: Usage) -> None:
        self.cost += usage.cost
        self.input_tokens += usage.input_tokens
        self.output_tokens += usage.output_tokens

    @property
    def concurrency(self) -> int:
        """What to plan for. A resumed run replays its stored answers under the concurrency that they had."""
        if len(self._concurrency) == 1:
            return self._concurrency[0][1]
        return next(each for since, each in reversed(self._concurrency) if since <= self.duels + self.misses)

    @property
    def left(self) -> int:
        limit = self.budget.duels
        return max(0, (UNLIMITED if limit is None else limit) - self.duels - self.reserved)

    @property
    def may_issue(self) -> bool:
        taken, limit = self.duels + self.reserved, self.budget.duels
        return taken < self.barrier and (limit is None or taken < limit)
