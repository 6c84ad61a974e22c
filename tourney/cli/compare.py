"""`tourney compare`: is the candidate better than the baseline, or at least no worse?"""

from argparse import Namespace

from tourney.cli.items import outputs_table, play_items
from tourney.cli.terminal import Exit
from tourney.core.goals import Compare
from tourney.core.items import Item
from tourney.errors import InputError
from tourney.formats.items import read_item
from tourney.scenario.schema import ItemsTable


def main(options: Namespace) -> Exit:
    words = [options.baseline, options.candidate]
    items = outputs_table(options, words) or ItemsTable.model_construct(values=_items(options, words))
    own = {name: getattr(options, name) for name in ("require", "elo", "scope")}
    return play_items(options, items, as_markdown=options.markdown, goal=Compare.name, **own)


def _items(options: Namespace, words: list[str]) -> list[Item]:
    if options.perform == "models":
        return [Item(word) for word in words]
    items = [read_item(word, as_path=options.command is not None) for word in words]
    texts = [item.value for item in items if item.name is None]
    if len(texts) == 1 and " " not in texts[0]:
        raise InputError(f"{texts[0]!r} is no file, and the other item is one. Check the path.")
    return items
