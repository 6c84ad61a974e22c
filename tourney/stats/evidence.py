"""Evidence about p, the chance that a rival beats the item placed above it.

`clearing` and `unseating` are e-values and carry the guarantee. `prior` and `bet` only decide
what to bet on and what to play next: if they are wrong, a run is longer but no less sound.
"""

import math

import numpy as np

from tourney.stats.arrays import Floats, Ints

_EM_STEPS = 3
_FLAT_WEIGHT = 3.0  # in rivals
_FLAT_AHEAD = 0.1  # the share of the flat prior on a rival being ahead
_MOST_POOLED = 2000


class Chances:
    """A few values that p may take, closest together around 1/2 + ε."""

    def __init__(self, epsilon: float) -> None:
        null = 0.5 + epsilon
        gaps = epsilon * math.sqrt(2) ** np.arange(-1, 2 * math.log2((null - 0.05) / epsilon))
        below = [0.01, *(null - gaps[::-1]), null - epsilon / 2]
        above = [null, *(null + (1 - null) * np.geomspace(min(2 * epsilon, 0.3), 0.8, 3))]
        self.values = np.array(below + above)
        self.ahead = self.values > 0.5 + epsilon / 4
        self._below = len(below)
        self._logs = np.log([self.values, 1 - self.values])
        self._bets = self._logs[:, : self._below] - np.log([[null], [1 - null]])
        # A close rival takes longest to clear, so a bet that suits it saves the most.
        rate = self._bets[0] * below + self._bets[1] * (1 - np.array(below))
        self._stakes = 1 / np.maximum(rate, 2 * epsilon**2)
        self._flat = np.where(
            self.ahead, _FLAT_AHEAD / self.ahead.sum(), (1 - _FLAT_AHEAD) / (~self.ahead).sum()
        )

    def likelihood(self, wins: Ints, duels: Ints) -> Floats:
        """One row a rival, one column a value of p, scaled to a largest entry of 1."""
        logs = _counts(wins, duels) @ self._logs
        return np.asarray(np.exp(np.maximum(logs - logs.max(axis=1, keepdims=True), -500)))

    def prior(self, likelihood: Floats, start: Floats | None = None) -> Floats:
        """How p is spread over these rivals, so that each teaches us about the others."""
        sample = likelihood[:: len(likelihood) // _MOST_POOLED + 1]
        prior = self._flat if start is None else start
        for _ in range(_EM_STEPS):
            counts = prior * ((1 / (sample @ prior)) @ sample)
            prior = (counts + _FLAT_WEIGHT * self._flat) / (len(sample) + _FLAT_WEIGHT)
        return prior

    def bet(self, posterior: Floats) -> Floats:
        """Weights over the values below 1/2 + ε, each row summing to 1."""
        weights = posterior[:, : self._below] * self._stakes
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def best_gain(self, bet: Floats) -> Floats:
        """What one lost duel of the rival adds to the log of the clearing e-value."""
        return np.asarray(np.log(bet @ np.exp(self._bets[1])))

    def clearing(self, bet: Floats, wins: Ints, duels: Ints) -> Floats:
        """The log e-value against p ≥ 1/2 + ε, from duels played after the bet was placed."""
        return np.asarray(np.logaddexp.reduce(np.log(bet) + _counts(wins, duels) @ self._bets, axis=1))

    def unseating(self, wins: Ints, duels: Ints) -> Floats:
        """The log e-value against p ≤ 1/2. Its weights are fixed, so it can use a pair's whole record."""
        ratios = _counts(wins, duels) @ (self._logs[:, self.ahead] + math.log(2))
        return np.asarray(np.logaddexp.reduce(ratios, axis=1) - math.log(ratios.shape[1]))


def _counts(wins: Ints, duels: Ints) -> Floats:
    return np.array([wins, duels - wins], dtype=float).T
