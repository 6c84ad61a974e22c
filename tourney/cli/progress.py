"""A progress bar on stderr."""

import asyncio

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from tourney.api import Tournament
from tourney.text import counted, printable

REDRAW_SECONDS = 0.1


async def show_progress(tournament: Tournament) -> None:
    """Draw the bar until cancelled, then erase it."""
    progress = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TextColumn("{task.fields[detail]}", markup=False),
        TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,
        redirect_stdout=False,
    )
    with progress:
        bar = progress.add_task("", total=1, detail="")
        while True:
            now = tournament.snapshot()
            detail = counted(now.duels, "duel")
            if now.claims:
                done, total = now.cleared, now.claims
                detail += f", {done:,} of {total:,} cleared"
            else:
                done, total = now.duels, now.budget.duels or 0
            progress.update(bar, description=printable(now.phase), detail=detail, completed=done)
            progress.tasks[0].total = total or None  # update() cannot take a total away
            progress.refresh()
            await asyncio.sleep(REDRAW_SECONDS)
