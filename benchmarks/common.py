"""What the benchmarks share."""

import asyncio
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

DATA = Path(__file__).parents[2] / "shared" / "data"
MATRICES = sorted([*DATA.glob("mslr/*"), *DATA.glob("arxiv-rankers/*")])


def repeat(trial, runs, *args, **keywords):
    """The results of `await trial(seed, ...)` for the seeds 0, 1, ..., worked out on all cores."""
    batches = np.array_split(np.arange(max(2, round(runs))), 8)
    with ProcessPoolExecutor() as pool:
        done = pool.map(partial(_batch, trial, args, keywords), batches)
        return np.array([row for batch in done for row in batch])


def _batch(trial, args, keywords, seeds):
    async def run():
        return [await trial(seed, *args, **keywords) for seed in seeds.tolist()]

    return asyncio.run(run())


def header(*columns):
    row(*columns)
    row(*["---"] * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
