"""The keys of a scenario file, and the words for a mistake in one."""

import inspect
import json
import reprlib
from collections.abc import Iterable, Mapping
from pathlib import Path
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
    cost: float | None = None
    seconds: float | None = None


class CasesTable(Table):
    path: Path | None = None
    values: list[str] | None = None


class ItemsTable(CasesTable):
    column: str | None = None


class CallsTable(Table):
    """The keys of [judge] that are Tournament's keywords."""

    latency: float = Field(default=0.0, ge=0)
    timeout: float | None = None
    retries: int | None = None
    rate: float | None = None
    price: float | None = None
    judge_id: str | None = None
    deterministic: bool | None = None


class JudgeTable(CallsTable):
    command: str | list[str] | None = None
    function: str | None = None
    person: bool = False
    llm: str | None = None
    rubric: str | None = None
    perform: Literal["prompts", "models"] | None = None
    performer: str | None = None
    base_url: str | None = None
    max_tokens: int | None = None
    input_price: float | None = None
    output_price: float | None = None


class ExpectTable(Table):
    certified: bool | None = None
    correct: bool | None = None
    winner: str | int | None = None
    stopped: Stopped | None = None


class Document(Table):
    description: str = ""
    seed: int | None = Field(default=None, ge=0)
    journal: str | bool | None = None
    items: ItemsTable | None = None
    cases: CasesTable | None = None
    model: dict[str, Any] | None = None  # which keys these two take depends on the kind and on the name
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
    for option in (inner, *get_args(inner)):
        if rest and inspect.isclass(option) and issubclass(option, Table):
            return _explain({**mistake, "loc": tuple(rest)}, option, (*place, name))
    key = ".".join((*place, name)) + "".join(f"[{part}]" for part in rest if isinstance(part, int))
    given = reprlib.repr(mistake["input"])
    match mistake["type"]:
        case "extra_forbidden" if name.startswith("api_key"):
            return (
                f"{key} is refused: a scenario never chooses a key. "
                "Leave out judge.base_url, and set OPENAI_BASE_URL and OPENAI_API_KEY."
            )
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
        "under [items]": ItemsTable,
        "under [expect]": ExpectTable,
    }
    return next((f"It belongs {home}." for home, table in homes.items() if name in table.model_fields), None)
