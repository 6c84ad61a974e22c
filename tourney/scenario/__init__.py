"""Scenario files: a model or real items and their judge, an algorithm, a budget and what to expect, in TOML."""

from tourney.scenario.files import bundled
from tourney.scenario.scenario import Scenario, load

__all__ = ["Scenario", "bundled", "load"]
