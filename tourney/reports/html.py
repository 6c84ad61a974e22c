"""A document as HTML, in which every string stays text."""

from collections.abc import Sequence
from html import escape

from tourney.reports.document import Block, Document, Heading, Paragraph, Table


def html(document: Document) -> str:
    """A fragment, with no style and no script."""
    return "\n".join(map(_block, document))


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        detail = f" <small>{escape(block.detail)}</small>" if block.detail else ""
        return f"<h{block.level}>{escape(block.text)}{detail}</h{block.level}>"
    if isinstance(block, Paragraph):
        text = escape(block.text)
        return f"<p><strong>{text}</strong></p>" if block.strong else f"<p>{text}</p>"
    return _table(block)


def _table(table: Table) -> str:
    def row(cells: Sequence[str], tag: str) -> str:
        kinds = ("name" if at == table.name_column else "figure" for at in range(len(cells)))
        inner = (
            f'<{tag} class="{kind}">{escape(cell)}</{tag}>' for kind, cell in zip(kinds, cells, strict=True)
        )
        return f"<tr>{''.join(inner)}</tr>"

    head, body = row(table.header, "th"), "\n".join(row(cells, "td") for cells in table.rows)
    return f'<div class="scroll"><table><thead>{head}</thead><tbody>{body}</tbody></table></div>'
