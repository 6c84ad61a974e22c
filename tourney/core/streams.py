"""All of a run's randomness. Each draw has its own key, so the order of events changes none."""

import hashlib
import struct
from typing import Any

import numpy as np

_KEY = struct.Struct("<3q")
_DRAW = struct.Struct("<4I")


def tiebreak(seed: int, n: int) -> Any:
    """The order of items with equal scores."""
    return np.random.default_rng(np.random.SeedSequence(seed).spawn(2)[1]).permutation(n)


class Streams:
    """The draws of one run. A `salt` gives a later run with the same seed draws of its own."""

    def __init__(self, seed: int, salt: int = 0) -> None:
        algorithm, _, matches = np.random.SeedSequence(seed, spawn_key=(salt,) if salt else ()).spawn(3)
        self.algorithm = np.random.default_rng(algorithm)
        self._hash = hashlib.blake2b(f"{seed}:{salt or ''}".encode(), digest_size=_DRAW.size)
        self._philox = np.random.Philox(matches)
        start: Any = self._philox.state
        words = {part: array.tolist() for part, array in start["state"].items()}
        self._start = start | {"state": words, "buffer": [0] * 4}  # lists load faster than arrays
        self._match = np.random.Generator(self._philox)

    def duel(self, low: int, high: int, repeat: int) -> tuple[int, ...]:
        """Four independent 32-bit numbers, for a duel's seat, case, tie coin and judge.

        A hash, not a generator: stored runs must find the same draws under every numpy.
        """
        keyed = self._hash.copy()
        keyed.update(_KEY.pack(low, high, repeat))
        return _DRAW.unpack(keyed.digest())

    def question(self, low: int, high: int, number: int) -> int:
        """The seed for a deterministic judge, which belongs to the question and not to the repeat."""
        return self.duel(low, high, -1 - number)[3]

    def match(self, number: int) -> np.random.Generator:
        """The stream of one simulated match. It is valid until the next call."""
        self._start["state"]["counter"][3] = number
        self._philox.state = self._start
        return self._match
