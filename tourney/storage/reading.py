"""A journal's latest run, read back without running anything."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tourney.core.duel import ANSWERED, Duel
from tourney.core.log import MatchLog
from tourney.errors import InputError
from tourney.storage.journal import Journal, damaged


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
    answers: list[Duel]
    """Every run's duels among these items and cases, in order. A deterministic judge's appear once."""


def is_journal(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(16) == b"SQLite format 3\0"
    except OSError:
        return False


def read_recording(path: Path) -> Recording:
    with Journal(path, write=False) as journal:
        runs = journal.query(
            "SELECT id, judge, (SELECT name FROM identities WHERE key = judge), "
            "revision, seed, version, history, settings, names, items, cases, "
            "outcome, matches, duels, events FROM runs ORDER BY touched DESC, id DESC LIMIT 1"
        )
        if not runs:
            raise InputError(f"{path}: there is no journal here that holds a run. Check the path.")
        number, judge, name, revision, seed, version, history, *documents, outcome, matches, duels, events = (
            runs[0]
        )
        try:
            settings, names, items, cases = map(json.loads, documents)
            answers = _answers(journal.duels(judge, revision, items, cases), settings)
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
            raise damaged(path, error) from None
    return Recording(names, name, int(seed), version, settings, outcome, log, [call for *_, call in answers])


def _answers(duels: Iterable[tuple[int, int, Duel]], settings: dict[str, Any]) -> list[tuple[int, int, Duel]]:
    """Each answer's row, its run and its record."""
    answers: dict[object, tuple[int, int, Duel]] = {}
    for row, run, call in duels:
        if call.status is ANSWERED:
            seats = (call.first, call.second)
            question = (*(sorted(seats) if settings["seat_blind"] else seats), call.case)
            answers.setdefault(question if settings["deterministic"] else row, (row, run, call))
    return list(answers.values())
