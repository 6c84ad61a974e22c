"""A worker's job: some runs of one cell, each played as a single run would be."""

import asyncio
import platform
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import scipy

from tourney import __version__
from tourney.errors import TourneyError
from tourney.experiment.curves import Sums
from tourney.experiment.plan import run_seed
from tourney.experiment.store import COLUMNS
from tourney.scenario import Document, Origin, Scenario, assemble
from tourney.simulation.clock import run_in_virtual_time

VERSIONS = f"tourney {__version__} numpy {np.__version__} scipy {scipy.__version__} python {platform.python_version()}"


@dataclass(frozen=True)
class Batch:
    path: Path
    document: Document
    seed: int  # the experiment's
    runs: range
    curve_length: int | None


@dataclass
class Outcome:
    rows: list[tuple[Any, ...]]
    sums: Sums | None = None
    seconds: float = 0.0
    error: str | None = None
    """Why the run after the last row failed. It is text because a user's exception may not pickle."""


def play_batch(batch: Batch) -> Outcome:
    outcome, start = Outcome([]), time.perf_counter()
    try:
        with asyncio.Runner() as shared:
            for run in batch.runs:
                seed, trace = run_seed(batch.seed, run), batch.curve_length is not None
                scenario = assemble(batch.document, Origin(batch.path), seed=seed, trace=trace)
                # A virtual clock starts at 0 for each run, or its rounding would depend on the batch.
                play = run_in_virtual_time if scenario.virtual else shared.run
                play(_record(scenario, run, batch.curve_length, outcome))
    except TourneyError as error:
        outcome.error = str(error)
    except (Exception, SystemExit) as error:
        outcome.error = f"{type(error).__name__}: {error}"
    outcome.seconds = time.perf_counter() - start
    return outcome


async def _record(scenario: Scenario, run: int, curve_length: int | None, outcome: Outcome) -> None:
    result = await scenario.tournament().run()
    metrics, parameters = result.metrics, result.parameters
    assert metrics is not None
    values = metrics.to_json() | {
        "run": run,
        "seed": result.seed,
        "epsilon": parameters.get("epsilon"),
        "delta": parameters.get("delta"),
        "duels": result.duels,
        "stopped": result.stopped,
        "certified": result.certified,
        "correct": result.correct,
        "winner": result.winner_name,
        "versions": VERSIONS,
    }
    row = tuple(_plain(values[name]) for name in COLUMNS)
    if curve_length is not None:
        sums = Sums.of_run(metrics.curves, curve_length)
        outcome.sums = sums if outcome.sums is None else outcome.sums + sums
    outcome.rows.append(row)


def _plain(value: object) -> object:
    return value.item() if isinstance(value, np.generic) else value
