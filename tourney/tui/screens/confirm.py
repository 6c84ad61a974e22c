"""A question to answer before something that cannot be taken back."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Footer, Static

from tourney.text import printable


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
