"""A call's keywords, checked, and the algorithm and parameters that they choose."""

import inspect
import math
import numbers
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_origin

from tourney.algorithms import Algorithm, find
from tourney.algorithms.catalog import Play
from tourney.core.budget import Budget
from tourney.core.cues import Cue
from tourney.errors import InputError, suggest
from tourney.storage.locations import PathLike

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
    fresh: bool = False
    failures_unrelated: bool = False
    rate: float | None = None
    price: float | None = None

    def __post_init__(self) -> None:
        if self.goal not in GOALS:
            raise InputError(f"There is no goal {self.goal!r}. {suggest(str(self.goal), GOALS)}")
        if self.assume not in (None, "sst"):
            raise InputError(f"assume is {self.assume!r}. Give 'sst', or leave it out.")
        for name in ("deterministic", "fresh", "failures_unrelated"):
            if not isinstance(value := getattr(self, name), bool | None):
                raise InputError(f"{name} is {value!r}. Give True or False.")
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


def places(settings: Settings, n: int) -> int:
    if (settings.goal == "top") != (settings.k is not None):
        raise InputError("k says how many items the goal 'top' names. Give both, or neither.")
    if settings.k is not None and settings.k > n:
        raise InputError(f"k is {settings.k}, but there are only {n} items. Lower k.")
    return 1 if settings.goal == "winner" else int(settings.k or n)


def choose_algorithm(settings: Settings) -> Algorithm:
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


def choose_parameters(algorithm: Algorithm, settings: Settings, own: dict[str, Any]) -> dict[str, Any]:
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
