"""The journal file: one SQLite database. It holds data only, and nothing named in it is ever run."""

import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Self

from tourney.engine.judge import Answer, Call, Verdict
from tourney.errors import InputError, JournalError

APPLICATION_ID = int.from_bytes(b"duel")
FORMAT = 1

# Items and cases are named by their content keys. Columns marked JSON hold JSON text.
_SCHEMA = f"""
BEGIN;
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL,            -- of all that must be unchanged for the run to resume
    judge TEXT NOT NULL,
    revision TEXT NOT NULL,
    seed TEXT NOT NULL,
    version TEXT NOT NULL,
    settings TEXT NOT NULL,       -- JSON
    names TEXT NOT NULL,          -- JSON
    items TEXT NOT NULL,          -- JSON
    cases TEXT NOT NULL,          -- JSON
    history INTEGER NOT NULL,     -- the last answer that it started from
    plans TEXT NOT NULL,          -- JSON: the budgets that it has planned for
    touched INTEGER NOT NULL,     -- highest for the run that was last begun or resumed
    outcome TEXT,                 -- JSON; this and the rest are written when it ends
    matches BLOB,
    duels BLOB,
    events TEXT                   -- JSON
);
CREATE TABLE answers (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    first TEXT NOT NULL,
    second TEXT NOT NULL,
    played_on TEXT NOT NULL,      -- the case, or ''
    repeat INTEGER NOT NULL,
    verdict TEXT NOT NULL,
    reason TEXT NOT NULL
);
CREATE TABLE performances (item TEXT, played_on TEXT, value TEXT NOT NULL, PRIMARY KEY (item, played_on));
CREATE TABLE charges (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL,
    cost REAL NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL
);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


class Journal:
    """Each statement is committed as it runs."""

    def __init__(self, path: Path, *, write: bool) -> None:
        """A reader sees a copy in memory, so it neither changes the file nor waits for its writer."""
        self.path = path
        self._lock: Any = None
        self._db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        try:
            self._open(write)
        except BaseException as error:
            self.close()
            if not isinstance(error, sqlite3.Error | OSError):
                raise
            if getattr(error, "sqlite_errorname", "") == "SQLITE_NOTADB":
                raise self._not_a_journal() from None
            raise InputError(
                f"{path}: the journal cannot be opened ({error}). Check the path, its permissions and the free space."
            ) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def execute(self, statement: str, values: Sequence[Any] = ()) -> sqlite3.Cursor:
        try:
            return self._db.execute(statement, values)
        except sqlite3.Error as error:
            full = getattr(error, "sqlite_errorname", "").startswith(("SQLITE_FULL", "SQLITE_IOERR"))
            fix = (
                "What it held is safe: free some space, and run the same again."
                if full
                else "It may be damaged."
            )
            raise JournalError(f"{self.path}: the journal failed ({error}). {fix}") from None

    def answers(
        self, revision: str, items: dict[str, int], cases: dict[str, int]
    ) -> Iterator[tuple[int, int, Call]]:
        """The row, run and call of each answer about these keys, which are given with their positions."""
        for row, run, first, second, case, repeat, verdict, reason in self.execute(
            "SELECT * FROM answers WHERE run IN (SELECT id FROM runs WHERE revision = ?) ORDER BY id",
            [revision],
        ):
            if first in items and second in items and case in cases:
                answer = Answer(Verdict(verdict), reason)
                yield row, run, Call(items[first], items[second], cases[case], repeat, 0, answer)

    def undo(self) -> bool:
        """Forget the latest run's last answer. A person's may have been copied between runs, in either seating."""
        latest = self.execute(
            "SELECT answers.id, first, second, played_on, json_extract(settings, '$.seat_blind') "
            "FROM answers JOIN runs ON run = runs.id "
            "WHERE touched = (SELECT max(touched) FROM runs) ORDER BY answers.id DESC LIMIT 1"
        ).fetchone()
        if latest:
            number, a, b, case, seat_blind = latest
            self.execute(
                "DELETE FROM answers WHERE id = ? OR (? AND first IN (?, ?) AND second IN (?, ?) AND played_on = ?)",
                (number, seat_blind, a, b, a, b, case),
            )
        return bool(latest)

    def close(self) -> None:
        self._db.close()
        if self._lock is not None:
            self._lock.release()

    def _open(self, write: bool) -> None:
        if write or self.path.exists():
            memory = self._db
            self._db = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
            self._check_format()
            if write:
                memory.close()
                self._take_lock()
                self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
            else:
                self._db.backup(memory)
                self._db.close()
                self._db = memory
        self._db.execute("PRAGMA trusted_schema = OFF")
        if self._is_blank():
            self._db.executescript(_SCHEMA)

    def _check_format(self) -> None:
        if self._is_blank():
            return
        if self._db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise self._not_a_journal()
        if (found := self._db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
            raise InputError(
                f"{self.path}: this journal has format {found}, and this tourney reads up to {FORMAT}. Upgrade tourney."
            )

    def _is_blank(self) -> bool:
        # SQLite takes a file of one byte for an empty database, and would overwrite it.
        tables = self._db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]
        return not tables and not (self.path.is_file() and self.path.stat().st_size == 1)

    def _take_lock(self) -> None:
        from filelock import FileLock, Timeout

        self._lock = FileLock(f"{self.path.resolve()}-lock", thread_local=False)
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise InputError(
                f"{self.path}: another run is using this journal. Wait for it to end, or give another path."
            ) from None

    def _not_a_journal(self) -> InputError:
        return InputError(f"{self.path}: this file is not a tourney journal. Give another path.")
