"""One run's part of a journal: what it may reuse, and what it adds."""

import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tourney.engine.journal import Journal
from tourney.engine.judge import Answer, Call, Usage, Verdict
from tourney.engine.keys import digest
from tourney.engine.log import MatchLog
from tourney.errors import InputError, JudgeError


@dataclass(frozen=True)
class Heading:
    """What a run is. It resumes only if all but `names` is unchanged."""

    judge: str
    revision: str
    version: str
    settings: dict[str, Any]
    items: list[str]
    cases: list[str]
    names: Sequence[str]


class Transcript:
    def __init__(
        self, journal: Journal, heading: Heading, seed: int | None, plan: int, *, resume: bool
    ) -> None:
        """Resume the latest run with this heading and seed, or begin one that plans for so many duels."""
        self.journal = journal
        self._heading = heading
        self._cases = heading.cases or [""]
        other = journal.execute("SELECT judge FROM runs WHERE judge != ?", [heading.judge]).fetchone()
        if other:
            raise InputError(
                f"{journal.path}: this journal holds the answers of another judge, {other[0]!r}, not "
                f"{heading.judge!r}. Give another path or, if it is the same judge, give that name as judge_id."
            )
        self._key = digest(
            [heading.revision, heading.version, heading.settings, heading.items, heading.cases]
        )
        found = (
            resume
            and journal.execute(
                "SELECT id, seed, history, plans FROM runs WHERE key = ? AND seed = coalesce(?, seed) ORDER BY id DESC",
                [self._key, None if seed is None else str(seed)],
            ).fetchone()
        )
        self._run: int
        self._run, stored_seed, history, plans = found or self._begin(seed, plan)
        self.seed = int(stored_seed)
        self.salt: int = history
        """Gives the run draws of its own. With an earlier run's, a seeded judge would replay old duels as new."""
        self.plans: list[int] = json.loads(plans)
        if plan > self.plans[-1]:
            self.plans.append(plan)
        journal.execute(
            "UPDATE runs SET plans = ?, names = ?, outcome = NULL, "
            "touched = (SELECT max(touched) + 1 FROM runs) WHERE id = ?",
            [json.dumps(self.plans), json.dumps(list(heading.names)), self._run],
        )
        self._load(history)

    def recall(self, call: Call) -> Answer | None:
        """This run's stored answer, or one that a deterministic judge gave in another run since."""
        question = call.first, call.second, call.case
        answer = self.own.get((*question, call.repeat))
        if answer is None and (answer := self._frozen.get(question)):
            self.record(call, answer)
        return answer

    def record(self, call: Call, answer: Answer) -> None:
        items = self._heading.items
        reason = answer.reason.encode(errors="replace").decode()
        question = items[call.first], items[call.second], self._cases[call.case]
        self.journal.execute(
            "INSERT INTO answers VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            (self._run, *question, call.repeat, answer.value.value, reason),
        )

    def performance(self, item: int, case: int) -> Answer | None:
        found = self.journal.execute(
            "SELECT value FROM performances WHERE item = ? AND played_on = ?",
            (self._heading.items[item], self._cases[case]),
        ).fetchone()
        return Answer(json.loads(found[0])) if found else None

    def record_performance(self, item: int, case: int, value: Any) -> Answer:
        """Returns the value as a resumed run will see it."""
        try:
            text = json.dumps(value)
        except (TypeError, ValueError):
            kind = type(value).__name__
            raise JudgeError(
                f"a journal cannot hold the {kind} that an item gave. Return JSON data.", final=True
            ) from None
        self.journal.execute(
            "INSERT INTO performances VALUES (?, ?, ?)", (self._heading.items[item], self._cases[case], text)
        )
        return Answer(json.loads(text))

    def spent(self) -> Usage:
        totals = "total(cost), coalesce(sum(input_tokens), 0), coalesce(sum(output_tokens), 0)"
        return Usage(
            *self.journal.execute(f"SELECT {totals} FROM charges WHERE run = ?", [self._run]).fetchone()
        )

    def spent_by_others(self) -> float:
        return float(
            self.journal.execute("SELECT total(cost) FROM charges WHERE run != ?", [self._run]).fetchone()[0]
        )

    def charge(self, usage: Usage, instead_of: int | None = None) -> int | None:
        values = instead_of, self._run, usage.cost, usage.input_tokens, usage.output_tokens
        return self.journal.execute("REPLACE INTO charges VALUES (?, ?, ?, ?, ?)", values).lastrowid

    def finish(self, log: MatchLog, outcome: dict[str, Any]) -> None:
        self.journal.execute(
            "UPDATE runs SET outcome = ?, matches = ?, duels = ?, events = ? WHERE id = ?",
            (json.dumps(outcome), *log.dump(), self._run),
        )

    def _begin(self, seed: int | None, plan: int) -> tuple[int, str, int, str]:
        heading = self._heading
        chosen, plans = str(secrets.randbits(32) if seed is None else seed), json.dumps([plan])
        history = self.journal.execute("SELECT coalesce(max(id), 0) FROM answers").fetchone()[0]
        documents = map(json.dumps, (heading.settings, list(heading.names), heading.items, heading.cases))
        run = self.journal.execute(
            "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0, NULL, NULL, NULL, NULL)",
            (self._key, heading.judge, heading.revision, chosen, heading.version, *documents, history, plans),
        ).lastrowid
        return run or 0, chosen, history, plans

    def _load(self, last_of_history: int) -> None:
        items = {key: position for position, key in enumerate(self._heading.items)}
        cases = {key: position for position, key in enumerate(self._cases)}
        self.own: dict[tuple[int, int, int, int], Answer] = {}
        self.history: list[tuple[int, int, int, Verdict]] = []
        """Earlier runs' answers about these items and cases: first, second, case and verdict."""
        self._frozen: dict[tuple[int, int, int], Answer] = {}
        for number, run, call in self.journal.answers(self._heading.revision, items, cases):
            question, answer = (call.first, call.second, call.case), call.answer
            assert answer is not None
            if run == self._run:
                self.own[*question, call.repeat] = answer
            elif answer.value is Verdict.SKIP:
                continue
            elif number <= last_of_history:
                self.history.append((*question, answer.value))
            elif self._heading.settings["deterministic"]:
                self._frozen[question] = answer
                if self._heading.settings["seat_blind"]:
                    self._frozen[question[1], question[0], question[2]] = Answer(answer.value.mirrored)
