"""The dialog that writes a result or a journal to a file."""

import asyncio
import os
from pathlib import Path
from typing import ClassVar

from textual import on, work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Footer, Input, OptionList, Static

from tourney.api.exporting import FORMATS, export
from tourney.api.result import Result
from tourney.errors import TourneyError
from tourney.text import printable
from tourney.tui.screens.dialogs import Confirm
from tourney.tui.widgets.menu import Menu

_KINDS = {
    ".csv": "for a spreadsheet",
    ".jsonl": "one JSON object a line",
    ".graphml": "a graph, one edge a match",
    ".md": "a Markdown table",
    ".png": "a picture",
    ".svg": "a picture that scales",
    ".html": "one page to share",
}
_CHOICES = [
    (what, suffix)
    for what in ("standings", "matches", "report")
    for suffix, held in FORMATS.items()
    if what in held
]


class ExportDialog(ModalScreen[None]):
    """Writes the one file that is named, and asks before replacing it."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "dismiss", "Close")]
    DEFAULT_CSS = """
    ExportDialog { align: center middle; }
    ExportDialog > VerticalScroll {
        width: 72; max-width: 100%; height: auto; max-height: 95%; padding: 0 1;
        background: $surface; border: round $primary; scrollbar-size: 1 1;
    }
    ExportDialog Menu { height: 11; }
    ExportDialog Input { padding: 0 1; border: round $foreground 30%; border-title-color: $text-muted; }
    ExportDialog Input:focus { border: round $accent; border-title-color: $text-accent; }
    ExportDialog #notes { padding: 0 2; min-height: 2; }
    """

    def __init__(self, source: Result | str | os.PathLike[str]) -> None:
        super().__init__()
        self._source = source
        self._what, self._suffix = _CHOICES[0]

    def compose(self) -> ComposeResult:
        with VerticalScroll(can_focus=False) as box:
            box.border_title = "Export"
            yield Menu("Format")
            path = Input(self._what + self._suffix, select_on_focus=False)
            path.border_title = "File"
            yield path
            yield Static("Choose a format, then a file. Enter writes it.", id="notes")
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.query_one(Menu).fill([(what.capitalize(), suffix, _KINDS[suffix]) for what, suffix in _CHOICES])

    @on(OptionList.OptionHighlighted)
    def _rename(self, event: OptionList.OptionHighlighted) -> None:
        field = self.query_one(Input)
        stem = field.value.removesuffix(Path(field.value).suffix)
        what, self._suffix = _CHOICES[event.option_index]
        field.value = (what if stem in (self._what, "") else stem) + self._suffix
        field.cursor_position, self._what = len(field.value), what

    @on(OptionList.OptionSelected)
    def _ask_for_path(self) -> None:
        self.query_one(Input).focus()

    @on(Input.Submitted)
    def _submit(self, event: Input.Submitted) -> None:
        if not any(worker.node is self and not worker.is_finished for worker in self.workers):
            self._write(Path(os.path.expanduser(event.value.strip())).absolute())  # noqa: PTH111

    @work
    async def _write(self, path: Path) -> None:
        question = Confirm(
            "Replace the file?", "This file exists, and what it holds would be lost.", [str(path)]
        )
        if os.path.isfile(path) and not await self.app.push_screen_wait(question):  # noqa: PTH113
            return
        self._say("Writing…", "$text-muted")
        # An extension typed by hand wins over the list.
        what = self._what if self._what in FORMATS.get(path.suffix.lower(), ()) else None
        try:
            notes = await asyncio.to_thread(export, self._source, path, what)
        except TourneyError as error:
            self._say(f"Not written. {error}", "$text-error")
        else:
            self._say(f"Wrote {path}", "$text-success", *notes)

    def _say(self, headline: str, style: str, *notes: str) -> None:
        lines = [Content.styled(printable(headline), style), *(Content(printable(note)) for note in notes)]
        self.query_one("#notes", Static).update(Content("\n").join(lines))
