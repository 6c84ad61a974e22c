"""Whole experiments through the command line: speed on two cores, and memory."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.common import header, row

CHEAP = """
[experiment]
budgets = [2]
[model]
kind = "constant"
n = 3
[algorithm]
name = "blind"
"""


def _run(scenario, out, runs, workers):
    """Seconds on the clock, and the peak memory in MB of the command's largest process."""
    words = ["run", scenario, "--out", out, "--runs", max(2, round(runs)), "--workers", workers]
    start = time.perf_counter()
    with subprocess.Popen(
        [sys.executable, "-m", "tourney", *map(str, words)], stdout=subprocess.DEVNULL
    ) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"The experiment ended with status {status}.")
    return time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def cores(scale):
    """`parwis-tables` at 100 runs, start-up, report and figures included. It needs two idle cores."""
    header("Workers", "Seconds", "Speed-up", "Same CSV")
    with TemporaryDirectory() as folder:
        seconds, tables = {}, {}
        for workers in (1, 2):
            out = Path(folder, str(workers))
            seconds[workers], _ = _run("parwis-tables", out, 100 * scale, workers)
            tables[workers] = (out / "runs.csv").read_bytes()
            speed_up = seconds[1] / seconds[workers]
            row(workers, f"{seconds[workers]:.1f}", f"{speed_up:.2f}", tables[workers] == tables[1])


def memory(scale):
    """One cell of cheap runs with curves, on two workers, report and figures included."""
    header("Runs", "Seconds", "Peak MB")
    with TemporaryDirectory() as folder:
        scenario = Path(folder, "cheap.toml")
        scenario.write_text(CHEAP)
        for runs in (1_000, 100_000):
            seconds, peak = _run(scenario, Path(folder, str(runs)), runs * scale, 2)
            row(f"{round(runs * scale):,}", f"{seconds:.1f}", f"{peak:.0f}")


PARTS = [cores, memory]
