"""Tells a key that was pressed from one that is held. Terminals report no release, only repeats."""

import asyncio
import math
from collections.abc import Callable
from time import monotonic

REPEAT_SECONDS = 0.11  # a held key repeats faster than this
HOLD_SECONDS = 0.8  # and starts to repeat sooner than this


class KeyRepeatFilter:
    """Drops a held key's repeats, by their timing alone."""

    def __init__(self) -> None:
        self._key = ""
        self._when = -math.inf
        self._pending: asyncio.TimerHandle | None = None

    def press(self, key: str, act: Callable[[], None]) -> None:
        """Act once for a held key. What may be its first repeat waits to see whether a second follows."""
        now = monotonic()
        gap = now - self._when if key == self._key else math.inf
        self._key, self._when = key, now
        if gap >= HOLD_SECONDS:
            act()
        elif gap >= REPEAT_SECONDS:
            self._pending = asyncio.get_running_loop().call_later(REPEAT_SECONDS, act)
        elif self._pending:
            self._pending.cancel()
