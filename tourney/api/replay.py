"""A stored run, seen at any moment. Nothing is run or called."""

import bisect
from functools import partial
from pathlib import Path

import numpy as np

from tourney.core.budget import Budget, Ledger
from tourney.core.events import CallFailed, SetAside
from tourney.core.judge_report import JudgeReport
from tourney.core.log import MatchLog
from tourney.core.state import Story
from tourney.results.snapshot import Snapshot
from tourney.storage.locations import PathLike
from tourney.storage.reading import read_recording


class Replay:
    """A journal's latest run."""

    def __init__(self, journal: PathLike) -> None:
        self.recording = recording = read_recording(Path(journal))
        self.names, self.seed = recording.names, recording.seed
        self.matches = len(recording.log)
        self._duels = [0, *recording.log.rows()[:, 2:].sum(axis=1).cumsum().tolist()]

    def snapshot(self, matches: int) -> Snapshot:
        """The run once so many matches had been played. Times and costs are not replayed."""
        log, outcome = self.recording.log, self.recording.outcome
        matches = max(0, min(matches, self.matches))
        notices = bisect.bisect_right(log.notices, matches, key=lambda notice: notice.match)
        story = Story(Ledger(Budget()), MatchLog(log.n), trace=False)
        for notice in log.notices[:notices]:
            story.follow(notice)
        failures = sum(isinstance(notice, CallFailed) for notice in log.notices[:notices])
        set_aside = sum(isinstance(notice, SetAside) for notice in log.notices[:notices])
        ended = matches == self.matches
        first, second, ties = log.seat_counts(self._duels[matches])
        return Snapshot(
            names=self.names,
            seed=self.seed,
            state="ended" if ended else "paused",
            duels=self._duels[matches],
            matches=matches,
            seconds=0.0,
            budget=Budget(self._duels[-1]),
            phase=story.phase,
            anchor=story.anchor,
            proposal=outcome["proposal"] if ended and outcome else (),
            chances=partial(np.array, outcome["chances"]) if ended and outcome else None,
            playing=(),
            cleared=story.progress.cleared,
            claims=story.progress.claims,
            left=self._duels[-1] - self._duels[matches],
            waiting=0.0,
            judge=JudgeReport(first, second, ties, failures=failures, set_aside=set_aside),
            notice_count=notices,
            log=log,
        )
