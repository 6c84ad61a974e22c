"""The keys of a scenario file, and the words for a mistake in one."""

import inspect
import json
import reprlib
from collections.abc import Iterable, Mapping
from typing import Any, Literal, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model
from pydantic_core import ErrorDetails

from tourney.errors import InputError, suggest

Stopped = Literal["done", "budget", "cycle", "exhausted", "interrupted", "failed"]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, defer_build=True)


class AlgorithmTable(Table):
    """The keys that all algorithms share. The chosen one adds its own."""

    name: str | None = None
    goal: Literal["winner", "top", "rank", "probabilities"] | None = None
    k: int | None = None
    assume: Literal["sst"] | None = None
    epsilon: float | None = None
    delta: float | None = None
    concurrency: int | None = None


class BudgetTable(Table):
    duels: int | None = None
    seconds: float | None = None


class JudgeTable(Table):
    latency: float = Field(default=0.0, ge=0)


class ExpectTable(Table):
    certified: bool | None = None
    correct: bool | None = None
    winner: str | int | None = None
    stopped: Stopped | None = None


class Document(Table):
    description: str = ""
    seed: int | None = Field(default=None, ge=0)
    model: dict[str, Any]  # which keys these two take depends on the kind and on the name
    algorithm: dict[str, Any] = {}
    budget: BudgetTable = Field(default_factory=BudgetTable)
    judge: JudgeTable = Field(default_factory=JudgeTable)
    expect: ExpectTable = Field(default_factory=ExpectTable)


T = TypeVar("T", bound=Table)


def extended(base: type[T], parameters: Iterable[inspect.Parameter]) -> type[T]:
    """`base` with a key for each of a function's annotated parameters."""
    fields: dict[str, Any] = {
        each.name: (each.annotation, ... if each.default is each.empty else each.default)
        for each in parameters
        if each.name not in base.model_fields
    }
    return create_model(base.__name__, __base__=base, **fields)


def checked(table: type[T], values: Mapping[str, Any], *place: str) -> T:
    """`values` as a `table`, which stands at `place` in the file."""
    try:
        # Strict JSON has TOML's types: text can be a path, but "3" and true are no numbers.
        return table.model_validate_json(json.dumps(values, default=str))
    except ValidationError as error:
        # A misspelt key also leaves the right one missing, and the misspelling is the cause.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise InputError(_explain(first, table, place)) from error


def one_of(word: object, valid: Iterable[str], key: str) -> str:
    """`word`, if it is a valid value of `key`."""
    if word is None:
        raise InputError(f"{key} is missing. {suggest('', valid)}")
    if not isinstance(word, str) or word not in valid:
        raise InputError(f"{key} = {word!r} is unknown. {suggest(str(word), valid)}")
    return word


def _explain(mistake: ErrorDetails, table: type[Table], place: tuple[str, ...]) -> str:
    name, *rest = mistake["loc"]
    name = str(name)
    inner = table.model_fields[name].annotation if name in table.model_fields else None
    if rest and inspect.isclass(inner) and issubclass(inner, Table):
        return _explain({**mistake, "loc": tuple(rest)}, inner, (*place, name))
    key = ".".join((*place, name)) + "".join(f"[{part}]" for part in rest if isinstance(part, int))
    given = reprlib.repr(mistake["input"])
    match mistake["type"]:
        case "extra_forbidden":
            return f"{key} is not a known key. {_home_of(name) or suggest(name, table.model_fields)}"
        case "missing":
            return f"{key} is missing. Add it."
        case "literal_error":
            words = [word for option in get_args(inner) for word in get_args(option) or [option]]
            nearest = suggest(str(mistake["input"]), (word for word in words if isinstance(word, str)))
            return f"{key} = {given} is unknown. {nearest}"
        case "dict_type" | "model_type":
            return f"{key} = {given} should be a table. Put its keys under [{key}]."
        case _:
            return f"{key} = {given} is wrong. {mistake['msg']}."


def _home_of(name: str) -> str | None:
    """Where a key belongs that is right but stands in the wrong table."""
    homes: dict[str, type[Table]] = {
        "above the first table": Document,
        "under [algorithm]": AlgorithmTable,
        "under [budget]": BudgetTable,
        "under [judge]": JudgeTable,
        "under [expect]": ExpectTable,
    }
    return next((f"It belongs {home}." for home, table in homes.items() if name in table.model_fields), None)
