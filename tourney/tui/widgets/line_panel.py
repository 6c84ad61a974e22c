"""The base of panels that draw their own lines, and only when something they show has changed."""

import time
from collections.abc import Hashable
from textwrap import wrap
from typing import ClassVar

from rich.segment import Segment
from textual.content import Content
from textual.strip import Strip
from textual.widget import Widget

from tourney.text import printable
from tourney.tui.frame import Frame

Line = list[tuple[str, str]]
"""Pieces of plain text, each with the name of its ink."""

_INKS = ("plain", "strong", "muted", "faint", "good", "busy", "bad", "bar", "cursor", "ahead", "behind")


class LinePanel(Widget):
    """Subclasses `draw`. One that keeps a cursor into the log moves it in `follow` and drops it in `forget`."""

    EMPTY: ClassVar[str] = ""
    REST: ClassVar[float] = 0.0
    """The least seconds between redraws of a running tournament."""
    ALLOW_SELECT = False
    COMPONENT_CLASSES: ClassVar[set[str]] = {f"ink--{ink}" for ink in _INKS}
    DEFAULT_CSS = """
    LinePanel {
        width: 1fr;
        height: 1fr;
        padding: 0 1;
        border: round $foreground 25%;
        border-title-color: $text-muted;
        border-subtitle-color: $text-muted;
        &:focus { border: round $accent; border-title-color: $text-accent; border-title-style: bold; }
        & > .ink--plain { color: $foreground; }
        & > .ink--strong { color: $foreground; text-style: bold; }
        & > .ink--muted { color: $text-muted; }
        & > .ink--faint { color: $foreground 30%; }
        & > .ink--good { color: $text-success; text-style: bold; }
        & > .ink--busy { color: $text-warning; }
        & > .ink--bad { color: $text-error; }
        & > .ink--bar { color: $text-primary; }
        & > .ink--ahead { color: $text-success; background: $success 22%; }
        & > .ink--behind { color: $text-error; background: $error 18%; }
        & > .ink--cursor { color: $foreground; background: $primary 35%; text-style: bold; }
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self.frame: Frame | None = None
        """The frame on show."""
        self._latest: Frame | None = None
        self._stamp: Hashable = None
        self._drawn: list[Line] | None = None
        self._caption = ""
        self._rested = 0.0
        self._returning = False

    def show(self, frame: Frame) -> None:
        self._latest = frame
        self._catch_up()

    def stamp(self, frame: Frame) -> Hashable:
        """Differs whenever the panel would look different."""
        return frame.now.matches, frame.now.notice_count

    def forget(self) -> None:
        """The run has been rewound or replaced."""

    def follow(self, frame: Frame) -> None:
        """Read what is new."""

    def draw(self, frame: Frame, width: int, height: int) -> list[Line]:
        """No lines means that there is nothing to show yet."""
        raise NotImplementedError

    def redraw(self) -> None:
        self._drawn = None
        self.refresh()

    def caption(self, text: str) -> None:
        """Words on the lower border."""
        if text != self._caption:
            self._caption = text
            self.border_subtitle = Content(printable(text))

    def follow_again(self, seconds: float) -> None:
        """Come back to the latest frame even if no other arrives."""
        self._stamp = None
        if not self._returning:
            self._returning = True
            self.set_timer(seconds, self._return)

    def on_show(self) -> None:
        self._catch_up()

    def on_resize(self) -> None:
        self._stamp = self._drawn = None
        self._catch_up()

    def render_line(self, y: int) -> Strip:
        width, height = self.size
        if self._drawn is None:
            lines = self.draw(self.frame, width, height) if self.frame else []
            self._drawn = lines or self._placeholder(width, height)
        line = self._drawn[y] if y < len(self._drawn) else []
        segments = [Segment(text, self.get_component_rich_style(f"ink--{ink}")) for text, ink in line]
        return Strip(segments).adjust_cell_length(width, self.get_component_rich_style("ink--plain"))

    def _placeholder(self, width: int, height: int) -> list[Line]:
        words = wrap(self.EMPTY, max(width - 2, 1))
        return [[(text.center(width), "muted")] for text in [""] * ((height - len(words)) // 2) + words]

    def _return(self) -> None:
        self._returning = False
        self._catch_up()

    def _catch_up(self) -> None:
        frame = self._latest
        if frame is None or not self.is_mounted or not self.size:
            return
        now, stamp = frame.now, self.stamp(frame)
        if not frame.continues(self.frame):
            self.forget()
        elif stamp == self._stamp:
            return
        elif now.state == "running" and (wait := self._rested - time.monotonic()) > 0:
            self.follow_again(wait)
            return
        self.frame, self._stamp = frame, stamp
        self._rested = time.monotonic() + self.REST
        self.follow(frame)
        self.redraw()
