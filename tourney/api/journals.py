"""A run's journal, from the caller's side."""

import json
import os
from pathlib import Path
from typing import TYPE_CHECKING

from tourney import __version__
from tourney.engine.budget import default_duels
from tourney.engine.items import as_item
from tourney.engine.journal import Journal
from tourney.engine.judge import qualified_name
from tourney.engine.keys import content_keys, digest
from tourney.engine.transcript import Heading, Transcript
from tourney.errors import InputError

if TYPE_CHECKING:
    from tourney.api.plan import Plan

PathLike = str | os.PathLike[str]


def journal_folder() -> Path:
    from platformdirs import user_data_path

    return user_data_path("tourney") / "journals"


def default_journal(items_path: PathLike, judge_identity: str) -> Path:
    """One journal for each source of items and each judge."""
    source = Path(items_path).resolve()
    return journal_folder() / f"{source.stem[:40]}-{digest([str(source), judge_identity])[:8]}.db"


def undo(journal: PathLike) -> bool:
    """Forget a journal's latest answer, so that the same run asks it again. False if it has none."""
    if not Path(journal).exists():
        return False
    with Journal(Path(journal), write=True) as opened:
        return opened.undo()


def open_transcript(plan: "Plan", path: PathLike, *, write: bool) -> Transcript:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"journal is {path!r}. Give the path of a file.")
    settings, path = plan.settings, Path(path).expanduser()
    shape = {
        "goal": settings.goal,
        "k": plan.k,
        "algorithm": plan.algorithm.name,
        "parameters": dict(sorted(plan.parameters.items())),
        "deterministic": plan.deterministic,
        "seat_blind": plan.judge.seat_blind,
        "concurrency": plan.concurrency,
        "features": digest(plan.roster.features()),
    }
    heading = Heading(
        judge="model" if plan.model else settings.judge_id or plan.judge.identity,
        revision=digest(plan.judge.revision),
        version=__version__,
        settings=json.loads(json.dumps(shape, default=qualified_name)),
        items=content_keys(plan.roster.items, "item"),
        cases=content_keys([as_item(case) for case in plan.listed_cases], "case"),
        names=plan.roster.names,
    )
    if write and path.parent == journal_folder():
        path.parent.mkdir(parents=True, exist_ok=True)
    duels = default_duels(settings.goal, len(plan.roster)) if plan.budget.duels is None else plan.budget.duels
    journal = Journal(path, write=write)
    try:
        return Transcript(journal, heading, settings.seed, duels, resume=not plan.model)
    except BaseException:
        journal.close()
        raise
