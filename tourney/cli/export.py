"""`tourney export`: write a journal or a log in the format that OUT's extension names."""

from argparse import Namespace

from tourney.api.exporting import export
from tourney.cli.fit import fit_options
from tourney.cli.terminal import Exit, complain


def main(options: Namespace) -> Exit:
    for note in export(options.source, options.out, options.what, **fit_options(options)):
        complain(note)
    complain(f"Wrote {options.out}.")
    return Exit.DONE
