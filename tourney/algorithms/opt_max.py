"""The public path of PRUNE."""

from tourney.algorithms.falahatgar.opt_max import prune

__all__ = ["prune"]
