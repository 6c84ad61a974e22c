"""`tourney run`: play a scenario to its end and print the result."""

import asyncio
import sys
from argparse import Namespace

from tourney.api import Result, Tournament
from tourney.cli.interrupts import on_interrupt
from tourney.cli.parser import settings
from tourney.cli.report import conclude, print_result
from tourney.cli.terminal import Exit, print_json
from tourney.errors import TourneyError
from tourney.scenario import load


def main(options: Namespace) -> Exit:
    scenario = load(options.scenario, **settings(options))
    try:
        result = asyncio.run(_play(scenario.tournament()))
    except TourneyError as error:
        if options.json and error.partial is not None:
            print_json(error.partial.to_json())
        raise
    if options.json:
        print_json(result.to_json())
    else:
        print_result(result)
    return conclude(scenario, result)


async def _play(tournament: Tournament) -> Result:
    async with tournament:
        with on_interrupt(tournament.stop):
            if not sys.stderr.isatty():
                return await tournament.result()
            from tourney.cli.progress import show_progress

            bar = asyncio.create_task(show_progress(tournament))
            try:
                return await tournament.result()
            finally:
                bar.cancel()
