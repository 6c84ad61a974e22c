"""`tourney fit`: standings and a diagnosis from matches already played."""

from argparse import Namespace
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tourney.api.fit import fit
from tourney.cli.parser import LOG_COLUMNS
from tourney.cli.terminal import Exit, print_json
from tourney.errors import InputError
from tourney.formats.writers import UNSETTLED
from tourney.results.standings import Row, to_elo
from tourney.text import printable


def main(options: Namespace) -> Exit:
    if options.rows < 0:
        raise InputError(f"--rows is {options.rows}. Give the number of items to show, or 0 for all.")
    result = fit(options.source, **fit_options(options))
    if options.json:
        print_json(result.report())
        return Exit.DONE
    console = Console()

    def say(lines: list[str], style: str = "") -> None:
        for line in lines:
            console.print(Text(printable(line), style=style), soft_wrap=not console.is_terminal)

    headline, *details = result.summary()
    say([headline], "bold")
    say(details)
    rows = result[: options.rows or None]
    unsettled = set(result.unsettled)
    console.print(_table(rows, unsettled, elo=options.elo))
    if any(row.name in unsettled for row in rows):
        say([UNSETTLED])
    if len(rows) < len(result):
        say([f"These are the first {len(rows):,} of {len(result):,} items; --rows 0 shows them all."])
    say(result.notes)
    say(result.findings())
    return Exit.DONE


def fit_options(options: Namespace) -> dict[str, Any]:
    """The keywords of `tourney.fit` that were given."""
    given = {name: getattr(options, name) for name in ("method", "seat", "spread", *LOG_COLUMNS)}
    return {name: value for name, value in given.items() if value is not None}


def _table(rows: list[Row], unsettled: set[str], *, elo: bool) -> Table:
    def figure(score: float) -> str:
        return f"{to_elo(score):z.0f}" if elo else f"{score:+z.2f}"

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for column in ("#", "Item", "Elo" if elo else "Score", "Interval", "Won", "Lost", "Tied"):
        is_name = column == "Item"
        table.add_column(column, overflow="fold", no_wrap=not is_name, justify="left" if is_name else "right")
    for row in rows:
        interval = f"{figure(row.low)} to {figure(row.high)}"
        record = (f"{count:,}" for count in (row.wins, row.losses, row.ties))
        score = ("? " if row.name in unsettled else "") + figure(row.score)
        table.add_row(str(row.rank), Text(printable(row.name)), score, interval, *record)
    return table
