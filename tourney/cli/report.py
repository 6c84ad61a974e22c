"""A result for people to read, and the exit code that goes with it."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tourney.api import Result
from tourney.cli.terminal import Exit, complain
from tourney.scenario import Scenario
from tourney.text import printable
from tourney.tui.cells import COLUMNS, cells

MAX_ROWS = 20


def print_result(result: Result) -> None:
    console = Console()
    for index, line in enumerate(result.summary()):
        console.print(Text(printable(line), style="" if index else "bold"), soft_wrap=not console.is_terminal)
    if not result.duels:
        return
    rows = result.rows()
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for column in COLUMNS:
        table.add_column(
            column, overflow="fold", no_wrap=column != "Item", justify="left" if column == "Item" else "right"
        )
    for place, row in enumerate(rows[:MAX_ROWS], start=1):
        table.add_row(*cells(place, row))
    console.print(table)
    if len(rows) > MAX_ROWS:
        console.print(Text(f"These are the first {MAX_ROWS} of {len(rows):,} items; --json gives them all."))
    for note in result.standings.notes:
        console.print(Text(printable(note)))


def conclude(scenario: Scenario, result: Result) -> Exit:
    """Report the expectations that did not hold, and choose the exit code."""
    if result.stopped == "interrupted":
        return Exit.INTERRUPTED
    unmet = scenario.unmet(result)
    for sentence in unmet:
        complain(sentence)
    return Exit.FAILED if unmet else Exit.DONE
