"""The view that suits the run."""

from textual.widget import Widget

from tourney.tui.frame import Frame


class Stage(Widget):
    def show(self, frame: Frame) -> None:
        self.frame = frame
