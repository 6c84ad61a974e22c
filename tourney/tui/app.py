"""What every screen shares: help, the command palette, themes and the way out."""

from collections.abc import Iterable
from functools import partial
from typing import Any, ClassVar

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.screen import Screen

from tourney.api.result import Result
from tourney.errors import TourneyError
from tourney.tui.screens.help import HelpScreen, actions
from tourney.tui.screens.run import RunScreen
from tourney.tui.sources import LiveSource

_QUIT = "Quit, and print the best answer so far"


class TourneyApp(App[None]):
    """Holds the screens, and stops a live run on leaving. `result` or `failure` then holds its outcome."""

    TITLE = "tourney"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("d", "toggle_dark", "Light or dark", tooltip="Switch between light and dark", show=False),
        Binding("question_mark,f1", "help", "Help", tooltip="List the keys that work now"),
        Binding("q", "quit", "Quit", tooltip=_QUIT),
        Binding("ctrl+c,ctrl+q", "quit", "Quit", tooltip=_QUIT, show=False, priority=True),
    ]

    def __init__(self, first_screen: Screen[Any]) -> None:
        super().__init__()
        self.result: Result | None = None
        self.failure: TourneyError | None = None
        self._first_screen = first_screen

    def on_mount(self) -> None:
        self.push_screen(self._first_screen)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for keys, binding, owner in actions(screen):
            run = partial(self.run_action, binding.action, owner)
            yield SystemCommand(binding.description, f"{binding.tooltip} ({keys})".lstrip(), run)
        yield SystemCommand("Theme", "Choose the colours", self.action_change_theme)
        yield SystemCommand("Screenshot", "Save the screen as an SVG", self._save_picture)

    def _save_picture(self) -> None:
        self.set_timer(0.1, self.deliver_screenshot)  # once the palette has gone

    def action_help(self) -> None:
        self.push_screen(HelpScreen(self.screen))

    async def action_quit(self) -> None:
        self.leave()

    def leave(self) -> None:
        """Exit once the duels under way have finished, or without them if asked again."""
        for screen in self.screen_stack:
            if isinstance(screen, RunScreen) and isinstance(screen.source, LiveSource):
                screen.finish(partial(self._exit_from, screen.source))
                return
        self.exit()

    def _exit_from(self, source: LiveSource) -> None:
        self.result, self.failure = source.result, source.failure
        self.exit()
