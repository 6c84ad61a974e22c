"""Preferences given cell by cell."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from numpy.typing import ArrayLike

from tourney.models.base import Index, Model, Values
from tourney.models.checks import item_names
from tourney.models.registry import kind
from tourney.stats.arrays import Ints
from tourney.stats.transitivity import margin_table, square, transitivity, true_order


class Matrix(Model):
    """p[i][j] is the chance that i beats j, a tie counting half. The diagonal is ignored."""

    def __init__(self, p: ArrayLike, names: Sequence[str] | None = None) -> None:
        chances = square(p)
        self.n = len(chances)
        self.names = item_names(names, self.n)
        self._margins = margin_table(chances, self.names)

    def margin(self, a: Index, b: Index) -> Values:
        return self._margins[a, b]

    @cached_property
    def order(self) -> Ints | None:
        return true_order(self._margins)

    @cached_property
    def properties(self) -> Mapping[str, bool]:
        """Checked over all triples, on first use."""
        return {name: triple is None for name, triple in transitivity(self).items()}


@kind("matrix")
def matrix(p: list[list[float]], names: list[str] | None = None) -> Matrix:
    """The chance that each row beats each column, given in full."""
    return Matrix(p, names)
