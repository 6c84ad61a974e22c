"""Scenario files: a model, an algorithm, a budget and the outcome to expect, in TOML."""

from tourney.scenario.files import bundled
from tourney.scenario.scenario import Scenario, load

__all__ = ["Scenario", "bundled", "load"]
