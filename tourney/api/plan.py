"""Turns a call's items, judge and settings into what the broker needs."""

import secrets
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from tourney.core.budget import Budget, default_duels
from tourney.core.cues import check, schedule
from tourney.core.items import Roster, as_item
from tourney.core.judge import FunctionPerformer, Judge, Performer
from tourney.core.settings import Settings, choose_algorithm, choose_parameters, places
from tourney.engine.broker import Broker
from tourney.engine.calls.dispatcher import CallPolicy
from tourney.errors import InputError
from tourney.fingerprints import Source, Watcher
from tourney.judges.command import Command
from tourney.judges.function import FunctionJudge
from tourney.models import Model
from tourney.models.shifted import Shifted
from tourney.simulation.judge import ModelJudge
from tourney.simulation.script import Script
from tourney.storage.keys import digest
from tourney.storage.locations import open_store

Items = Model | Iterable[Any] | Mapping[Any, Any]


class Plan:
    def __init__(self, items: Items, judge: Any, keywords: dict[str, Any], *, write: bool = True) -> None:
        shared = {key: value for key, value in keywords.items() if key in Settings.__dataclass_fields__}
        self.settings = settings = Settings(**shared)
        self.seed = secrets.randbits(32) if settings.seed is None else int(settings.seed)
        self.budget = settings.budget if isinstance(settings.budget, Budget) else Budget(settings.budget)
        self.script = list(settings.script)
        self.model = (Shifted(items) if self.script else items) if isinstance(items, Model) else None
        self.roster = Roster((items.names or range(items.n)) if isinstance(items, Model) else items)
        if not len(self.roster):
            raise InputError("There are no items. Give at least one.")
        self.k = places(settings, len(self.roster))
        self.present = check(self) if self.script else range(len(self.roster))
        self.listed_cases = _cases(settings.cases)
        self.cases = [as_item(case).value for case in self.listed_cases]
        self.judge = self._judge(judge)
        self.deterministic = (
            self.judge.deterministic if settings.deterministic is None else settings.deterministic
        )
        self.concurrency = int(settings.concurrency or self.judge.concurrency)
        self._check_prices()
        for item in self.roster.items:
            if item.performer:
                item.performer.check_cases(self.cases)
        self.algorithm = choose_algorithm(settings)
        if self.algorithm.open_ended and self.budget == Budget():
            self.budget = Budget(default_duels(settings.goal, len(self.roster)))
        own = {key: value for key, value in keywords.items() if key not in shared}
        self.parameters = choose_parameters(self.algorithm, settings, own)
        self.play = partial(self.algorithm.play, **self.parameters)
        starts = 1 + sum(cue.do in ("join", "withdraw") for cue in self.script)
        if starts > 1 and "delta" in self.parameters:  # any start may be the last, so they share δ
            self.play = partial(self.play, delta=self.parameters["delta"] / starts)
        self.watcher = self._watcher()
        self.store = None
        self.spent_before = 0.0
        self.resumed = self.history = 0
        if settings.journal is not None:  # last, so that bad settings leave the journal alone
            self.store = open_store(self, settings.journal, write=write)
            self.seed, self.spent_before = self.store.seed, self.store.spent_by_others()
            self.resumed, self.history = self.store.resumed, len(self.store.history)

    @property
    def shifted(self) -> bool:
        """Whether a script has changed the preferences."""
        return isinstance(self.model, Shifted) and self.model.changed

    def close(self) -> None:
        if self.store:
            self.store.journal.close()

    def broker(self) -> Broker:
        settings = self.settings
        faulty = settings.failure_rate or settings.seat_bias or any(cue.lasting for cue in self.script)
        duel_by_duel = faulty or settings.latency or self.cases or self.deterministic or settings.price
        timeout = settings.timeout or self.judge.timeout
        broker = Broker(
            self.roster,
            CallPolicy(
                self.judge,
                self.watcher,
                self.cases,
                self.concurrency,
                timeout,
                settings.retries,
                settings.rate,
                settings.price,
            ),
            odds=None if duel_by_duel else self.model,
            budget=self.budget,
            seed=self.seed,
            deterministic=self.deterministic or (False if self.model else settings.deterministic),
            failures_unrelated=settings.failures_unrelated,
            until_clear=self.algorithm.open_ended and self.budget.duels is None,
            goal=settings.goal,
            k=self.k,
            trace=settings.trace,
            store=None if self.model else self.store,  # a seed repeats a model's answers
            self_ending=bool(self.algorithm.guarantee),
            features=self.model.features if self.model else self.roster.features(),
        )
        broker.story.present = self.present
        broker.script = Script(schedule(self, broker), broker.ledger)
        return broker

    def _watcher(self) -> Watcher:
        judge, source = self.judge, Source(self.judge.identity)
        if isinstance(judge, Command):
            source.command, source.cwd = judge.words, judge.cwd
        elif isinstance(judge, FunctionJudge):
            source.function = judge.function
        opens_files = bool(source.command or source.function)  # any other judge is shown the text itself
        items = [
            Source(
                name,
                item.value if opens_files or isinstance(item.performer, FunctionPerformer) else None,
                item.performer.function if isinstance(item.performer, FunctionPerformer) else None,
                cwd=source.cwd,
            )
            for name, item in zip(
                self.roster.names if not self.model else (), self.roster.items, strict=False
            )
        ]
        performs = any(item.function for item in items)
        cases = [
            Source(str(number), case if opens_files or performs else None, cwd=source.cwd)
            for number, case in enumerate(self.cases, start=1)
        ]
        watcher = Watcher(source, items, cases, functions=self.settings.journal is not None)
        watcher.judge.parts["its kind"] = digest(type(judge).__name__ if opens_files else judge.identity)
        return watcher

    def _check_prices(self) -> None:
        if self.judge.priced and self.settings.price is not None:
            raise InputError("This judge has token prices, which a flat `price` would contradict. Give one.")
        if self.budget.cost is None:
            return
        performers = (item.perform for item in self.roster.items if isinstance(item.perform, Performer))
        if not (
            (self.judge.priced or self.settings.price is not None) and all(each.priced for each in performers)
        ):
            raise InputError(
                "A budget in money needs prices. Give an LLM its input_price and output_price, "
                "or any other judge the `price` of one call."
            )

    def _judge(self, judge: Any) -> Judge:
        settings = self.settings
        if self.model:
            if judge is not None:
                raise InputError("A model is its own judge. Pass a model alone, or items and a judge.")
            return ModelJudge(
                self.model, settings.latency, settings.failure_rate, settings.seat_bias, self.seed
            )
        if settings.latency or settings.failure_rate or settings.seat_bias:
            raise InputError(
                "latency, failure_rate and seat_bias are for a model. An item has tourney.Item(latency=)."
            )
        return judge if isinstance(judge, Judge) else FunctionJudge(judge, with_cases=bool(self.cases))


def _cases(cases: Iterable[Any] | None) -> list[Any]:
    if cases is None:
        return []
    if isinstance(cases, str | bytes | Mapping | set | frozenset) or not isinstance(cases, Iterable):
        raise InputError(f"cases must be a list of cases, not {type(cases).__name__}.")
    if not (listed := list(cases)):
        raise InputError("cases is empty. Give at least one case, or leave it out.")
    return listed
