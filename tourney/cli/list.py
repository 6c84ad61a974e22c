"""`tourney list`: the algorithms, models and bundled scenarios."""

import inspect
from argparse import Namespace
from collections.abc import Callable
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from tourney.algorithms import Algorithm, registry
from tourney.cli.terminal import Exit, print_json
from tourney.formats import model_kinds
from tourney.scenario import json_schema
from tourney.scenario.files import bundled, read_toml

Entry = dict[str, Any]


def main(options: Namespace) -> Exit:
    if options.schema:
        print_json(json_schema())
        return Exit.DONE
    catalogue = {
        "algorithms": [_algorithm(algorithm) for algorithm in registry().values()],
        "models": [_model(kind, factory) for kind, factory in model_kinds().items()],
        "scenarios": [
            {"name": name, "summary": read_toml(path)["description"], "path": str(path)}
            for name, path in bundled().items()
        ],
    }
    if options.json:
        print_json(catalogue)
        return Exit.DONE
    console = Console()
    width = max(len(entry["name"]) for entries in catalogue.values() for entry in entries)
    for heading, entries in catalogue.items():
        table = Table.grid(padding=(0, 2))
        for entry in entries:
            table.add_row(Text(entry["name"].ljust(width), style="cyan"), _describe(entry))
        console.print(Text(heading.capitalize(), style="bold"), Padding(table, (0, 0, 1, 2), expand=False))
    return Exit.DONE


def _algorithm(algorithm: Algorithm) -> Entry:
    return {
        "name": algorithm.name,
        "summary": algorithm.summary,
        "goals": [goal.name for goal in algorithm.goals],
        "assumes": algorithm.assumes,
        "guarantee": algorithm.guarantee,
        "source": algorithm.source,
        "keys": list(algorithm.parameters),
    }


def _model(kind: str, factory: Callable[..., object]) -> Entry:
    summary = (inspect.getdoc(factory) or "").partition("\n")[0]
    return {"name": kind, "summary": summary, "keys": list(inspect.signature(factory).parameters)}


def _describe(entry: Entry) -> Text:
    details = [
        f"{key.capitalize()}: {', '.join(entry[key])}."
        for key in ("goals", "assumes", "keys")
        if entry.get(key)
    ]
    text = Text(entry["summary"])
    return text.append("\n" + " ".join(details), style="dim") if details else text
