"""Whether a script can be played, and when each of its cues comes due."""

import asyncio
from collections.abc import Callable, Sequence

import anyio

from tourney.core.cues import Cue
from tourney.engine.ledger import UNLIMITED, Ledger
from tourney.errors import InputError, suggest

MOVES = ("join", "withdraw")
_AT_ONCE = ("stall", "outage")  # the others wait for the duels under way


class Script:
    """Calls `act` with each cue when the run reaches it, and keeps the ledger from running past one."""

    def __init__(self, cues: Sequence[Cue], ledger: Ledger, act: Callable[[Cue], None]) -> None:
        self.missed = len(cues)
        self._ledger, self._act = ledger, act
        self._by_duel = [(cue.at_duel, cue) for cue in cues if cue.at_duel is not None]
        self._by_time = sorted(
            (cue for cue in cues if cue.at_duel is None), key=lambda cue: cue.at_seconds or 0
        )
        self._set_barrier()

    async def follow_clock(self) -> None:
        began = asyncio.get_running_loop().time()
        for cue in self._by_time:
            await anyio.sleep_until(began + (cue.at_seconds or 0))
            if cue.do in _AT_ONCE:
                self._play(cue)
            else:
                self._by_duel.append((self._ledger.duels + self._ledger.reserved, cue))
                self._set_barrier()

    def fire(self) -> bool:
        """Act on every cue that the run has reached. False if there was none."""
        missed = self.missed
        while self._by_duel and self._by_duel[0][0] <= self._ledger.duels:
            self._play(self._by_duel.pop(0)[1])
        self._set_barrier()
        return self.missed < missed

    def _play(self, cue: Cue) -> None:
        self.missed -= 1
        self._act(cue)

    def _set_barrier(self) -> None:
        self._by_duel.sort(key=lambda due: due[0])
        self._ledger.barrier = self._by_duel[0][0] if self._by_duel else UNLIMITED


def starters(script: Sequence[Cue], names: Sequence[str], latency: float) -> list[int]:
    """The items that are there at the start. Refuses a script that cannot be played."""
    if not all(isinstance(cue, Cue) for cue in script):
        raise InputError("script must be a list of tourney.Cue.")
    for cue in script:
        if cue.item is not None and str(cue.item) not in names:
            raise InputError(
                f"The script names no item of the model: {cue.item!r}. {suggest(str(cue.item), names[:50])}"
            )
        if cue.at_seconds is not None and not latency:
            raise InputError(
                "Without latency no time passes, so at_seconds never comes. Set latency, or use at_duel."
            )
    moves = [cue for cue in script if cue.do in MOVES]
    if len({move.at_duel is None for move in moves}) > 1:
        raise InputError(
            "Time every join and withdrawal by at_duel, or all by at_seconds, so that their order is known."
        )
    moves = sorted(moves, key=lambda move: move.at_duel or move.at_seconds or 0)
    first_moves = {str(move.item): move.do for move in reversed(moves)}
    at_start = [item for item, name in enumerate(names) if first_moves.get(name) != "join"]
    if len(at_start) < 2:
        raise InputError(
            "The run would start with fewer than two items. Let two be there from the beginning."
        )
    present = {names[item] for item in at_start}
    for move in moves:
        if (str(move.item) in present) == (move.do == "join"):
            raise InputError(f"{move.item!r} would {move.do} twice in a row. Remove one of the two.")
        present ^= {str(move.item)}
        if not present:
            raise InputError("The script withdraws every item. Leave at least one.")
    return at_start
