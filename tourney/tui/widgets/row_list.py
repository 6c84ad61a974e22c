"""A list of any length that draws only the rows in view.

It scrolls by itself because a ScrollView that grows makes the whole screen lay itself out again.
"""

from typing import ClassVar

from rich.cells import cell_len, set_cell_size
from textual import events
from textual.binding import Binding, BindingType

from tourney.tui.frame import Frame
from tourney.tui.widgets.line_panel import Line, LinePanel

_WHEEL_ROWS = 3


class RowList(LinePanel, can_focus=True):
    """Subclasses call `recount` in `follow`, and give `row` and `choose`."""

    HEADED: ClassVar[bool] = False
    FOLLOWS: ClassVar[bool] = False
    """Whether it keeps to its last row until the user moves back."""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)", "Up", show=False),
        Binding("down,j", "move(1)", "Down", show=False),
        Binding("pageup", "page(-1)", "Page up", show=False),
        Binding("pagedown", "page(1)", "Page down", show=False),
        Binding("g,home", "first", "Top", show=False),
        Binding("G,end", "last", "Bottom", show=False),
        Binding("enter", "choose", "Details", show=False),
    ]

    count = 0
    cursor = 0
    _top = 0
    _held = False

    @property
    def following(self) -> bool:
        return self.FOLLOWS and not self._held

    def header(self, frame: Frame, width: int) -> Line:
        return []

    def row(self, frame: Frame, index: int, width: int) -> Line:
        raise NotImplementedError

    def choose(self, frame: Frame, index: int) -> None:
        """Enter was pressed on this row."""

    def moved(self) -> None:
        """The user has moved the cursor."""

    def recount(self, count: int) -> None:
        self.count = count
        self._place(count if self.following else self.cursor)

    def move_to(self, index: int, *, hold: bool = True) -> None:
        self._held = hold
        self._place(index)
        self.moved()
        self.redraw()

    def draw(self, frame: Frame, width: int, height: int) -> list[Line]:
        if not self.count:
            return []
        width -= 3  # the pointer and the scroll bar
        lines = [[(" ", "plain"), *self.header(frame, width)]] if self.HEADED else []
        page, thumb = self._page, self._thumb()
        for index in range(self._top, min(self._top + page, self.count)):
            line = _cut(self.row(frame, index, width), width)
            if index == self.cursor and self.has_focus:
                line = [("▸" + "".join(text for text, _ in line), "cursor")]
            else:
                line = [(" ", "plain"), *line]
            lines.append([*line, (" ▐" if index - self._top in thumb else "", "faint")])
        return lines

    def action_move(self, rows: int) -> None:
        self.move_to(self.cursor + rows, hold=not (self.following and rows > 0))

    def action_page(self, pages: int) -> None:
        self._scroll(pages * self._page)

    def action_first(self) -> None:
        self.move_to(0)

    def action_last(self) -> None:
        self.move_to(self.count, hold=False)

    def action_choose(self) -> None:
        if self.frame and self.count:
            self.choose(self.frame, self.cursor)

    def on_focus(self) -> None:
        self.redraw()

    def on_blur(self) -> None:
        self.redraw()

    def on_mouse_scroll_up(self) -> None:
        self._scroll(-_WHEEL_ROWS)

    def on_mouse_scroll_down(self) -> None:
        self._scroll(_WHEEL_ROWS)

    def on_click(self, event: events.Click) -> None:
        spot = event.get_content_offset(self)
        if spot is None or (y := spot.y - self.HEADED) < 0:
            return
        if spot.x == self.size.width - 1 and self._thumb():
            self.move_to(self.count * y // max(self._page - 1, 1))
        elif self._top + y < self.count:
            self.move_to(self._top + y)
            if event.chain == 2:
                self.action_choose()

    @property
    def _page(self) -> int:
        return max(self.size.height - self.HEADED, 1)

    def _scroll(self, rows: int) -> None:
        self._top += rows
        self.action_move(rows)

    def _place(self, index: int) -> None:
        self.cursor = max(0, min(index, self.count - 1))
        lowest = max(0, self.cursor - self._page + 1)
        self._top = max(lowest, min(self._top, self.cursor, self.count - self._page))
        if self.FOLLOWS:
            self.caption("G to follow" if self._held else "")

    def _thumb(self) -> range:
        page = self._page
        if self.count <= page:
            return range(0)
        length = max(1, page * page // self.count)
        start = round((page - length) * self._top / (self.count - page))
        return range(start, start + length)


def _cut(line: Line, width: int) -> Line:
    """Cropped or padded to the width."""
    pieces: Line = []
    for text, ink in line:
        if (cells := cell_len(text)) > width:
            return [*pieces, (set_cell_size(text, width - 1) + "…" if width > 0 else "", ink)]
        pieces.append((text, ink))
        width -= cells
    return [*pieces, (" " * width, "plain")]
