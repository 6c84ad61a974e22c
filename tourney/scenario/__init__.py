"""Scenario files, in TOML: one run with its script and what to expect, or an experiment of many runs."""

from tourney.formats.origin import Origin
from tourney.scenario.editors import json_schema
from tourney.scenario.expect import unmet_means
from tourney.scenario.files import bundled, read_document
from tourney.scenario.grid import Cell, cells
from tourney.scenario.scenario import Scenario, assemble, load
from tourney.scenario.schema import Document, is_experiment

__all__ = [
    "Cell",
    "Document",
    "Origin",
    "Scenario",
    "assemble",
    "bundled",
    "cells",
    "is_experiment",
    "json_schema",
    "load",
    "read_document",
    "unmet_means",
]
