"""A stored run, seen at any moment. Nothing is run or called."""

import bisect
from dataclasses import replace
from pathlib import Path

from tourney.core.budget import Budget
from tourney.core.events import CallFailed, SetAside
from tourney.core.judge_report import JudgeReport
from tourney.core.settings import PathLike
from tourney.core.state import RunState
from tourney.reports.summary import summarise
from tourney.results.conclusion import Conclusion
from tourney.results.snapshot import Snapshot
from tourney.storage.reading import read_journal


class Replay:
    """A journal's latest run. It reads the file once, and never changes it."""

    def __init__(self, journal: PathLike) -> None:
        self.record = record = read_journal(Path(journal)).record
        self.names, self.seed, self.matches = record.job.names, record.job.seed, record.matches
        self._duels = [0, *record.log.rows()[:, 2:].sum(axis=1).cumsum().tolist()]

    def summary(self) -> list[str]:
        """How the run ended. Empty if it was killed, or is still going."""
        return summarise(Conclusion(self.record)) if self.record.ending else []

    def snapshot(self, matches: int) -> Snapshot:
        """The run once so many matches had been played. Times and costs are not replayed."""
        record, log = self.record, self.record.log
        matches = max(0, min(matches, self.matches))
        duels, ended = self._duels[matches], matches == self.matches
        notices = log.notices[: bisect.bisect_right(log.notices, matches, key=lambda notice: notice.match)]
        state = RunState(range(log.n))
        for notice in notices:
            state.follow(notice)
        failures, set_aside = (
            sum(isinstance(notice, kind) for notice in notices) for kind in (CallFailed, SetAside)
        )
        first, second, ties = log.seat_counts(duels)
        then = replace(
            record,
            job=replace(record.job, budget=Budget(record.duels)),
            matches=matches,
            notices=len(notices),
            duels=duels,
            state=record.state if ended else state,
            judge=JudgeReport(first, second, ties, failures=failures, set_aside=set_aside),
            ending=record.ending if ended else None,
            seconds=0.0,
        )
        return replace(Snapshot.of(then, "ended" if ended else "paused"), left=record.duels - duels)
