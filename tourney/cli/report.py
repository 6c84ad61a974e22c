"""A result for people to read, and the exit code that goes with it."""

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tourney.api.preview import Preview
from tourney.api.result import Result
from tourney.cli.terminal import Exit, complain
from tourney.judges.person import Person
from tourney.scenario import Scenario
from tourney.text import printable
from tourney.tui.cells import COLUMNS, cells

MAX_ROWS = 20


def print_result(scenario: Scenario, result: Result) -> None:
    console = Console()
    for index, line in enumerate(result.summary()):
        console.print(Text(printable(line), style="" if index else "bold"), soft_wrap=not console.is_terminal)
    rows = result.rows()
    if not any(row.wins or row.ties for row in rows):
        return
    shown = MAX_ROWS if scenario.model else max(MAX_ROWS, len(result.top))
    if isinstance(scenario.judge, Person) and result.stopped == "exhausted":  # scores would add nothing
        for row in rows[: len(result.top)] if result.goal != "winner" else ():
            console.print(Text(f"{row.rank:>4}  {printable(row.name)}"))
        return
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for column in COLUMNS:
        table.add_column(
            column, overflow="fold", no_wrap=column != "Item", justify="left" if column == "Item" else "right"
        )
    for place, row in enumerate(rows[:shown], start=1):
        table.add_row(*cells(place, row))
    console.print(table)
    if len(rows) > shown:
        console.print(Text(f"These are the first {shown} of {len(rows):,} items; --json gives them all."))
    for note in result.standings.notes:
        console.print(Text(printable(note)))


def print_preview(preview: Preview) -> None:
    for title, text in ("A contestant's request", preview.request), ("The first question", preview.question):
        if text is not None:
            print(f"{title}:\n")
            for line in text.splitlines():
                print("\t".join(map(printable, line.split("\t"))))
            print()
    for line in preview.summary():
        print(printable(line))


def conclude(scenario: Scenario, result: Result) -> Exit:
    """Report the expectations that did not hold, and choose the exit code."""
    if result.stopped == "interrupted":
        return Exit.INTERRUPTED
    unmet = scenario.unmet(result)
    for sentence in unmet:
        complain(sentence)
    return Exit.FAILED if unmet else Exit.DONE
