"""Run benchmarks by name, or all of them. Each prints Markdown tables."""

import argparse
import importlib
import os
import pkgutil
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"  # figures are for one core

names = [
    m.name for m in pkgutil.iter_modules([str(Path(__file__).parent)]) if m.name not in ("__main__", "common")
]
parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME[.PART]", help=", ".join(names))
parser.add_argument("--scale", type=float, default=1.0, help="multiply the number of runs")
options = parser.parse_args()
for name, _, part in (name.partition(".") for name in options.names or names):
    for measure in importlib.import_module(f"benchmarks.{name}").PARTS:
        if part in ("", measure.__name__):
            print(f"\n## {name}.{measure.__name__}\n\n{measure.__doc__}\n", flush=True)
            measure(options.scale)
