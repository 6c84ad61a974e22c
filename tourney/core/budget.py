"""What a run may spend."""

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
