"""`tourney run`: play a scenario to its end and print the result."""

from argparse import Namespace

from tourney.cli.parser import settings
from tourney.cli.play import play
from tourney.cli.terminal import Exit
from tourney.scenario import load


def main(options: Namespace) -> Exit:
    return play(
        lambda: load(options.scenario, **settings(options)), dry_run=options.dry_run, as_json=options.json
    )
