"""Rewrites what the manual takes from the code: `python -m docs.generate`. The tests check that it is current."""

import json
import re
from pathlib import Path

from tourney.core.settings import SETTINGS
from tourney.scenario import json_schema

DOCS = Path(__file__).parent
BLOCK = re.compile(r"(<!-- generated: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def settings():
    yield "Keyword", "Default", "Meaning"
    for name, _, about in SETTINGS.values():
        yield (
            f"`{name}`",
            about.unset if about.default in (None, ()) else f"`{about.default!r}`",
            about.meaning,
        )


def options():
    yield "Option", "Key", "Meaning"
    for each in SETTINGS.values():
        name, _, about = each
        if about.option is not None:
            key = "" if about.table is None else f"`{about.table}.{name}`".replace("`.", "`")
            negation = f", `--no-{each.flag[2:]}`" if about.option == "" and about.default is None else ""
            yield f"`{each.flag} {about.option}`".replace(" `", "`") + negation, key, about.meaning


TABLES = {"settings": settings, "options": options}


def table(found):
    header, *rows = (f"| {' | '.join(row)} |\n" for row in TABLES[found[2]]())
    return "".join([found[1], header, "|---" * header.count(" | ") + "|---|\n", *rows, found[3]])


def pages():
    """Each file, and what it should hold."""
    yield DOCS / "scenario.schema.json", json.dumps(json_schema(), indent=2) + "\n"
    for path in DOCS.rglob("*.md"):
        yield path, BLOCK.sub(table, path.read_text(encoding="utf-8"))


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, encoding="utf-8")
