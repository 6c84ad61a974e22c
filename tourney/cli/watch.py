"""`tourney watch`: play a scenario in the TUI, and leave its result in the terminal."""

import asyncio
from argparse import Namespace

from tourney.cli.interrupts import on_interrupt
from tourney.cli.parser import settings
from tourney.cli.report import conclude, print_result
from tourney.cli.terminal import Exit, is_interactive
from tourney.errors import InputError
from tourney.scenario import load
from tourney.tui.app import WatchApp


def main(options: Namespace) -> Exit:
    if not is_interactive():
        raise InputError(
            f"`tourney watch` needs a terminal. Without one, use `tourney run {options.scenario}`."
        )
    scenario = load(options.scenario, **settings(options))
    app = WatchApp(scenario.tournament(paused=options.paused), scenario.path.stem)
    asyncio.run(_show(app))
    if app.failure is not None:
        raise app.failure
    if app.result is None:
        return Exit.FAILED if app.return_code else Exit.INTERRUPTED
    print_result(app.result)
    return conclude(scenario, app.result)


async def _show(app: WatchApp) -> None:
    with on_interrupt(app.leave):
        await app.run_async()
