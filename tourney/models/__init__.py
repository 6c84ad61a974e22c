"""Simulated preferences and their ground truth: the chance that each item beats each other.

A model gives chances and plays no duel. It may use only `stats` and `errors`, so those that are read from
files are in `formats`. Algorithms never see a model.
"""

from tourney.models.base import Model
from tourney.models.bradley_terry import BradleyTerry
from tourney.models.contextual import Contextual
from tourney.models.cycle import Cycle
from tourney.models.falahatgar import BiasedCoin, Constant, GroupsOfFive, Jigsaw, NoSTI, Staircase
from tourney.models.mallows import Mallows
from tourney.models.matrix import Matrix
from tourney.models.parwis import parwis_level, parwis_uniform
from tourney.models.registry import kind, kinds

__all__ = [
    "BiasedCoin",
    "BradleyTerry",
    "Constant",
    "Contextual",
    "Cycle",
    "GroupsOfFive",
    "Jigsaw",
    "Mallows",
    "Matrix",
    "Model",
    "NoSTI",
    "Staircase",
    "kind",
    "kinds",
    "parwis_level",
    "parwis_uniform",
]
