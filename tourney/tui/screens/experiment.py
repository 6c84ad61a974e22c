"""An experiment's cells: watch one run, or race the algorithms."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Footer, OptionList, Static

from tourney.scenario import Cell
from tourney.scenario.checks import spelt
from tourney.scenario.expect import describe
from tourney.text import printable
from tourney.tui.screens.dialogs import open_screen
from tourney.tui.screens.launch import race_screen, watch_screen
from tourney.tui.screens.race import MOST
from tourney.tui.widgets.menu import Menu


class ExperimentScreen(Screen[None]):
    """Lists the cells and hands the chosen ones to `launch`. It never plays the whole experiment."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "watch", "Watch one run", priority=True),
        Binding("r", "race", "Race", tooltip="This algorithm against up to three more on the same model"),
        Binding("escape", "dismiss", "Back"),
    ]
    DEFAULT_CSS = """
    ExperimentScreen #heading { height: 1; padding: 0 1; background: $panel; text-style: bold; }
    ExperimentScreen #command { padding: 0 2; }
    """

    def __init__(self, path: Path, source: str, grid: Sequence[Cell]) -> None:
        super().__init__()
        self._path, self._source, self._grid = path, source, grid

    def compose(self) -> ComposeResult:
        yield Static(Content(printable(f"Experiment: {self._path.stem}")), id="heading")
        yield Menu("Model, algorithm and budget")
        command = printable(f"tourney run {shlex.quote(self._source)}")
        runs = sum(cell.runs for cell in self._grid)
        yield Static(Content.assemble(f"To play all {runs:,} runs: ", (command, "bold")), id="command")
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.query_one(Menu).fill(
            [
                (_model(cell), _algorithm(cell), "" if cell.budget is None else f"{cell.budget:,} duels")
                for cell in self._grid
            ]
        )

    @property
    def _cell(self) -> Cell:
        return self._grid[self.query_one(Menu).highlighted or 0]

    @on(OptionList.OptionSelected)
    def action_watch(self) -> None:
        open_screen(self.app, lambda: watch_screen(self._cell.document, self._path, describe(self._cell)))

    def action_race(self) -> None:
        chosen = self._cell
        rivals = [
            cell for cell in self._grid if (_model(cell), cell.budget) == (_model(chosen), chosen.budget)
        ]
        start = rivals.index(chosen)
        entries = [(_algorithm(cell), cell.document) for cell in (rivals[start:] + rivals[:start])[:MOST]]
        open_screen(self.app, lambda: race_screen(entries, self._path, _model(chosen)))


def _model(cell: Cell) -> str:
    return _labelled(cell.model, cell.model_values)


def _algorithm(cell: Cell) -> str:
    return _labelled(cell.algorithm, cell.algorithm_values)


def _labelled(label: str, values: dict[str, Any]) -> str:
    return " ".join([label, *(f"{key}={spelt(value)}" for key, value in values.items())])
