"""A document as Markdown, with GitHub's tables."""

import re
from pathlib import Path

from tourney.reports.document import Block, Document, Heading, Paragraph, Table
from tourney.text import printable

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$]")
# Where a backslash keeps the start of a paragraph from opening a heading or a list.
_BLOCK_MARKER = re.compile(r"^(?=[#+-])|^\d+(?=[.)] )")


def markdown(document: Document) -> str:
    return "\n\n".join(map(_block, document)) + "\n"


def write_markdown(document: Document, path: Path) -> None:
    path.write_text(markdown(document), encoding="utf-8", newline="\n")


def _block(block: Block) -> str:
    match block:
        case Heading(text, level, detail):
            title = f"{'#' * level} {_escaped(text)}"
            return f"{title}\n\n{_paragraph(detail)}." if detail else title
        case Paragraph(text, strong):
            return f"**{_paragraph(text)}**" if strong else _paragraph(text)
        case Table(header, rows, name_column):
            titles, *lines = (f"| {' | '.join(map(_escaped, row))} |" for row in (header, *rows))
            rule = "|".join(":---" if index == name_column else "---:" for index in range(len(header)))
            return "\n".join([titles, f"|{rule}|", *lines])


def _paragraph(text: str) -> str:
    return _BLOCK_MARKER.sub(r"\g<0>\\", _escaped(text.strip()))


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))
