"""Dialogs that any screen may open: a text to read, a failure, and a question before a lasting change."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.events import Click
from textual.screen import ModalScreen, Screen
from textual.widgets import Footer, Static

from tourney.errors import TourneyError
from tourney.text import printable


class Popup(ModalScreen[None]):
    """Centred, and closed by a click outside it."""

    DEFAULT_CSS = "Popup { align: center middle; }"

    def on_click(self, event: Click) -> None:
        if event.widget is self:
            self.dismiss()


class Dialog(Popup):
    """Text to read and close. Subclasses compose one VerticalScroll."""

    DEFAULT_CSS = """
    Dialog {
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


class ErrorDialog(Dialog):
    DEFAULT_CSS = "ErrorDialog > VerticalScroll { border: round $error; border-title-color: $text-error; }"

    def __init__(self, error: Exception, advice: str = "") -> None:
        super().__init__()
        self._paragraphs = [str(error), *getattr(error, "__notes__", ()), advice]

    def compose(self) -> ComposeResult:
        text = "\n\n".join(map(printable, filter(None, self._paragraphs)))
        yield self.box("Something went wrong", Static(Content(text)))


class Confirm(ModalScreen[bool]):
    """Only `y` agrees, so that an Enter pressed twice agrees to nothing."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "answer(True)", "Yes"),
        Binding("n,escape,q", "answer(False)", "No"),
    ]
    DEFAULT_CSS = """
    Confirm { align: center middle; }
    Confirm > VerticalScroll {
        width: 72; max-width: 100%; height: auto; max-height: 85%; padding: 1 2;
        background: $surface; border: round $warning; border-subtitle-color: $text; scrollbar-size: 1 1;
    }
    Confirm .facts { margin-top: 1; text-style: bold; }
    """

    def __init__(self, question: str, explanation: str, facts: Sequence[str]) -> None:
        super().__init__()
        self._question, self._explanation, self._facts = question, explanation, facts

    def compose(self) -> ComposeResult:
        with VerticalScroll() as box:
            box.border_title, box.border_subtitle = self._question, "y yes · n no"
            yield Static(Content(printable(self._explanation)))
            yield Static(Content("\n".join(map(printable, self._facts))), classes="facts")
        yield Footer(compact=True)

    def action_answer(self, agreed: bool) -> None:
        self.dismiss(agreed)


def open_screen(app: App[Any], make: Callable[[], Screen[Any]]) -> None:
    """Show the screen, or why it cannot be made."""
    try:
        app.push_screen(make())
    except TourneyError as error:
        app.push_screen(ErrorDialog(error))
