"""`tourney winner`, `rank` and `top`: the options stand for a scenario's tables."""

from argparse import Namespace
from pathlib import Path

from tourney.cli.options import judge_keys, settings
from tourney.cli.play import play
from tourney.cli.terminal import Exit, has_screen
from tourney.errors import InputError
from tourney.formats.origin import Origin
from tourney.scenario.scenario import assemble
from tourney.scenario.schema import CasesTable, Document, ItemsTable


def main(options: Namespace) -> Exit:
    if options.watch and not options.dry_run and not has_screen():
        raise InputError("--watch needs a terminal. Leave it out.")
    # Not validated as tables, so that a bad value is refused in the words of whatever uses it.
    document = Document.model_construct(
        items=ItemsTable.model_construct(path=Path(options.items), column=options.column),
        cases=None if options.cases is None else CasesTable.model_construct(path=Path(options.cases)),
    )
    keywords = settings(options) | {"goal": options.subcommand, "k": getattr(options, "k", None)}
    return play(
        lambda: assemble(document, Origin(), judge_options=judge_keys(options), **keywords),
        dry_run=options.dry_run,
        as_json=options.json,
        watch=options.watch,
    )
