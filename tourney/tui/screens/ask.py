"""The screen on which a person judges."""

import asyncio
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from textual import work
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Footer, ProgressBar, Static

from tourney.api.result import Result
from tourney.api.tournament import Tournament
from tourney.core.judge import Question, Verdict
from tourney.errors import TourneyError
from tourney.judges.person import Person
from tourney.text import counted, printable
from tourney.tui.rating import RatingSession
from tourney.tui.screens.help import SAVED, AskHelp
from tourney.tui.widgets.cards import Card, Choice, as_text, caption, is_short, order, proposed_first
from tourney.tui.widgets.key_repeat import KeyRepeatFilter

SETTLE_SECONDS = 0.25  # nobody reads a question faster, so an earlier key was meant for the last one


class AskScreen(Screen[None]):
    """Shows a `RatingSession` and gives it the keys. Once dismissed, `session` holds the result or failure."""

    CSS_PATH = "ask.tcss"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,a,h", "answer('first')", "Left", show=False),
        Binding("right,d,l", "answer('second')", "Right", show=False),
        Binding("t,equals_sign", "answer('tie')", "Tie", show=False),
        Binding("s", "answer('skip')", "Skip", show=False),
        Binding("u,backspace", "undo", "Undo", tooltip="Take back the last answer"),
        Binding("down,j", "move(1)", "Scroll", key_display="↑↓"),
        Binding("up,k", "move(-1)", "Scroll up", show=False),
        Binding("pagedown,space", "page(1)", "Page down", show=False),
        Binding("pageup", "page(-1)", "Page up", show=False),
        Binding("home,g", "move(-1e9)", "Top", show=False),
        Binding("end,G", "move(1e9)", "Bottom", show=False),
        Binding("o", "standings", "Order so far"),
        Binding("question_mark,f1", "help", "Help"),
        Binding("q", "leave", "Save and quit", tooltip=SAVED),
    ]

    class Changed(Message):
        pass

    def __init__(
        self,
        make_tournament: Callable[[Person], Tournament],
        journal: Path,
        title: str,
        show_standings: bool = False,
    ) -> None:
        super().__init__()
        self.session = RatingSession(make_tournament, journal, lambda: self.post_message(self.Changed()))
        self.title = printable(title)
        self.set_class(show_standings, "standings")
        self._keys = KeyRepeatFilter()
        self._shown: Question | None = None
        self._shown_at = math.inf
        self._last = Content(SAVED)

    def compose(self) -> ComposeResult:
        with Horizontal(id="heading"):
            yield Static(Content(self.title or ""), id="name")
            yield Static(id="count")
        yield ProgressBar(total=1, show_eta=False, show_percentage=False)
        yield Card("Result", id="outcome")
        with Horizontal(id="table"):
            with Vertical(id="asking"):
                yield Static("Which is better?", id="prompt")
                yield Card("Case", id="case")
                with Horizontal(id="pair"):
                    yield Card("", id="left")
                    yield Card("", id="right")
                with Horizontal(id="choices"):
                    yield Choice("←", "Left", "screen.answer('first')")
                    yield Choice("t", "Tie", "screen.answer('tie')").add_class("minor")
                    yield Choice("s", "Skip", "screen.answer('skip')").add_class("minor")
                    yield Choice("→", "Right", "screen.answer('second')")
            yield Card("Order so far", id="order")
        yield Static(id="last")
        yield Footer(compact=True)

    def on_mount(self) -> None:
        self.run_worker(self._run_session())

    async def _run_session(self) -> None:
        await self.session.run()
        while not self.is_active and self in self.app.screen_stack:  # help, or the palette
            await self.app.pop_screen()
        self.dismiss()

    def on_ask_screen_changed(self) -> None:
        session = self.session
        with self.app.batch_update():
            if session.question:
                self._show_question(session.question)
            elif session.result or session.failure:
                self._show_outcome(session.result)
            last = Content("Answer taken back. Here is its question again.") if session.undone else self._last
            self.query_one("#last", Static).update(last)
        self.refresh_bindings()

    def _show_question(self, question: Question) -> None:
        self.remove_class("ended", "failed")
        texts = as_text(question.first), as_text(question.second)
        self.set_class(all(map(is_short, texts)), "short")
        self.set_class(bool(question.case), "cased")
        for name, text in zip(
            ("left", "right", "case"), (*texts, *map(as_text, question.case)), strict=False
        ):
            self.query_one(f"#{name}", Card).show(Content(text))
        for side, name, text in zip(("left", "right"), question.names or ("", ""), texts, strict=True):
            self.query_one(f"#{side}", Card).border_title = caption(name, text)
        answers, left = self.session.answers, self.session.now.left if self.session.now else None
        words = f"question {answers + 1:,}" + ("" if left is None else f", about {max(left, 1):,} left")
        self._show_progress(words, None if left is None else answers / (answers + max(left, 1)))
        self._refit()
        self.call_after_refresh(self._settle, question)

    def _settle(self, question: Question) -> None:
        self._shown, self._shown_at = question, time.monotonic()

    def _show_progress(self, words: str, share: float | None) -> None:
        self.query_one("#count", Static).update(words)
        bar = self.query_one(ProgressBar)
        bar.visible = share is not None
        bar.update(progress=share or 0)

    def _show_outcome(self, result: Result | None) -> None:
        self.add_class("ended").set_class(result is None, "failed")
        outcome = self.query_one("#outcome", Card)
        outcome.border_title = "Result" if result else "The run failed"
        first, *rest = map(printable, result.summary() if result else [str(self.session.failure)])
        outcome.show(Content("\n").join([Content.styled(first, "bold"), *map(Content, rest)]))
        if result is None:
            self._show_progress("stopped", None)
            return
        ending = "budget used up" if result.stopped == "budget" else "finished"
        self._show_progress(f"{ending} after {counted(self.session.answers, 'question')}", 1)
        card = self.query_one("#order", Card)
        card.border_title = "Best first"
        card.show(order(result.rows(), 1 if result.record.job.goal.ordered else len(result.top)))

    def _refit(self) -> None:
        if self.has_class("standings"):
            self._show_standings()

    @work(group="fit", exclusive=True)
    async def _show_standings(self) -> None:
        now, card = self.session.now, self.query_one("#order", Card)
        rows = (
            list(await asyncio.to_thread(now.standings))
            if now and (now.duels or self.session.earlier)
            else []
        )
        if not self.has_class("ended"):
            card.border_title = "Order so far"
            shown = order(proposed_first(rows, now), 0) if now and rows else "No answers yet"
            card.query_one(Static).update(shown)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "undo":
            return (self.session.answers > 0 and not self.session.failure) or None
        return not (action in ("answer", "standings") and self.has_class("ended"))

    def action_answer(self, verdict: str) -> None:
        question = self._shown if time.monotonic() - self._shown_at >= SETTLE_SECONDS else None
        self._keys.press(verdict, lambda: self._answer(question, Verdict(verdict)))

    def _answer(self, question: Question | None, verdict: Verdict) -> None:
        if question is not None and question is self.session.question:
            self._last = _recap(question, verdict)
            self.session.answer(verdict)

    def action_undo(self) -> None:
        self._keys.press("undo", self.session.undo)

    def action_move(self, lines: float) -> None:
        for card in self.query(Card):
            card.scroll_relative(y=lines, animate=False)

    def action_page(self, pages: int) -> None:
        for card in self.query(Card):
            card.scroll_relative(y=pages * max(1, card.size.height - 1), animate=False)

    def action_standings(self) -> None:
        self.toggle_class("standings")
        self._refit()

    def action_help(self) -> None:
        self.app.push_screen(AskHelp())

    def action_leave(self) -> None:
        self.session.leave()


def _recap(question: Question, verdict: Verdict) -> Content:
    """The last answer in words, so that a slip of the finger is noticed."""
    left, right = as_text(question.first), as_text(question.second)
    if not (is_short(left) and is_short(right)):
        left, right = "left", "right"
    if verdict is Verdict.SECOND:
        left, right = right, left
    link = {Verdict.TIE: " ties with ", Verdict.SKIP: " skipped against "}.get(verdict, " over ")
    return Content.assemble("Saved: ", (left, "bold"), link, (right, "bold"))


class AskApp(App[None]):
    """Asks until the person leaves. Afterwards `result` or `failure` holds the outcome."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", "Quit", show=False, priority=True)]

    def __init__(
        self,
        make_tournament: Callable[[Person], Tournament],
        journal: Path,
        title: str,
        show_standings: bool = False,
    ) -> None:
        super().__init__()
        self.title = printable(title)
        self.asking = AskScreen(make_tournament, journal, title, show_standings)

    @property
    def result(self) -> Result | None:
        return self.asking.session.result

    @property
    def failure(self) -> TourneyError | None:
        return self.asking.session.failure

    def on_mount(self) -> None:
        self.push_screen(self.asking, lambda _: self.exit())

    async def action_quit(self) -> None:
        self.leave()

    def leave(self) -> None:
        self.asking.session.leave()
