"""The keys of a scenario file."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

MOST_RUNS = 10_000_000

Count = Annotated[int, Field(ge=0)]
Runs = Annotated[int, Field(ge=1, le=MOST_RUNS)]
Name = str | int  # a numbered item is named by its number
Figure = Literal["cost", "curves", "box", "heatmap"]
Column = Literal[
    "duels",
    "failure",
    "correct",
    "certified",
    "recovery",
    "true_rank",
    "reported_rank",
    "regret",
    "inversions",
    "separation",
]
Stopped = Literal["done", "budget", "cycle", "exhausted", "dropped", "interrupted", "failed"]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, defer_build=True)


class ModelTable(Table):
    """The chosen kind adds its own keys."""

    kind: str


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
    failure_rate: float = Field(default=0.0, ge=0, le=1)
    seat_bias: float = Field(default=0.0, ge=0, lt=1)
    timeout: float | None = None
    retries: int | None = None
    rate: float | None = None
    price: float | None = None
    judge_id: str | None = None
    deterministic: bool | None = None
    failures_unrelated: bool = False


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


class CueTable(Table):
    """One event of a script."""

    do: Literal["join", "withdraw", "stall", "strength", "outage", "budget"]
    at_duel: Count | None = None
    at_seconds: float | None = None
    item: Name | None = None
    lasting: float | None = None
    change: float | None = None
    duels: Count | None = None


class ExperimentTable(Table):
    runs: Runs = 100
    budgets: Annotated[list[Count], Field(min_length=1)] | None = None
    figures: list[Figure] | None = None


class ModelAxis(Table):
    """What a model's table may also hold in an experiment."""

    label: Annotated[str, Field(min_length=1)] | None = None
    vary: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}


class AlgorithmAxis(ModelAxis):
    """What an algorithm's table may also hold in an experiment."""

    runs: Runs | None = None
    budget: Count | None = None


class Bounds(Table):
    """Both ends are included."""

    min: float | None = None
    max: float | None = None


class MeanTable(Bounds):
    """Bounds on a column's mean, in every cell of an experiment that the other keys select."""

    column: Column
    model: str | None = None
    algorithm: str | None = None
    budget: Count | None = None


class ExpectTable(Table):
    certified: bool | None = None
    correct: bool | None = None
    signal: bool | None = None
    winner: Name | None = None
    top: Annotated[list[Name], Field(min_length=1)] | None = None
    ranking: Annotated[list[Name], Field(min_length=1)] | None = None
    stopped: Stopped | None = None
    duels: Bounds | None = None
    missed_cues: Count | None = None
    means: list[MeanTable] = []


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
    script: list[CueTable] = []
    experiment: ExperimentTable | None = None
    models: list[dict[str, Any]] = []
    algorithms: list[dict[str, Any]] = []
    _file: Path | None = None  # where it was read from


def is_experiment(document: Document) -> bool:
    """Whether it describes a grid of runs rather than one."""
    tables = (document.model or {}, document.algorithm)
    return bool(
        document.experiment
        or document.models
        or document.algorithms
        or any("vary" in table for table in tables)
    )
