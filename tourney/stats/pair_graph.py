"""The graph of pairs that have met, and the linear systems that a fit solves on it."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from tourney.stats.arrays import Floats, Ints
from tourney.stats.tally import Tally

if TYPE_CHECKING:
    from scipy.sparse import csr_array

DENSE_ITEMS = 400  # up to here an n×n inverse is affordable


class PairGraph:
    """Items as nodes, and an edge for each row of `pairs`. An island is a connected component."""

    def __init__(self, tally: Tally) -> None:
        from scipy.sparse.csgraph import connected_components

        self.n = tally.n
        self.pairs = tally.by_pair()
        self._row_starts = np.searchsorted(self.pairs.a, np.arange(self.n + 1))
        self._firsts = np.flatnonzero(np.diff(self._row_starts))  # the items that are some pair's a
        _, labels = connected_components(self.sparse(np.ones(len(self.pairs.a))), connection="weak")
        self.islands: Ints = labels.astype(np.int64)
        self.island_size: Ints = np.bincount(self.islands)[self.islands]

    def sparse(self, weights: Floats) -> "csr_array[np.float64]":
        """The upper triangle of the weighted adjacency matrix."""
        from scipy.sparse import csr_array

        return csr_array((weights, self.pairs.b, self._row_starts), shape=(self.n, self.n))

    def degrees(self, weights: Floats) -> Floats:
        """Each item's sum over its pairs."""
        as_a, as_b = self._sums(weights)
        return as_a + as_b

    def net(self, flows: Floats) -> Floats:
        """Each item's sum over its pairs, with the sign turned where it is b."""
        as_a, as_b = self._sums(flows)
        return as_a - as_b

    def _sums(self, values: Floats) -> tuple[Floats, Floats]:
        as_a, as_b = np.zeros(self.n), np.zeros(self.n)
        as_a[self._firsts] = np.add.reduceat(values, self._row_starts[self._firsts])
        np.add.at(as_b, self.pairs.b, values)
        return as_a, as_b

    def centred(self, values: Floats) -> Floats:
        """The values, less the mean of each one's island."""
        return values - np.bincount(self.islands, values)[self.islands] / self.island_size


class Laplacian:
    """The graph's weighted Laplacian plus `ridge` on the diagonal: the precision matrix of the scores."""

    def __init__(self, graph: PairGraph, weights: Floats, ridge: float) -> None:
        self.graph = graph
        self.weights = weights
        self.ridge = ridge
        self.degrees = graph.degrees(weights)
        self.diagonal = self.degrees + ridge
        self._stiff = False

    def dense(self) -> Floats:
        matrix = np.diag(self.diagonal)
        pairs = self.graph.pairs
        matrix[pairs.a, pairs.b] = matrix[pairs.b, pairs.a] = -self.weights
        return matrix

    def solve(self, target: Floats, tolerance: float) -> Floats:
        """Solve for a target that sums to zero on each island, as the solution then does."""
        n = self.graph.n
        if n <= 150:  # beyond this, iterating is faster
            return self.graph.centred(np.asarray(np.linalg.solve(self.dense(), target), dtype=np.float64))
        solution = np.zeros(n)
        if not self._stiff:
            solution, unfinished = self._iterate(target, solution, lambda v: v / self.diagonal, tolerance, 30)
            self._stiff = unfinished
        if self._stiff:
            solution, _ = self._iterate(target, solution, self._solve_on_tree, tolerance, 500)
        return self.graph.centred(solution)

    def _iterate(
        self, target: Floats, start: Floats, guess: Callable[[Floats], Floats], tolerance: float, limit: int
    ) -> tuple[Floats, bool]:
        """Conjugate gradients, with rows scaled so that a much-played item cannot hide the others' error."""
        from scipy.sparse.linalg import LinearOperator, cg

        upper = self.graph.sparse(self.weights)
        lower = upper.T
        root = np.sqrt(self.diagonal)

        def product(scaled: Floats) -> Floats:
            values = scaled / root
            return np.asarray(scaled - (upper @ values + lower @ values) / root)

        def precondition(scaled: Floats) -> Floats:
            return root * guess(root * scaled)

        shape = (self.graph.n, self.graph.n)
        matrix = LinearOperator(shape, product, dtype=np.float64)
        inverse = LinearOperator(shape, precondition, dtype=np.float64)
        scaled, status = cg(matrix, target / root, start * root, rtol=tolerance, maxiter=limit, M=inverse)
        return scaled / root, status != 0

    @cached_property
    def _solve_on_tree(self) -> Callable[[Floats], Floats]:
        """An exact solver for the heaviest spanning forest, which holds the chains that stall iteration."""
        from scipy.sparse import csc_array, diags_array
        from scipy.sparse.csgraph import dijkstra, minimum_spanning_tree
        from scipy.sparse.linalg import splu

        tree = minimum_spanning_tree(self.graph.sparse(-self.weights))
        _, roots = np.unique(self.graph.islands, return_index=True)
        depth = dijkstra(abs(tree), directed=False, indices=roots, unweighted=True, min_only=True)
        order = np.argsort(-depth)  # eliminating leaves first adds no entries
        back = np.argsort(order)
        matrix = csc_array(tree + tree.T + diags_array(self.diagonal))[order][:, order]
        factors = splu(csc_array(matrix), permc_spec="NATURAL", diag_pivot_thresh=0, relax=1, panel_size=1)
        return lambda target: np.asarray(factors.solve(target[order])[back], dtype=np.float64)
