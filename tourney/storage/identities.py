"""Which of a journal's judges and items the present ones are, going by their fingerprints."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from tourney.core.items import Item
from tourney.core.judge import FunctionPerformer
from tourney.errors import InputError
from tourney.fingerprints import Source, Tracked
from tourney.storage.journal import Journal
from tourney.storage.keys import content_keys, digest
from tourney.storage.migrations import FORMAT_1_RELEASE, format_1_key, format_1_name
from tourney.text import some


class _Known(NamedTuple):
    key: str
    name: str
    label: str | None
    parts: dict[str, str] | None
    written: set[str]

    def differences(self, tracked: Tracked) -> list[str]:
        return (
            ["its name or its arguments"]
            if self.parts is None
            else tracked.differences(self.parts, self.written)
        )


class Identities:
    """Gives each judge, item and case its key in one journal."""

    def __init__(self, journal: Journal) -> None:
        self.adopted = False
        self.overlooked: list[str] = []
        self._journal = journal
        self._keys: dict[int, str] = {}  # by the id of what is tracked
        self._families: dict[str, list[_Known]] = defaultdict(list)
        for family, *known, parts, written in journal.query(
            "SELECT family, key, name, label, parts, written FROM identities "
            "ORDER BY (SELECT max(touched) FROM runs WHERE judge = key) DESC, rowid DESC"
        ):
            key, name, label = known
            self._families[family].append(
                _Known(key, name, label, parts and json.loads(parts), set(json.loads(written)))
            )
        self._taken = {known.key for family in self._families.values() for known in family}
        old_runs = journal.query("SELECT items, cases FROM runs WHERE version = ?", [FORMAT_1_RELEASE])
        self._of_format_1 = {key for run in old_runs for keys in run for key in json.loads(keys)}

    def judge(
        self, source: Source, tracked: Tracked, judge_id: str | None, fresh: bool, *, shared: bool
    ) -> str:
        """Refuses a judge other than those whose answers the journal holds, unless it is `fresh` or `shared`."""
        name, label = source.name, digest(judge_id) if judge_id else None
        known = None if fresh else self._same_judge(source, tracked, judge_id)
        if known is None:
            if not (fresh or shared):
                self._refuse_a_change(tracked, judge_id)
            return self._store(self._new_key("judge"), "judge", judge_id or name, label, tracked)
        self.adopted = known.parts is None
        self.overlooked = [] if self.adopted else known.differences(tracked)
        tracked.written |= known.written
        label = label or (known.label if known.parts else None)
        return self._store(known.key, "judge", judge_id or known.name, label, tracked)

    def items(
        self, items: Sequence[Item], tracked: Sequence[Tracked], what: str, cases: Sequence[Any]
    ) -> list[str]:
        """A changed item gets a new key, and its old one again if the change is undone."""
        keys = content_keys(items, what)
        for position, (item, each) in enumerate(zip(items, tracked, strict=True)):
            if each.parts or item.perform:
                family = keys[position]
                if known := next((old for old in self._families[family] if not old.differences(each)), None):
                    each.written |= known.written
                key = known.key if known else self._inherited_key(item, cases) or self._new_key(family)
                keys[position] = self._store(key, family, "", None, each)
        return keys

    def update(self, changed: Iterable[Tracked]) -> None:
        """Keep what these have been seen to write themselves."""
        for tracked in changed:
            written = json.dumps(sorted(tracked.written))
            self._journal.change(
                "UPDATE identities SET written = ? WHERE key = ?", (written, self._keys.get(id(tracked)))
            )

    def _same_judge(self, source: Source, tracked: Tracked, judge_id: str | None) -> _Known | None:
        judges = self._families["judge"]
        if judge_id:
            same = [known for known in judges if known.label == digest(judge_id) or known.name == judge_id]
            unnamed = [known for known in judges if known.label is None]
            same += sorted(unnamed, key=lambda known: bool(known.differences(tracked)))
        else:
            same = [
                known
                for known in judges
                if not known.differences(tracked)
                or (known.parts is None and known.label == digest(format_1_name(source)))
            ]
        return same[0] if same else None

    def _refuse_a_change(self, tracked: Tracked, judge_id: str | None) -> None:
        for known in self._families["judge"]:
            if self._journal.query(
                "SELECT 1 FROM duels JOIN runs ON run = runs.id WHERE judge = ? AND status = 'answered' LIMIT 1",
                [known.key],
            ):
                changed = ["its judge_id"] if judge_id else known.differences(tracked)
                raise InputError(
                    f"{self._journal.path}: the judge has changed since this journal's answers, which are "
                    f"{known.name}'s. It differs in {some(changed)}. To start again in this journal, without those "
                    f"answers, give fresh=True (--fresh). If it is the same judge, keep them with "
                    f"judge_id={known.name!r} (--judge-id)."
                )

    def _inherited_key(self, item: Item, cases: Sequence[Any]) -> str | None:
        """Format 1 kept no fingerprints, so the first version of an item that turns up gets its answers."""
        key = format_1_key(item, cases) if self._of_format_1 else None
        if key not in self._of_format_1 or key in self._taken:
            return None
        # It also kept an LLM's failed calls, as empty answers.
        blank = self._journal.query("SELECT 1 FROM outputs WHERE item = ? AND value = '\"\"'", [key])
        return None if blank and not isinstance(item.performer, FunctionPerformer) else key

    def _new_key(self, family: str) -> str:
        return digest([family, len(self._families[family])])

    def _store(self, key: str, family: str, name: str, label: str | None, tracked: Tracked) -> str:
        documents = json.dumps(tracked.parts), json.dumps(sorted(tracked.written))
        name = name.encode(errors="replace").decode()
        self._journal.change(
            "REPLACE INTO identities VALUES (?, ?, ?, ?, ?, ?)", (key, family, name, label, *documents)
        )
        self._keys[id(tracked)] = key
        self._taken.add(key)
        return key
