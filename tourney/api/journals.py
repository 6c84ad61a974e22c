"""A run's journal, from the caller's side."""

import json
import os
import re
import shlex
from contextlib import suppress
from dataclasses import dataclass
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

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASSWORD", re.IGNORECASE)
_SHORTEST_SECRET = 8


@dataclass(frozen=True)
class Launch:
    """How a run was started. It is kept beside its journal, so that a journal from elsewhere brings none."""

    arguments: tuple[str, ...]
    """What followed `tourney`."""
    folder: Path

    @property
    def command(self) -> str:
        return shlex.join(["tourney", *self.arguments])


def journal_folder() -> Path:
    from platformdirs import user_data_path

    return user_data_path("tourney") / "journals"


def default_journal(items_path: PathLike, judge_identity: str) -> Path:
    """One journal for each source of items and each judge."""
    source = Path(items_path).resolve()
    return journal_folder() / f"{source.stem[:40]}-{digest([str(source), judge_identity])[:8]}.db"


def remember(journal: Path, launch: Launch) -> None:
    """Keep how a default journal's run was started, unless the arguments hold a key from the environment."""
    if journal.parent != journal_folder():
        return
    note = journal.with_suffix(".json")
    keys = [value for name, value in os.environ.items() if _SECRET_NAME.search(name)]
    with suppress(OSError):  # the run matters more than the note
        note.unlink(missing_ok=True)
        if not any(len(key) >= _SHORTEST_SECRET and key in word for key in keys for word in launch.arguments):
            note.parent.mkdir(parents=True, exist_ok=True)
            note.touch(0o600)
            note.write_text(json.dumps({"arguments": launch.arguments, "folder": str(launch.folder)}))


def recall(journal: Path) -> Launch | None:
    """What `remember` kept. None if that is missing or damaged."""
    try:
        note = json.loads(journal.with_suffix(".json").read_bytes())
        return Launch(tuple(map(str, note["arguments"])), Path(note["folder"]))
    except (OSError, ValueError, TypeError, KeyError):
        return None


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
