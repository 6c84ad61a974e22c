"""Checks a call's settings, and turns them into what the broker needs."""

import inspect
import math
import numbers
import secrets
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, get_args, get_origin

from tourney.algorithms import Algorithm, find
from tourney.algorithms.catalog import Play
from tourney.api.cues import Cue, check, schedule
from tourney.api.journals import PathLike, default_journal, open_transcript
from tourney.engine.broker import Broker
from tourney.engine.budget import Budget, default_duels
from tourney.engine.desk import Terms
from tourney.engine.items import Roster, as_item
from tourney.engine.judge import Judge, Performer
from tourney.engine.script import Script
from tourney.errors import InputError, suggest
from tourney.judges.function import FunctionJudge
from tourney.judges.model import ModelJudge
from tourney.models import Model
from tourney.models.shifted import Shifted

__all__ = ["DEFAULTS", "Items", "Plan", "Settings", "default_journal", "places"]

Items = Model | Iterable[Any] | Mapping[Any, Any]

DEFAULTS = {"epsilon": 0.05, "delta": 0.1}
GOALS = ("winner", "top", "rank", "probabilities")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Every keyword that a run takes. Any other is a parameter of the algorithm."""

    goal: str = "winner"
    k: int | None = None
    budget: int | Budget | None = None
    epsilon: float | None = None
    delta: float | None = None
    algorithm: str | Play | None = None
    assume: str | None = None
    seed: int | None = None
    cases: Iterable[Any] | None = None
    deterministic: bool | None = None
    concurrency: int | None = None
    timeout: float | None = None
    retries: int | None = None
    latency: float = 0.0
    failure_rate: float = 0.0
    seat_bias: float = 0.0
    script: Iterable[Cue] = ()
    trace: bool = False
    journal: PathLike | None = None
    judge_id: str | None = None
    rate: float | None = None
    price: float | None = None

    def __post_init__(self) -> None:
        if self.goal not in GOALS:
            raise InputError(f"There is no goal {self.goal!r}. {suggest(str(self.goal), GOALS)}")
        if self.assume not in (None, "sst"):
            raise InputError(f"assume is {self.assume!r}. Give 'sst', or leave it out.")
        if not isinstance(self.deterministic, bool | None):
            raise InputError(f"deterministic is {self.deterministic!r}. Give True or False.")
        self._check("epsilon", numbers.Real, lambda x: 1e-6 <= x < 0.5, "a number from 0.000001 to below 0.5")
        self._check("delta", numbers.Real, lambda x: 0 < x <= 0.5, "a number above 0 and at most 0.5")
        self._check("k", numbers.Integral, lambda x: x >= 1, "a whole number, 1 or more")
        self._check("seed", numbers.Integral, lambda x: x >= 0, "a whole number, 0 or more")
        self._check("concurrency", numbers.Integral, lambda x: x >= 1, "a whole number, 1 or more")
        self._check("retries", numbers.Integral, lambda x: x >= 0, "a whole number, 0 or more")
        self._check("timeout", numbers.Real, lambda x: x > 0, "a number of seconds above 0")
        self._check("rate", numbers.Real, lambda x: x > 0, "a number of calls a minute above 0")
        self._check("price", numbers.Real, lambda x: 0 <= x < math.inf, "the cost of one call, 0 or more")
        self._check("judge_id", str, bool, "a name for the judge")
        self._check("failure_rate", numbers.Real, lambda x: 0 <= x <= 1, "a chance from 0 to 1")
        self._check("seat_bias", numbers.Real, lambda x: 0 <= x < 1, "a chance from 0 to below 1")
        self._check("latency", numbers.Real, lambda x: 0 <= x < math.inf, "a number of seconds, 0 or more")

    def _check(self, name: str, kind: type, valid: Callable[[Any], bool], wanted: str) -> None:
        value = getattr(self, name)
        if value is not None and (isinstance(value, bool) or not isinstance(value, kind) or not valid(value)):
            raise InputError(f"{name} is {value!r}. Give {wanted}.")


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
        self.algorithm = _algorithm(settings)
        if self.algorithm.open_ended and self.budget == Budget():
            self.budget = Budget(default_duels(settings.goal, len(self.roster)))
        own = {key: value for key, value in keywords.items() if key not in shared}
        self.parameters = _parameters(self.algorithm, settings, own)
        self.play = partial(self.algorithm.play, **self.parameters)
        starts = 1 + sum(cue.do in ("join", "withdraw") for cue in self.script)
        if starts > 1 and "delta" in self.parameters:  # any start may be the last, so they share δ
            self.play = partial(self.play, delta=self.parameters["delta"] / starts)
        self.transcript = None
        self.resumed = self.history = 0
        if settings.journal is not None:  # last, so that bad settings leave the journal alone
            self.transcript = open_transcript(self, settings.journal, write=write)
            self.seed = self.transcript.seed
            self.resumed, self.history = len(self.transcript.own), len(self.transcript.history)

    @property
    def shifted(self) -> bool:
        """Whether a script has changed the preferences."""
        return isinstance(self.model, Shifted) and self.model.changed

    def close(self) -> None:
        if self.transcript:
            self.transcript.journal.close()

    def broker(self) -> Broker:
        settings = self.settings
        faulty = settings.failure_rate or settings.seat_bias or any(cue.lasting for cue in self.script)
        duel_by_duel = faulty or settings.latency or self.cases or self.deterministic or settings.price
        timeout = settings.timeout or self.judge.timeout
        broker = Broker(
            self.roster,
            Terms(
                self.judge,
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
            deterministic=self.deterministic,
            goal=settings.goal,
            k=self.k,
            trace=settings.trace,
            transcript=None if self.model else self.transcript,  # a seed repeats a model's answers
            self_ending=bool(self.algorithm.guarantee),
            features=self.model.features if self.model else self.roster.features(),
        )
        broker.story.present = self.present
        broker.script = Script(schedule(self, broker), broker.ledger)
        return broker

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


def places(settings: Settings, n: int) -> int:
    if (settings.goal == "top") != (settings.k is not None):
        raise InputError("k says how many items the goal 'top' names. Give both, or neither.")
    if settings.k is not None and settings.k > n:
        raise InputError(f"k is {settings.k}, but there are only {n} items. Lower k.")
    return 1 if settings.goal == "winner" else int(settings.k or n)


def _cases(cases: Iterable[Any] | None) -> list[Any]:
    if cases is None:
        return []
    if isinstance(cases, str | bytes | Mapping | set | frozenset) or not isinstance(cases, Iterable):
        raise InputError(f"cases must be a list of cases, not {type(cases).__name__}.")
    if not (listed := list(cases)):
        raise InputError("cases is empty. Give at least one case, or leave it out.")
    return listed


def _algorithm(settings: Settings) -> Algorithm:
    chosen = settings.algorithm
    if chosen is None and settings.goal == "probabilities":
        chosen = "brute-force"
    elif chosen is None:
        chosen = "bayesian" if settings.epsilon is None and settings.delta is None else "certified"
    if isinstance(chosen, str):
        return find(chosen, settings.goal)
    if not inspect.iscoroutinefunction(chosen):
        raise InputError(f"algorithm is {chosen!r}. Give a name, or an `async def` that takes an arena.")
    return Algorithm(getattr(chosen, "__name__", "custom"), chosen, GOALS)


def _parameters(algorithm: Algorithm, settings: Settings, own: dict[str, Any]) -> dict[str, Any]:
    """What the algorithm is called with. It gets ε and δ only if it takes them."""
    takes = algorithm.parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in takes.values())
    for key in own.keys() - takes.keys():
        if not takes_any:
            valid = {*takes, *Settings.__dataclass_fields__}
            raise InputError(
                f"{key!r} is neither a setting nor a parameter of {algorithm.name}. {suggest(key, valid)}"
            )
    for key in own.keys() & takes.keys() if algorithm.source else ():
        _check_parameter(key, own[key], takes[key].annotation)
    given = dict(own)
    if settings.assume and ("assume" in takes or takes_any):
        given["assume"] = settings.assume
    for key, default in DEFAULTS.items():
        value = getattr(settings, key)
        if value is not None and (key in takes or takes_any):
            given[key] = float(value)
        elif key in takes and takes[key].default is inspect.Parameter.empty:
            given[key] = default
    try:
        inspect.signature(algorithm.play).bind(None, **given)
    except TypeError as error:
        raise InputError(f"{algorithm.name} cannot be called with an arena and {given}: {error}.") from None
    return given


def _check_parameter(key: str, value: Any, annotation: Any) -> None:
    """A registered algorithm's parameters are choices or counts."""
    if get_origin(annotation) is Literal and value not in get_args(annotation):
        raise InputError(f"{key} is {value!r}. {suggest(str(value), get_args(annotation))}")
    is_count = isinstance(value, numbers.Integral) and not isinstance(value, bool) and int(value) >= 1
    if annotation in (int, int | None) and value is not None and not is_count:
        raise InputError(f"{key} is {value!r}. Give a whole number, 1 or more.")
