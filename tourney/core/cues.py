"""One event of a simulated run's script."""

import math
from dataclasses import dataclass, fields

from tourney.errors import InputError, suggest

_NEEDS = {
    "join": {"item"},
    "withdraw": {"item"},
    "stall": {"item", "lasting"},
    "strength": {"item", "change"},
    "outage": {"lasting"},
    "budget": {"duels"},
}


@dataclass(frozen=True)
class Cue:
    """One event of a script. It happens after `at_duel` duels, or `at_seconds` into the run."""

    do: str
    """join, withdraw, stall, strength, outage or budget."""
    at_duel: int | None = None
    at_seconds: float | None = None
    item: str | int | None = None
    """By name."""
    lasting: float | None = None
    """Seconds of a stall or an outage."""
    change: float | None = None
    """What is added to the item's log-odds against everyone."""
    duels: int | None = None
    """The new budget."""

    def __post_init__(self) -> None:
        if self.do not in _NEEDS:
            raise InputError(f"A script cannot do {self.do!r}. {suggest(str(self.do), _NEEDS)}")
        given = {each.name for each in fields(self)[1:] if getattr(self, each.name) is not None}
        if len(given & {"at_duel", "at_seconds"}) != 1:
            raise InputError(f"Say when the {self.do} happens, with either at_duel or at_seconds.")
        if given - {"at_duel", "at_seconds"} != _NEEDS[self.do]:
            raise InputError(f"A {self.do} takes {' and '.join(sorted(_NEEDS[self.do]))}, and nothing else.")
        for name in given - {"item"}:
            value, whole = getattr(self, name), name in ("at_duel", "duels")
            if (
                not isinstance(value, int if whole else int | float)
                or not math.isfinite(value)
                or (value < 0 and name != "change")
            ):
                raise InputError(
                    f"The {self.do}'s {name} is {value!r}. Give a {'whole ' * whole}number, 0 or more."
                )
