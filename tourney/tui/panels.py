"""The panels of the watch screen. What each draws is bounded, however long the run."""

import math
from collections import deque
from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.coordinate import Coordinate
from textual.widgets import DataTable, ProgressBar, Static

from tourney.api.snapshot import Snapshot
from tourney.engine.events import AnchorChanged, CallFailed
from tourney.engine.standings import Row
from tourney.text import counted, printable
from tourney.tui.cells import COLUMNS, cells

MAX_ROWS = 100
MAX_CHANGES = 50
MAX_NAME_WIDTH = 28


class Gauge(Vertical):
    """A line of words above a bar."""

    def compose(self) -> ComposeResult:
        yield Static()
        yield ProgressBar(total=1, show_eta=False)

    def show(self, words: str, share: float | None) -> None:
        """`share` runs from 0 to 1; None hides the bar."""
        self.query_one(Static).update(Content(words))
        bar = self.query_one(ProgressBar)
        bar.visible = share is not None
        bar.update(progress=share or 0)


class BudgetPanel(Gauge):
    BORDER_TITLE = "Budget"

    def follow(self, now: Snapshot) -> None:
        duels, seconds = now.budget.duels, now.budget.seconds
        words = f"{now.duels:,} of {counted(duels, 'duel')}" if duels else counted(now.duels, "duel")
        limits = (now.duels, duels), (now.seconds, seconds), (now.cost, now.budget.cost)
        shares = [used / limit for used, limit in limits if limit]
        if now.budget.cost:
            words += f", cost {now.cost:,.4g} of {now.budget.cost:,g}"
        if seconds:
            words += f", {now.seconds:.0f} of {seconds:g} s"
        self.show(words if shares else f"{words}, no limit", max(shares, default=None))


class JudgePanel(Static):
    """How a real judge is behaving, and why the run stands still if it does."""

    BORDER_TITLE = "Judge"

    def __init__(self) -> None:
        super().__init__()
        self._failures = 0
        self._cause = ""

    def follow(self, now: Snapshot) -> None:
        if now.failures != self._failures:
            self._failures = now.failures
            causes = (notice.cause for notice in reversed(now.notices) if isinstance(notice, CallFailed))
            self._cause = printable(next(causes, ""))
        judge, rate = now.judge, now.judge.first_seat_rate
        facts = [] if rate is None else [f"first seat wins {rate:.0%}{' (biased)' * judge.seat_biased}"]
        facts += [counted(judge.ties, "tie"), counted(now.failures, "failure")]
        if now.cost:
            facts.append(f"cost {now.cost:,.4g}")
        if tokens := judge.input_tokens + judge.output_tokens:
            facts.append(counted(tokens, "token"))
        lines = [Content(" · ".join(facts))]
        if now.waiting > 0 and now.state != "ended":
            lines.append(
                Content.styled(f"Waiting {math.ceil(now.waiting):,} s: {self._cause}", "$text-warning")
            )
        elif self._cause:
            lines.append(Content.styled(f"Last failure: {self._cause}", "$text-muted"))
        self.update(Content("\n").join(lines))


class AnchorPanel(Gauge):
    """The item that the algorithm now takes for the best, and how many rivals it has cleared."""

    BORDER_TITLE = "Anchor"

    def follow(self, now: Snapshot, names: Sequence[str]) -> None:
        name = "None yet" if now.anchor is None else printable(names[now.anchor])
        self.show(name, now.cleared / now.claims if now.claims else None)
        self.border_subtitle = f"{now.cleared:,} of {now.claims:,} cleared" if now.claims else ""


class ChangesPanel(VerticalScroll):
    """Newest first."""

    BORDER_TITLE = "Anchor changes"

    def __init__(self) -> None:
        super().__init__()
        self._changes: deque[AnchorChanged] = deque(maxlen=MAX_CHANGES)
        self._read = 0

    def compose(self) -> ComposeResult:
        yield Static("None yet")

    def follow(self, now: Snapshot, names: Sequence[str]) -> None:
        unread = now.notices[self._read :]
        self._read += len(unread)
        if not (changes := [notice for notice in unread if isinstance(notice, AnchorChanged)]):
            return
        self._changes.extendleft(changes)
        lines = [
            Content.assemble(
                (printable(names[change.new]), "bold"),
                (f"\nduel {change.duel:,}: {printable(change.reason)}", "$text-muted"),
            )
            for change in self._changes
        ]
        self.query_one(Static).update(Content("\n").join(lines))


class StandingsPanel(DataTable[Text]):
    BORDER_TITLE = "Standings"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("j", "cursor_down", "Down", show=False),
        Binding("k", "cursor_up", "Up", show=False),
        Binding("h", "scroll_left", "Left", show=False),
        Binding("l", "scroll_right", "Right", show=False),
        Binding("g", "scroll_top", "Top", show=False),
        Binding("G", "scroll_bottom", "Bottom", show=False),
    ]

    def on_mount(self) -> None:
        self.cursor_type = "row"
        self.add_columns(*(Text(name, justify="left" if name == "Item" else "right") for name in COLUMNS))

    def show(self, rows: Sequence[Row]) -> None:
        """Change the cells in place, so that the cursor and the scroll position stay put."""
        for index in range(min(len(rows), MAX_ROWS)):
            texts = cells(index + 1, rows[index])
            texts[COLUMNS.index("Item")].truncate(MAX_NAME_WIDTH, overflow="ellipsis")
            if index == self.row_count:
                self.add_row(*texts)
            for column, (old, new) in enumerate(zip(self.get_row_at(index), texts, strict=True)):
                if new != old:
                    self.update_cell_at(
                        Coordinate(index, column), new, update_width=new.cell_len > old.cell_len
                    )
        self.border_subtitle = f"first {MAX_ROWS} of {len(rows):,}" if len(rows) > MAX_ROWS else ""


class SummaryPanel(VerticalScroll):
    """How the run ended. Hidden until it has."""

    def compose(self) -> ComposeResult:
        yield Static()

    def show(self, title: str, lines: Sequence[str]) -> None:
        first, *rest = map(printable, lines)
        self.border_title = title
        self.query_one(Static).update(
            Content("\n").join([Content.styled(first, "bold"), *map(Content, rest)])
        )
        self.display = True
