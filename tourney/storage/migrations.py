"""Opening a journal of format 1, whose judge was known by name alone."""

import functools
import inspect
import json
import re
import shlex
import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from tourney.core.items import Item
from tourney.core.judge import FunctionPerformer
from tourney.core.log import DUEL_COLUMNS
from tourney.fingerprints import Source, function_name
from tourney.storage.keys import digest
from tourney.storage.tables import TABLES

FORMAT_1_RELEASE = "0.1.0"

_COPY_ROWS = (
    "INSERT INTO duels (id, run, first, second, played_on, repeat, status, score, reason) "
    "SELECT id, run, first, second, played_on, repeat, iif(verdict = 'skip', 'skipped', 'answered'), "
    "CASE verdict WHEN 'first' THEN 1 WHEN 'second' THEN 0 WHEN 'tie' THEN 0.5 END, reason FROM old_answers",
    "INSERT INTO outputs SELECT * FROM old_performances",
    "INSERT INTO charges SELECT * FROM old_charges",
)
_CUES = {
    "join": "(.*) joins()",
    "withdraw": "(.*) withdraws()",
    "stall": r"(.*) stalls for (\S+) s",
    "strength": r"(.*) gets \w+ by (\S+)",
    "outage": r"()the judge is down for (\S+) s",
    "budget": r"()the budget becomes (\S+) duels",
}
_OLD_TABLES = ("runs", "answers", "performances", "charges")


def from_format_1(db: sqlite3.Connection) -> None:
    for table in _OLD_TABLES:
        db.execute(f"ALTER TABLE {table} RENAME TO old_{table}")
    for statement in (*TABLES, *_COPY_ROWS):
        db.execute(statement)
    rows = db.execute("SELECT * FROM old_runs")
    columns = [column[0] for column in rows.description]
    for row in rows.fetchall():
        run = dict(zip(columns, row, strict=True))
        said, settings = run["judge"], json.loads(run["settings"])
        key, name = digest(said), _short_name(said)
        db.execute("REPLACE INTO identities VALUES (?, 'judge', ?, ?, NULL, '[]')", (key, name, key))
        del run["key"]
        run["job"] = _job(json.loads(run.pop("names")), json.loads(run["cases"]), settings)
        if run["outcome"]:
            run |= _record(json.loads(run["outcome"]), run["duels"], json.loads(run["events"]))
        run["concurrency"] = json.dumps([[0, settings.pop("concurrency")]])
        run |= {"judge": key, "settings": json.dumps(settings, sort_keys=True)}
        if run["events"] and said != name:  # a failed call's cause quoted the whole command
            run["events"] = run["events"].replace(json.dumps(said)[1:-1] + " ", json.dumps(name)[1:-1] + " ")
        db.execute(f"INSERT INTO runs ({', '.join(run)}) VALUES (:{', :'.join(run)})", run)
    for table in _OLD_TABLES:
        db.execute(f"DROP TABLE old_{table}")


def _job(names: list[str], cases: list[str], settings: dict[str, Any]) -> str:
    kept = {key: settings[key] for key in ("algorithm", "parameters", "deterministic", "seat_blind")}
    return json.dumps(
        kept | {"names": names, "goal": [settings["goal"], settings["k"]], "cases": [""] * len(cases)}
    )


def _record(outcome: dict[str, Any], duels: bytes, events: dict[str, Any]) -> dict[str, Any]:
    first, case, verdict = np.frombuffer(duels, dtype="<i4").reshape(-1, 3).T
    columns = np.rec.fromarrays([first, case, np.array([1, 0, 0.5])[verdict]], dtype=DUEL_COLUMNS)
    for notice in events["notices"]:
        if notice["type"] == "Scripted":
            text = notice.pop("text")
            for do, pattern in _CUES.items():
                if found := re.fullmatch(pattern, text, re.DOTALL):
                    amount = float(found[2] or 0) * (-1 if "gets weaker by" in text else 1)
                    notice |= {"do": do, "item": found[1], "amount": amount}
    facts = {
        "ending": outcome["stopped"].upper(),
        "proposal": outcome["proposal"],
        "findings": {"chances": outcome["chances"]},
        "format_1_summary": outcome["summary"],
    }
    return {"outcome": json.dumps(facts), "duels": columns.tobytes(), "events": json.dumps(events)}


def _short_name(judge: str) -> str:
    """Format 1 named a command or a partial function with all its arguments, which could hold a key."""
    if judge.startswith("llm:"):
        return judge
    words = judge.partition("(")[0].split()
    with suppress(ValueError):
        words = shlex.split(judge.partition("(")[0])
    return PurePosixPath(words[0]).name if words else "judge"


def format_1_name(judge: Source) -> str:
    if judge.function and judge.name == function_name(judge.function):
        return _qualified_name(judge.function)
    return shlex.join(judge.command) if judge.command else judge.name


def format_1_key(item: Item, cases: Sequence[Any]) -> str | None:
    """The key that format 1 gave this item. None if its answers from then must not be reused."""
    performer: Any = None
    if isinstance(item.performer, FunctionPerformer):
        performer = [_qualified_name(item.perform), ""]
        performer = [performer, item.name] if item.key is None else performer
    elif item.performer:
        if (revision := item.performer.format_1_revision(cases)) is None:
            return None
        performer = [item.performer.identity, revision]
    return digest([item.value if item.key is None else item.key, performer])


def _qualified_name(function: Any) -> str:
    if isinstance(function, functools.partial):
        return f"{_qualified_name(function.func)}{function.args}{function.keywords}"
    name: str = getattr(function, "__qualname__", type(function).__qualname__)
    if name.endswith("<lambda>"):
        code = function.__code__
        constants = [constant for constant in code.co_consts if not inspect.iscode(constant)]
        name += f"{code.co_names}{constants}{code.co_code.hex()}"
    return name
