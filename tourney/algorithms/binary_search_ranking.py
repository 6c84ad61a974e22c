"""The public path of RANK-CHECK."""

from tourney.algorithms.falahatgar.binary_search_ranking import rank_check

__all__ = ["rank_check"]
