"""One session of a person's tournament: a run, and a new run after each undo."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import anyio

from tourney.api.result import Result
from tourney.api.tournament import Tournament
from tourney.core.judge import Question, Verdict
from tourney.errors import TourneyError
from tourney.judges.person import Person
from tourney.results.snapshot import Snapshot
from tourney.storage.locations import undo


class RatingSession:
    """Passes a person's answers to a tournament, and takes them back from its journal. It draws nothing.

    Calls `changed` when `question`, `result` or `failure` has something new to show.
    """

    def __init__(
        self, make_tournament: Callable[[Person], Tournament], journal: Path, changed: Callable[[], object]
    ) -> None:
        self.person = Person()
        self.question: Question | None = None
        self.now: Snapshot | None = None
        self.result: Result | None = None
        self.failure: TourneyError | None = None
        self.earlier = 0
        """Answers from runs with other items or settings."""
        self.undone = False
        """Whether the question is one whose answer was just taken back."""
        self._make_tournament = make_tournament
        self._journal = journal
        self._changed = changed
        self._interrupted = asyncio.Event()
        self._acted = asyncio.Event()
        self._undos = 0
        self._leaving = False
        self.answers = 0
        """In this run, skips included. Undo goes no further back."""

    async def run(self) -> None:
        """Returns after `leave`, or at once if the tournament cannot be made."""
        try:
            while True:
                await self._play(self._make_tournament(self.person))
                await self._interrupted.wait()
                self._interrupted.clear()
                if not self._undos:
                    return
                self.result = self.failure = None
                while self._undos:
                    self._undos -= 1
                    undo(self._journal)
                self.undone = True
                if self._leaving:
                    self._interrupted.set()
        except TourneyError as error:
            self.failure = error

    def answer(self, verdict: Verdict) -> None:
        if self.question and self.person.answer(self.question, verdict):
            self.question, self.undone = None, False
            self.answers += 1
            self._acted.set()

    def undo(self) -> None:
        if self.answers and not self.failure and not self._leaving:
            self.answers -= 1
            self._undos += 1
            self._interrupt()

    def leave(self) -> None:
        self._leaving = True
        self._interrupt()

    def _interrupt(self) -> None:
        self.question = None
        self._interrupted.set()
        self._acted.set()

    async def _play(self, tournament: Tournament) -> None:
        self.earlier = tournament.history
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._relay, tournament, tasks.cancel_scope)
                with suppress(TourneyError):  # raised again below, where no ExceptionGroup wraps it
                    await tournament.run()
                tasks.cancel_scope.cancel()
            self.result = await tournament.result()
        except TourneyError as error:
            self.failure = error
        if not self._interrupted.is_set():
            self._show(tournament, None)

    async def _relay(self, tournament: Tournament, run: anyio.CancelScope) -> None:
        """Show each question. A run is cut short only at one, when every answer has reached the journal."""
        while True:
            question = await self.person.next_question()
            if self._interrupted.is_set():
                run.cancel()
                return
            self._show(tournament, question)
            await self._acted.wait()

    def _show(self, tournament: Tournament, question: Question | None) -> None:
        self.question, self.now = question, tournament.snapshot()
        self.answers = self.now.duels + self.now.judge.skipped
        self._acted.clear()
        self._changed()
