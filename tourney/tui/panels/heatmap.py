"""Head to head among the leaders: the share of its duels that each row has won against each column."""

from collections.abc import Hashable
from typing import ClassVar

import numpy as np
from rich.cells import cell_len
from textual import events
from textual.binding import Binding, BindingType

from tourney.stats.arrays import Floats, Ints
from tourney.stats.tally import Tally
from tourney.tui.frame import Frame, ItemChosen
from tourney.tui.widgets.line_panel import Line, LinePanel
from tourney.tui.widgets.text import clip, fit, record

_CELL = 4
_POOL = 1024  # leaders whose duels are counted, so that a change of order needs no recount
_MATCHES_A_FRAME = 20_000
_EVEN = 0.05  # shares this close to a half are not tinted


class PairCounts:
    """Wins, ties and total scores between each two items of a pool."""

    def __init__(self, n: int, pool: Ints) -> None:
        self.slots = np.full(n, -1)
        self.slots[pool] = np.arange(len(pool))
        self.wins, self.ties = np.zeros((2, len(pool), len(pool)), dtype=np.int64)
        self.points = np.zeros((len(pool), len(pool)))
        self.read = 0

    def add(self, matches: Tally) -> None:
        matches = matches.take((self.slots[matches.a] >= 0) & (self.slots[matches.b] >= 0))
        a, b = self.slots[matches.a], self.slots[matches.b]
        np.add.at(self.wins, (a, b), matches.wins)
        np.add.at(self.wins, (b, a), matches.losses)
        np.add.at(self.ties, (a, b), matches.ties)
        np.add.at(self.points, (a, b), matches.points)
        np.add.at(self.points, (b, a), matches.duels - matches.points)

    def points_among(self, items: Ints) -> Floats:
        return np.asarray(self.points[np.ix_(self.slots[items], self.slots[items])])

    def among(self, items: Ints) -> list[list[list[int]]]:
        """Each row's wins, losses and ties against each column."""
        square = np.ix_(self.slots[items], self.slots[items])
        wins, ties = self.wins[square], self.ties[square]
        records: list[list[list[int]]] = np.dstack([wins, wins.T, ties + ties.T]).tolist()
        return records


class HeatMap(LinePanel, can_focus=True):
    """Counts the log a part at a time, so that a long run blocks no key. Posts `ItemChosen`."""

    BORDER_TITLE = "Head to head"
    EMPTY = "The leaders' results against each other appear here."
    REST = 0.2
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1, 0)", "Up", show=False),
        Binding("down,j", "move(1, 0)", "Down", show=False),
        Binding("left,h", "move(0, -1)", "Left", show=False),
        Binding("right,l", "move(0, 1)", "Right", show=False),
        Binding("g,home", f"move(-{_POOL}, 0)", "Top", show=False),
        Binding("G,end", f"move({_POOL}, 0)", "Bottom", show=False),
        Binding("enter", "choose", "Details", show=False),
    ]

    cursor = 0, 1

    def stamp(self, frame: Frame) -> Hashable:
        return frame.now.matches, id(frame.standings)

    def forget(self) -> None:
        self._counts: PairCounts | None = None

    def follow(self, frame: Frame) -> None:
        now, (width, height) = frame.now, self.size
        order = np.arange(len(now.names)) if frame.standings is None else frame.standings.order
        longest = max(cell_len(now.names[item]) for item in order[:height].tolist())
        self._margin = 4 + min(longest, max(width // 4, 6))
        leaders = order[: max(1, min(height - 2, (width - self._margin) // _CELL))]
        if self._counts is None or (self._counts.slots[leaders] < 0).any():
            self._counts = PairCounts(len(order), order[:_POOL])
            self._counts.add(now.log.history)
        counts = self._counts
        end = min(now.matches, counts.read + _MATCHES_A_FRAME)
        counts.add(now.log.tally(end, counts.read))
        counts.read = end
        if end < now.matches:
            self.follow_again(0.02)
        self.caption("counting…" if end < now.matches else "% won by row, · not played")
        self._leaders, self._records = leaders.tolist(), counts.among(leaders)
        self._points = counts.points_among(leaders)
        self.action_move(0, 0)

    def draw(self, frame: Frame, width: int, height: int) -> list[Line]:
        if not frame.now.matches:
            return []
        names, places = frame.now.names, range(len(self._leaders))
        lines = [[(" " * self._margin + "".join(f"{place + 1:>3} " for place in places), "muted")]]
        for row, item in enumerate(self._leaders):
            label = [(f"{row + 1:>2} ", "muted"), (fit(names[item], self._margin - 4) + " ", "plain")]
            lines.append(label + [self._cell(row, column) for column in places])
        row, column = self.cursor
        if row != column:
            counts = self._records[row][column]
            score = f" {record(*counts)} " if any(counts) else " has not met "
            a, b = (clip(names[self._leaders[place]], (width - len(score)) // 2) for place in self.cursor)
            lines.append([(a, "strong"), (score, "plain"), (b, "strong")])
        return lines

    def action_move(self, down: int, across: int) -> None:
        if self.frame:
            last, (row, column) = len(self._leaders) - 1, self.cursor
            self.cursor = min(max(row + down, 0), last), min(max(column + across, 0), last)
            self.redraw()

    def action_choose(self) -> None:
        if self.frame:
            self.post_message(ItemChosen(self._leaders[self.cursor[0]]))

    def on_click(self, event: events.Click) -> None:
        if self.frame and (spot := event.get_content_offset(self)) is not None:
            self.action_move(spot.y - 1 - self.cursor[0], (spot.x - self._margin) // _CELL - self.cursor[1])
            if event.chain == 2:
                self.action_choose()

    def _cell(self, row: int, column: int) -> tuple[str, str]:
        wins, losses, ties = self._records[row][column]
        if row == column:
            text, ink = "╲", "faint"
        elif duels := wins + losses + ties:
            share = self._points[row, column] / duels
            text = f"{100 * share:.0f}"
            ink = "plain" if abs(share - 0.5) < _EVEN else "ahead" if share > 0.5 else "behind"
        else:
            text, ink = "·", "muted"
        return (f"{text:>3}◂", "cursor") if (row, column) == self.cursor else (f"{text:>3} ", ink)
