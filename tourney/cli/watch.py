"""`tourney watch`: play a scenario in the TUI, and leave its result in the terminal."""

from argparse import Namespace

from tourney.cli.play import play
from tourney.cli.single import single_run
from tourney.cli.terminal import Exit, has_screen
from tourney.errors import InputError
from tourney.scenario import read_document


def main(options: Namespace) -> Exit:
    if not has_screen():
        raise InputError(
            f"`tourney watch` needs a terminal. Without one, use `tourney run {options.scenario}`."
        )
    path, document = read_document(options.scenario)
    return play(lambda: single_run(path, document, options), watch=True, paused=options.paused)
