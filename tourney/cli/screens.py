"""Runs that are shown in the TUI. Textual is slow to import, so this module is imported only for them."""

import asyncio
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from tourney.api.result import Result
from tourney.api.tournament import Tournament
from tourney.cli.interrupts import on_interrupt
from tourney.errors import TourneyError
from tourney.scenario import Scenario
from tourney.tui.app import WatchApp
from tourney.tui.ask import AskApp


def watch(scenario: Scenario, tournament: Tournament) -> Result | None:
    return asyncio.run(_show(WatchApp(tournament, scenario.title)))


def ask(scenario: Scenario, *, show_standings: bool) -> Result | None:
    with TemporaryDirectory(prefix="tourney-") as folder:
        journal = scenario.journal or Path(folder, "journal.db")  # undo needs one
        app = AskApp(
            lambda person: replace(scenario, judge=person, journal=journal).tournament(),
            journal,
            scenario.title,
            show_standings=show_standings,
        )
        return asyncio.run(_show(app))


async def _show(app: WatchApp | AskApp) -> Result | None:
    with on_interrupt(app.leave, app.leave):
        await app.run_async()
    if app.failure is not None:
        raise app.failure
    if app.result is None and app.return_code:
        raise TourneyError("The screen closed on the error above.")
    return app.result
