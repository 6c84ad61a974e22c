"""Algorithms, each a coroutine on an arena. A module in this folder registers its own."""

from tourney.algorithms.catalog import Algorithm, algorithm, find, registry

__all__ = ["Algorithm", "algorithm", "find", "registry"]
