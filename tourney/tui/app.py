"""The watch screen. It samples the run on a timer, so a million duels cost no more redraws than ten."""

import asyncio
import time
from typing import ClassVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.widgets import Footer, HelpPanel, Static

from tourney.api.result import Result
from tourney.api.tournament import Tournament
from tourney.errors import TourneyError
from tourney.text import counted, printable
from tourney.tui.panels import (
    AnchorPanel,
    BudgetPanel,
    ChangesPanel,
    JudgePanel,
    StandingsPanel,
    SummaryPanel,
)

PACES = (1, 3, 10, 30, 100, 300, 1000, None)  # steps a second; None is flat out
FIRST_PACE = 10
REDRAW_SECONDS = 1 / 15
REFIT_SECONDS = 0.25


class WatchApp(App[None]):
    """Plays a tournament that has not started. Afterwards `result` or `failure` holds its outcome."""

    CSS_PATH = "app.tcss"
    AUTO_FOCUS = "StandingsPanel"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("p", "pause", "Pause", tooltip="Hold the run"),
        Binding("p", "resume", "Resume", tooltip="Let the run go on"),
        Binding("s,right_square_bracket", "step", "Step", tooltip="Play one step, then pause"),
        Binding("minus", "pace(-1)", "Slower"),
        Binding("plus,equals_sign", "pace(1)", "Faster"),
        Binding("question_mark,f1", "help", "Help"),
        Binding("escape", "hide_help_panel", "Close help", show=False),
        Binding("q", "quit", "Quit", tooltip="Stop, and print the best answer so far"),
        Binding("ctrl+c", "quit", "Quit", show=False, priority=True),
    ]

    def __init__(self, tournament: Tournament, title: str) -> None:
        super().__init__()
        self.tournament = tournament
        self.title = printable(title)
        self.result: Result | None = None
        self.failure: TourneyError | None = None
        self._state = ""
        self._leaving = False
        self._simulated = tournament.simulated
        tournament.pace = FIRST_PACE if self._simulated else None

    def compose(self) -> ComposeResult:
        with Horizontal(id="top"):
            yield Static(id="title")
            yield Static(id="state")
        with Horizontal(id="gauges"):
            yield AnchorPanel()
            yield BudgetPanel()
        if not self._simulated:
            yield JudgePanel()
        with Horizontal(id="body"):
            yield StandingsPanel()
            yield ChangesPanel()
        yield SummaryPanel()
        yield Footer(compact=True)

    def on_mount(self) -> None:
        run = self.tournament
        details = f"  {run.algorithm.name}, {counted(len(run.names), 'item')}, seed {run.seed}"
        self.query_one("#title", Static).update(Content.assemble((self.title, "bold"), details))
        self.run_worker(self._play())

    async def _play(self) -> None:
        timer = self.set_interval(REDRAW_SECONDS, self._redraw)
        fitting = self.run_worker(self._refit())
        try:
            async with self.tournament:
                self._redraw()
                self.result = await self.tournament.result()
        except TourneyError as error:
            self.failure = error
        finally:
            timer.stop()
            fitting.cancel()
        if self._leaving:
            self.exit()
        else:
            self._redraw()
            await self._show_outcome()

    async def _show_outcome(self) -> None:
        summary = self.query_one(SummaryPanel)
        if self.result is None:
            summary.add_class("failed").show("The run failed", [str(self.failure)])
            return
        rows = await asyncio.to_thread(self.result.rows)
        self.query_one(StandingsPanel).show(rows)
        summary.show("Result", [*self.result.summary(), *self.result.standings.notes])

    def _redraw(self) -> None:
        now, pace = self.tournament.snapshot(), self.tournament.pace
        speed = "flat out" if pace is None else f"{pace:g} steps/s"
        words = {"running": [now.phase, speed], "paused": [now.phase, speed, "PAUSED"], "ended": ["ENDED"]}
        self.query_one("#state", Static).update(
            Content(printable(" · ".join(filter(None, words[now.state]))))
        )
        self.query_one(AnchorPanel).follow(now, self.tournament.names)
        self.query_one(ChangesPanel).follow(now, self.tournament.names)
        self.query_one(BudgetPanel).follow(now)
        for panel in self.query(JudgePanel):
            panel.follow(now)
        if now.state != self._state:
            self._state = now.state
            self.refresh_bindings()

    async def _refit(self) -> None:
        fitted = 0
        while True:
            now, began = self.tournament.snapshot(), time.monotonic()
            if now.duels != fitted:
                fitted = now.duels
                self.query_one(StandingsPanel).show(await asyncio.to_thread(now.standings))
            # A slow fit waits longer, which leaves half of the time to the run.
            await asyncio.sleep(max(REFIT_SECONDS, time.monotonic() - began))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        state = self.tournament.snapshot().state
        live = state != "ended"
        return {"pause": state == "running", "resume": state == "paused", "step": live, "pace": live}.get(
            action, True
        )

    def action_pause(self) -> None:
        self.tournament.pause()

    def action_resume(self) -> None:
        self.tournament.resume()

    def action_step(self) -> None:
        self.tournament.step()

    def action_pace(self, change: int) -> None:
        wanted = PACES.index(self.tournament.pace) + change
        self.tournament.pace = PACES[max(0, min(wanted, len(PACES) - 1))]

    def action_help(self) -> None:
        if self.query(HelpPanel):
            self.action_hide_help_panel()
        else:
            self.action_show_help_panel()

    async def action_quit(self) -> None:
        self.leave()

    def leave(self) -> None:
        """Exit once the duels under way have finished, or at once if asked again."""
        if self._leaving or self.result is not None or self.failure is not None:
            self.exit()
        else:
            self._leaving = True
            self.tournament.stop()
            self.notify("Finishing the duels under way. Press q again to leave without a result.")
