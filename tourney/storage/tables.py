"""The layout of a journal. Items and cases are named by their keys, and columns marked JSON hold JSON text."""

APPLICATION_ID = int.from_bytes(b"duel")
FORMAT = 2

TABLES = (
    """CREATE TABLE identities (      -- each judge, and each version of an item that is more than its value
        key TEXT PRIMARY KEY,
        family TEXT NOT NULL,         -- 'judge', or what the versions of one item share
        name TEXT NOT NULL,
        label TEXT,                   -- the digest of its judge_id
        parts TEXT,                   -- JSON: a digest of each part; unknown for a judge of format 1
        written TEXT NOT NULL         -- JSON: the parts that it writes itself, which do not count
    )""",
    """CREATE TABLE runs (
        id INTEGER PRIMARY KEY,
        judge TEXT NOT NULL,          -- a run resumes when this and the next five are unchanged
        revision TEXT NOT NULL,
        settings TEXT NOT NULL,       -- JSON
        items TEXT NOT NULL,          -- JSON
        cases TEXT NOT NULL,          -- JSON
        seed TEXT NOT NULL,
        version TEXT NOT NULL,        -- of the tourney that began it
        job TEXT NOT NULL,            -- JSON: what it was last asked to do, with the names and the cases
        history INTEGER NOT NULL,     -- the last duel that it started from
        plans TEXT NOT NULL,          -- JSON: the budgets that it has planned for
        concurrency TEXT NOT NULL,    -- JSON: each that it has had, as [questions before it, concurrency]
        touched INTEGER NOT NULL,     -- highest for the run that was last begun or resumed
        outcome TEXT,                 -- JSON; this and the rest are written when it ends
        matches BLOB,
        duels BLOB,
        events TEXT                   -- JSON
    )""",
    """CREATE TABLE duels (
        id INTEGER PRIMARY KEY,       -- in order of arrival
        run INTEGER NOT NULL,         -- this and the next four identify the question
        first TEXT NOT NULL,
        second TEXT NOT NULL,
        played_on TEXT NOT NULL,      -- the case, or ''
        repeat INTEGER NOT NULL,
        status TEXT NOT NULL,         -- pending, answered, skipped, failed, refused or missing
        score REAL,                   -- the first item's share, from 0 to 1, once answered
        reason TEXT NOT NULL,
        drops INTEGER NOT NULL DEFAULT 0,
        cost REAL NOT NULL DEFAULT 0, -- of the call that answered; `charges` has every call
        first_entry TEXT,             -- digests of the two outputs, if the verdict depends on nothing else
        second_entry TEXT,
        twin INTEGER,                 -- the repeat that plays the same case from the other seats
        rater TEXT,                   -- who answered, if not the run's judge
        time REAL                     -- of its last change, in seconds since 1970
    )""",
    "CREATE INDEX verdicts ON duels (first_entry, second_entry, played_on) WHERE first_entry IS NOT NULL",
    """CREATE TABLE outputs (         -- each item's answer to a case
        item TEXT,
        played_on TEXT,
        value TEXT NOT NULL,          -- JSON
        PRIMARY KEY (item, played_on)
    )""",
    """CREATE TABLE shown (           -- the text of items and cases, for reports
        key TEXT PRIMARY KEY,
        value TEXT NOT NULL           -- JSON: an item's text, or a case's columns
    )""",
    """CREATE TABLE charges (
        id INTEGER PRIMARY KEY,
        run INTEGER NOT NULL,
        cost REAL NOT NULL,
        input_tokens INTEGER NOT NULL,
        output_tokens INTEGER NOT NULL
    )""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)
