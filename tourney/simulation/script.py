"""Things that happen to a run from outside, at a given duel or time."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import anyio

from tourney.core.budget import UNLIMITED, Ledger


@dataclass(frozen=True)
class Scheduled:
    """Exactly one of `duel` and `seconds` says when. `act` makes it happen."""

    duel: int | None
    seconds: float | None
    act: Callable[[], None]
    clean: bool
    """Whether the duels under way must finish first."""


class Script:
    def __init__(self, cues: Sequence[Scheduled], ledger: Ledger) -> None:
        self._ledger = ledger
        self._by_duel = sorted(
            ((cue.duel, cue) for cue in cues if cue.duel is not None), key=lambda due: due[0]
        )
        self._by_time = sorted((cue for cue in cues if cue.duel is None), key=lambda cue: cue.seconds or 0)
        self.present = bool(cues)
        self.missed = len(cues)
        self._set_barrier()

    async def follow_clock(self) -> None:
        began = asyncio.get_running_loop().time()
        for cue in self._by_time:
            await anyio.sleep_until(began + (cue.seconds or 0))
            if cue.clean:
                self._by_duel.append((self._ledger.duels + self._ledger.reserved, cue))
                self._by_duel.sort(key=lambda due: due[0])
                self._set_barrier()
            else:
                self._act(cue)

    def fire(self) -> bool:
        """Act on every cue that the run has reached. False if there was none."""
        fired = False
        while self._by_duel and self._by_duel[0][0] <= self._ledger.duels:
            self._act(self._by_duel.pop(0)[1])
            fired = True
        self._set_barrier()
        return fired

    def _act(self, cue: Scheduled) -> None:
        self.missed -= 1
        cue.act()

    def _set_barrier(self) -> None:
        self._ledger.barrier = self._by_duel[0][0] if self._by_duel else UNLIMITED
