"""Preferences given cell by cell."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from tourney.errors import InputError
from tourney.models.base import CYCLIC, TRANSITIVE, Index, Model, Values
from tourney.models.checks import item_names
from tourney.models.registry import kind
from tourney.stats.arrays import Floats, Ints

_NOISE = 1e-12  # of floating-point arithmetic
_ROUNDING = 0.01 + _NOISE  # two cells printed to two decimals can miss a sum of 1 by this much


class Matrix(Model):
    """p[i][j] is the chance that i beats j, a tie counting half. The diagonal is ignored."""

    def __init__(self, p: ArrayLike, names: Sequence[str] | None = None) -> None:
        chances = _square(p)
        self.n = len(chances)
        self.names = item_names(names, self.n)
        np.fill_diagonal(chances, 0.5)
        self._check(chances)
        self._margins: Floats = (chances - chances.T) / 2

    def _check(self, p: Floats) -> None:
        def cell(i: int, j: int) -> str:
            pair = f" ({self.names[i]!r} against {self.names[j]!r})" if self.names else ""
            return f"p[{i}][{j}]{pair} is {p[i, j]:g}"

        for i, j in np.argwhere(~((p >= 0) & (p <= 1))):
            raise InputError(f"{cell(i, j)}. Give the chance that the row beats the column, from 0 to 1.")
        for i, j in np.argwhere(abs(p + p.T - 1) > _ROUNDING):
            raise InputError(
                f"{cell(i, j)} and {cell(j, i)}, but they must sum to 1. Count a tie as half a win for each."
            )

    def margin(self, a: Index, b: Index) -> Values:
        return self._margins[a, b]

    @cached_property
    def order(self) -> Ints | None:
        """An order in which no item beats an earlier one. Of level items, the higher total goes first."""
        beats = self._margins > 0
        totals = self._margins.sum(axis=1)
        defeats = beats.sum(axis=0)  # by items not yet placed
        order = np.empty(self.n, dtype=np.int64)
        for place in range(self.n):
            unbeaten = np.flatnonzero(defeats == 0)
            if not unbeaten.size:
                return None
            order[place] = best = unbeaten[totals[unbeaten].argmax()]
            defeats -= beats[best]
            defeats[best] = -1
        return order

    @cached_property
    def properties(self) -> Mapping[str, bool]:
        """Checked over all triples of `order`, on first use."""
        if self.order is None:
            return CYCLIC
        d = self._margins[np.ix_(self.order, self.order)]
        holds = dict(TRANSITIVE)
        for j in range(1, self.n - 1):
            ij, jk, ik = d[:j, j, None], d[j, j + 1 :], d[:j, j + 1 :]
            holds["MST"] &= bool(np.all(ik >= np.minimum(ij, jk) - _NOISE))
            holds["SST"] &= bool(np.all(ik >= np.maximum(ij, jk) - _NOISE))
            holds["STI"] &= bool(np.all(ik <= ij + jk + _NOISE))
        return holds


def _square(p: ArrayLike) -> Floats:
    wanted = "p must be a square table of numbers, with a row and a column for each item"
    try:
        chances = np.array(p, dtype=np.float64)
    except (TypeError, ValueError):
        raise InputError(f"{wanted}, but its rows differ in length or hold something else.") from None
    if chances.ndim != 2 or chances.shape[0] != chances.shape[1] or not chances.size:
        raise InputError(f"{wanted}, but its shape is {chances.shape}.")
    return chances


@kind("matrix")
def matrix(p: list[list[float]], names: list[str] | None = None) -> Matrix:
    """The chance that each row beats each column, given in full."""
    return Matrix(p, names)
