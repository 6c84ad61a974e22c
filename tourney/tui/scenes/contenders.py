"""The items by their chance of being best, and the pair in play. It suits any algorithm."""

import numpy as np

from tourney.tui.scenes.scene import Line, Scene, Span, bar
from tourney.tui.widgets.text import fit


class Contenders(Scene):
    title = "Contenders"

    def arrange(self) -> None:
        standings = self.frame.standings
        self.head = [self.versus(*self.playing[0]), []] if self.playing else []
        self._order: list[int] = []
        if standings is None or not self.frame.now.matches:
            self.head.append([Span(" The contenders appear after the first duels.", "muted")])
            return
        self._chances = standings.chances
        self._order = standings.order[np.argsort(-self._chances[standings.order], kind="stable")].tolist()
        self._name = max(4, min(self.longest, 28, self.width // 3))
        self.head.append([Span(f"   {fit('Item', self._name)}  Chance of being best", "muted")])

    def length(self) -> int:
        return len(self._order)

    def row(self, y: int) -> Line:
        item = self._order[y]
        chance = float(self._chances[item])
        live = bool(self.playing) and item in self.playing[0][:2]
        role = "live" if live else "won" if y == 0 else "plain" if chance >= 0.005 else "muted"
        percent = "<1%" if chance < 0.005 else ">99%" if chance > 0.995 else f"{chance:.0%}"
        return [
            Span(" ▸ " if live else "   ", "live"),
            self.name(item, role, self._name),
            Span(f" {percent:>4} ", role),
            *bar(
                chance, max(0, min(60, self.width - self._name - 10)), "accent" if role == "plain" else role
            ),
        ]
