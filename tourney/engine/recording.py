"""A journal's latest run, read back without running anything."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tourney.engine.journal import Journal
from tourney.engine.judge import Call, Verdict
from tourney.engine.log import MatchLog
from tourney.errors import InputError


@dataclass(frozen=True)
class Recording:
    names: list[str]
    judge: str
    seed: int
    version: str
    settings: dict[str, Any]
    outcome: dict[str, Any] | None
    """See `Result.outcome`. None if the run was killed or is still going."""
    log: MatchLog
    """Without an outcome it has one match for each answer, and no other events."""
    answers: list[Call]
    """Every run's duels among these items and cases, in order. A deterministic judge's appear once."""


def is_journal(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"
    except OSError:
        return False


def read_recording(path: Path) -> Recording:
    with Journal(path, write=False) as journal:
        run = journal.execute(
            "SELECT id, judge, revision, seed, version, history, settings, names, items, cases, "
            "outcome, matches, duels, events FROM runs ORDER BY touched DESC, id DESC"
        ).fetchone()
        if run is None:
            raise InputError(f"{path}: there is no journal here that holds a run. Check the path.")
        number, judge, revision, seed, version, history, *documents, outcome, matches, duels, events = run
        try:
            settings, names, items, cases = map(json.loads, documents)
            answers = _answers(journal, revision, items, cases, settings)
            log = MatchLog(len(names))
            if outcome is None:
                for call in (call for _, owner, call in answers if owner == number):
                    log.add_duels(call.first, call.second, [call])
            else:
                log.load(matches, duels, events)
            earlier = MatchLog(len(names))
            for call in (call for row, owner, call in answers if row <= history and owner != number):
                earlier.add_duels(call.first, call.second, [call])
            log.history = np.array(earlier.rows())
            outcome = outcome and json.loads(outcome)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise InputError(
                f"{path}: this journal is damaged ({error!r}). Use a copy from before."
            ) from None
    return Recording(names, judge, int(seed), version, settings, outcome, log, [call for *_, call in answers])


def _answers(
    journal: Journal, revision: str, item_keys: list[str], case_keys: list[str], settings: dict[str, Any]
) -> list[tuple[int, int, Call]]:
    """Each answer's row, its run and its call."""
    items = {key: position for position, key in enumerate(item_keys)}
    cases = {key: position for position, key in enumerate(case_keys or [""])}
    answers: dict[object, tuple[int, int, Call]] = {}
    for row, run, call in journal.answers(revision, items, cases):
        if call.answer and call.answer.value is not Verdict.SKIP:
            seats = (call.first, call.second)
            question = (*(sorted(seats) if settings["seat_blind"] else seats), call.case)
            answers.setdefault(question if settings["deterministic"] else row, (row, run, call))
    return list(answers.values())
