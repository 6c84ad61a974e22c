"""`tourney winner`, `rank` and `top`: the options stand for a scenario's tables."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from tourney.cli.options import judge_keys, settings
from tourney.cli.play import play
from tourney.cli.terminal import Exit, has_screen
from tourney.errors import InputError
from tourney.formats.origin import Origin
from tourney.scenario.scenario import assemble
from tourney.scenario.schema import CasesTable, Document, ItemsTable


def main(options: Namespace) -> Exit:
    items = ItemsTable.model_construct(path=Path(options.items), column=options.column)
    return play_items(options, items, goal=options.subcommand, k=getattr(options, "k", None))


def play_items(options: Namespace, items: ItemsTable, *, as_markdown: bool = False, **goal: Any) -> Exit:
    if options.watch and not options.dry_run and not has_screen():
        raise InputError("--watch needs a terminal. Leave it out.")
    # Not validated as tables, so that a bad value is refused in the words of whatever uses it.
    document = Document.model_construct(
        items=items,
        cases=None if options.cases is None else CasesTable.model_construct(path=Path(options.cases)),
    )
    return play(
        lambda: assemble(document, Origin(), judge_options=judge_keys(options), **settings(options), **goal),
        dry_run=options.dry_run,
        as_json=options.json,
        as_markdown=as_markdown,
        watch=options.watch,
    )
