"""The public path of COMPARE."""

from tourney.algorithms.falahatgar.compare import Level, compare

__all__ = ["Level", "compare"]
