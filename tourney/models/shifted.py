"""A model whose items can change strength during a run."""

from collections.abc import Mapping

import numpy as np

from tourney.models.base import Index, Model, Values
from tourney.stats.arrays import Ints


class Shifted(Model):
    """Another model, with a shift added to each item's log-odds. The other model is never changed."""

    def __init__(self, base: Model) -> None:
        self.n, self.names, self.features, self.has_ties = base.n, base.names, base.features, base.has_ties
        self.changed = False
        self._base = base
        self._shifts = np.zeros(base.n)

    def shift(self, item: int, change: float) -> None:
        """Add to the item's log-odds against everyone."""
        self._shifts[item] += change
        self.changed = True

    def margin(self, a: Index, b: Index) -> Values:
        margin = self._base.margin(a, b)
        if not self.changed:
            return margin
        pull = np.tanh(np.clip(self._shifts[a] - self._shifts[b], -30, 30) / 2)
        return (margin + pull / 2) / (1 + 2 * margin * pull)  # log-odds add as the arguments of tanh do

    def tie_chance(self, a: Index, b: Index) -> Values:
        return np.minimum(self._base.tie_chance(a, b), 1 - 2 * abs(self.margin(a, b)))

    @property
    def order(self) -> Ints | None:
        return None if self.changed else self._base.order

    @property
    def properties(self) -> Mapping[str, bool]:
        return {} if self.changed else self._base.properties
