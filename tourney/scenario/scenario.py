"""From a scenario file to a tournament, and from its result to the expectations that failed."""

import inspect
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tourney.algorithms import registry
from tourney.api import Budget, Result, Tournament
from tourney.errors import InputError
from tourney.formats import model_kinds
from tourney.models import Model
from tourney.scenario.files import locate, read_toml
from tourney.scenario.schema import AlgorithmTable, Document, ExpectTable, Table, checked, extended, one_of


@dataclass(frozen=True)
class Scenario:
    path: Path
    description: str
    model: Model
    budget: Budget
    keywords: dict[str, Any]  # the rest of Tournament's
    expect: ExpectTable

    def tournament(self, *, paused: bool = False) -> Tournament:
        """A new run of this scenario, not yet started."""
        budget = None if self.budget == Budget() else self.budget
        with _naming(self.path):
            tournament = Tournament(self.model, budget=budget, paused=paused, **self.keywords)
            if self.expect.winner is not None:
                one_of(str(self.expect.winner), tournament.names, "expect.winner")
        return tournament

    def unmet(self, result: Result) -> list[str]:
        """A sentence for each expectation that `result` does not meet."""
        expected = self.expect.model_dump(exclude_none=True)
        found = {key: getattr(result, "winner_name" if key == "winner" else key) for key in expected}
        if "winner" in expected:
            expected["winner"] = str(expected["winner"])  # a numbered item is named by its number
        return [
            f"{self.path}: expect.{key} = {_spelt(value)}, but the run gave {_spelt(found[key])}."
            for key, value in expected.items()
            if found[key] != value
        ]


def load(
    source: str | Path,
    *,
    seed: int | None = None,
    algorithm: str | None = None,
    budget: int | None = None,
    seconds: float | None = None,
    **overrides: Any,
) -> Scenario:
    """Read and check a scenario file, or the bundled scenario of that name.

    A keyword that is not None replaces the file's setting. `overrides` are Tournament's other keywords.
    """
    path = locate(source)
    values = read_toml(path)
    with _naming(path):
        document = checked(Document, values)
        # The seed is settled first, so that the one in the result repeats a random model too.
        seed = next(each for each in (seed, document.seed, secrets.randbits(32)) if each is not None)
        keywords = _algorithm_keywords(document.algorithm, algorithm)
        keywords |= {"seed": seed, "latency": document.judge.latency} | _given(**overrides)
        limits = Budget(**document.budget.model_dump() | _given(duels=budget, seconds=seconds))
        model = _build_model(document.model, seed, path.parent)
    return Scenario(path, document.description, model, limits, keywords, document.expect)


def _algorithm_keywords(values: dict[str, Any], override: str | None) -> dict[str, Any]:
    name = values.get("name")
    own = registry()[one_of(name, registry(), "algorithm.name")].parameters if name is not None else {}
    table = checked(extended(AlgorithmTable, own.values()), values, "algorithm")
    keywords = {key: getattr(table, key) for key in values if key != "name"}
    if override not in (None, name):  # one algorithm's own parameters mean nothing to another
        keywords = {key: value for key, value in keywords.items() if key in AlgorithmTable.model_fields}
    name = override or name
    goal = "top" if "k" in keywords else registry()[name].goals[0] if name in registry() else "winner"
    return {"goal": goal} | keywords | {"algorithm": name}


class _ModelTable(Table):
    kind: str


def _build_model(values: dict[str, Any], seed: int, folder: Path) -> Model:
    factory = model_kinds()[one_of(values.get("kind"), model_kinds(), "model.kind")]
    parameters = inspect.signature(factory, eval_str=True).parameters
    if "seed" in parameters:
        values = {"seed": seed} | values
    table = checked(extended(_ModelTable, parameters.values()), values, "model")
    given = {key: folder / value if isinstance(value, Path) else value for key, value in table}
    del given["kind"]
    with _naming("[model]"):
        return factory(**given)


@contextmanager
def _naming(place: object) -> Iterator[None]:
    """Put `place` in front of the message of any InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def _given(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _spelt(value: object) -> str:
    """`value` as TOML spells it."""
    return json.dumps(value, ensure_ascii=False)
