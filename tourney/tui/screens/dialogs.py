"""A failure, with its cause and its fix."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.events import Click
from textual.screen import ModalScreen
from textual.widgets import Static

from tourney.text import printable


class Dialog(ModalScreen[None]):
    """Text to read and close. Subclasses compose one VerticalScroll."""

    DEFAULT_CSS = """
    Dialog {
        align: center middle;
        & > VerticalScroll {
            width: 76; max-width: 100%; height: auto; max-height: 92%; padding: 0 2;
            background: $surface; border: round $accent; scrollbar-size: 1 1;
            border-title-style: bold; border-subtitle-color: $text-muted;
        }
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,enter,q,question_mark,f1", "dismiss", "Close"),
        Binding("j", "scroll(1)", "Down", show=False),
        Binding("k", "scroll(-1)", "Up", show=False),
    ]

    def box(self, title: str, *parts: Static) -> VerticalScroll:
        box = VerticalScroll(*parts)
        box.border_title, box.border_subtitle = title, "esc closes"
        return box

    def action_scroll(self, lines: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=lines, animate=False)

    def on_click(self, event: Click) -> None:
        if event.widget is self:
            self.dismiss()


class ErrorDialog(Dialog):
    DEFAULT_CSS = "ErrorDialog > VerticalScroll { border: round $error; border-title-color: $text-error; }"

    def __init__(self, error: Exception, advice: str = "") -> None:
        super().__init__()
        self._paragraphs = [str(error), *getattr(error, "__notes__", ()), advice]

    def compose(self) -> ComposeResult:
        text = "\n\n".join(map(printable, filter(None, self._paragraphs)))
        yield self.box("Something went wrong", Static(Content(text)))
