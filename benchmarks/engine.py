"""How fast the broker is."""

import asyncio
import random
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor

import looptime

import tourney
from benchmarks.common import header, row
from tourney.models import BradleyTerry, Constant


def judge_of(scores, seed, latency=0.0):
    rng = random.Random(seed)
    strengths = [2.718281828**score for score in scores]

    async def judge(a, b):
        if latency:
            await asyncio.sleep(latency)
        return a if rng.random() * (strengths[a] + strengths[b]) < strengths[a] else b

    return judge


def throughput(scale):
    """Duels a second of processor time, with the log on."""

    async def rate(arguments, **settings):
        await tourney.winner(*arguments, seed=0, **settings)
        start, runs = time.process_time(), range(max(1, round(20 * scale)))
        duels = sum([(await tourney.winner(*arguments, seed=seed, **settings)).duels for seed in runs])
        return f"{duels / (time.process_time() - start):,.0f}"

    function = (range(50), judge_of(BradleyTerry.normal(50).scores, 0))
    header("Judge", "Algorithm", "Concurrency", "Duels/s")
    for judge, arguments, levels in (
        ("constant model, n = 100", [Constant(100)], [1]),
        ("async function, n = 50", function, [1, 32]),
    ):
        for algorithm in ("seq-eliminate", "certified"):
            for level in levels:
                row(
                    judge,
                    f"`{algorithm}`",
                    level,
                    asyncio.run(rate(arguments, algorithm=algorithm, concurrency=level)),
                )


def concurrency(scale):
    """`certified` on 50 Bradley-Terry items with a 20 ms judge, in virtual plus processor time."""

    async def mean(level):
        runs, duels, seconds, start = max(1, round(100 * scale)), 0, 0.0, time.process_time()
        for seed in range(runs):
            judge = judge_of(BradleyTerry.normal(50, seed=seed).scores, seed, 0.02)
            result = await tourney.winner(range(50), judge, epsilon=0.05, concurrency=level, seed=seed)
            duels, seconds = duels + result.duels, seconds + result.seconds
        return duels / runs, (seconds + time.process_time() - start) / runs

    header("Concurrency", "Duels", "Seconds")
    for level in (1, 32):
        with asyncio.Runner(loop_factory=looptime.new_event_loop) as runner:
            duels, seconds = runner.run(mean(level))
        row(level, f"{duels:,.0f}", f"{seconds:.2f}")


def _huge():
    start = time.perf_counter()
    result = asyncio.run(tourney.winner(BradleyTerry.normal(100_000), epsilon=0.05, seed=0))
    found = time.perf_counter() - start
    result.to_json()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{result.duels:,}", f"{found:.1f}", f"{time.perf_counter() - start:.1f}", f"{peak:.0f}"


def size(scale):
    """A certified winner among 100,000 Bradley-Terry items."""
    header("Duels", "Seconds", "With all standings", "Peak MB")
    with ProcessPoolExecutor(1) as pool:
        row(*pool.submit(_huge).result())


def journal(scale):
    """100,000 verdicts of a trivial judge with the journal on, and then the same call again."""
    judge = judge_of(BradleyTerry.normal(200).scores, 0)
    header("Run", "Duels", "Seconds", "Duels/s")
    with tempfile.TemporaryDirectory() as folder:
        for name in ("first", "resumed"):
            start = time.perf_counter()
            result = asyncio.run(
                tourney.rank(range(200), judge, epsilon=0.05, budget=100_000, journal=f"{folder}/run.db")
            )
            seconds = time.perf_counter() - start
            row(name, f"{result.duels:,}", f"{seconds:.1f}", f"{result.duels / seconds:,.0f}")


PARTS = [throughput, journal, concurrency, size]
