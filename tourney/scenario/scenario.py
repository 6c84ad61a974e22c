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
from tourney.api import Budget, Preview, Result, Tournament, preview
from tourney.api.plan import default_journal
from tourney.engine.items import Item
from tourney.engine.judge import Judge
from tourney.errors import InputError
from tourney.formats import model_kinds
from tourney.models import Model
from tourney.scenario.contest import KINDS, LLM_KEYS, Origin, build_contest
from tourney.scenario.files import locate, read_toml
from tourney.scenario.schema import (
    AlgorithmTable,
    CallsTable,
    Document,
    ExpectTable,
    Table,
    checked,
    extended,
    one_of,
)


@dataclass(frozen=True)
class Scenario:
    path: Path | None  # None if options stand in for a file
    title: str
    description: str
    items: Model | list[Item]
    judge: Judge | None  # a model is its own
    budget: Budget
    journal: Path | None
    keywords: dict[str, Any]  # the rest of Tournament's
    expect: ExpectTable

    @property
    def model(self) -> Model | None:
        return self.items if isinstance(self.items, Model) else None

    def tournament(self, *, paused: bool = False) -> Tournament:
        """A new run of this scenario, not yet started."""
        with _naming(self.path):
            tournament = Tournament(self.items, self.judge, paused=paused, **self._settings())
            try:
                if self.expect.winner is not None:
                    one_of(str(self.expect.winner), tournament.names, "expect.winner")
            except InputError:
                tournament.close()
                raise
        return tournament

    async def preview(self) -> Preview:
        """What a run would ask first and spend. It calls no judge and writes nothing."""
        with _naming(self.path):
            return await preview(self.items, self.judge, **self._settings())

    def _settings(self) -> dict[str, Any]:
        return self.keywords | {"budget": self.budget, "journal": self.journal}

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


def load(source: str | Path, **overrides: Any) -> Scenario:
    """Read and check a scenario file, or the bundled scenario of that name. See `assemble` for `overrides`."""
    path = locate(source)
    values = read_toml(path)
    with _naming(path):
        return assemble(checked(Document, values), Origin(path), **overrides)


def assemble(
    document: Document,
    origin: Origin,
    *,
    seed: int | None = None,
    algorithm: str | None = None,
    budget: int | None = None,
    cost: float | None = None,
    seconds: float | None = None,
    journal: str | Path | bool | None = None,
    **overrides: Any,
) -> Scenario:
    """A keyword that is not None replaces the document's setting. `overrides` are Tournament's other keywords.

    `journal` is a path, False for none, or True for one in the user's data folder, as a real judge has by default.
    """
    _check_tables(document)
    keywords = _algorithm_keywords(document.algorithm, algorithm)
    keywords |= {key: getattr(document.judge, key) for key in CallsTable.model_fields} | _given(**overrides)
    limits = Budget(**document.budget.model_dump() | _given(duels=budget, cost=cost, seconds=seconds))
    seed = document.seed if seed is None else seed
    source = origin.file or Path()
    items: Model | list[Item]
    if document.items is None:
        # The seed is settled first, so that the one in the result repeats a random model too.
        seed = secrets.randbits(32) if seed is None else seed
        items, judge = _build_model(document.model or {}, seed, origin.folder), None
    else:  # the seed stays open, so that a journal can supply that of the run it resumes
        items, keywords["cases"], judge = build_contest(
            document.items, document.cases, document.judge, origin
        )
        source = origin.locate(document.items.path) if document.items.path else source

    if journal is None:
        journal = origin.locate(document.journal) if isinstance(document.journal, str) else document.journal
    if journal is True or (journal is None and judge):
        identity = judge.identity if judge else "model"
        if origin.file and (document.judge.command or document.judge.function):
            identity += f" in {origin.folder.resolve()}"  # "./referee" is another program in another folder
        journal = default_journal(source, keywords["judge_id"] or identity)
    return Scenario(
        path=origin.file,
        title=(origin.file or source.absolute()).stem,
        description=document.description,
        items=items,
        judge=judge,
        budget=limits,
        journal=Path(journal).expanduser() if journal else None,
        keywords=keywords | {"seed": seed},
        expect=document.expect,
    )


def _check_tables(document: Document) -> None:
    """A scenario is simulated or real, and holds no key of the other kind."""
    if document.model is None and document.items is None:
        raise InputError("model is missing. Add [model] to simulate, or [items] and [judge] for your own.")
    if document.model is not None:
        real = [f"[{table}]" for table in ("items", "cases") if getattr(document, table)]
        real += [f"judge.{key}" for key in (*KINDS, *LLM_KEYS) if getattr(document.judge, key)]
        if real:
            raise InputError(f"A [model] is its own items and judge. Remove it, or remove {real[0]}.")
    elif document.expect.correct is not None:
        raise InputError("expect.correct needs the true preferences, which only a [model] has. Remove it.")
    for name, table in (("items", document.items), ("cases", document.cases)):
        if table and (table.path is None) == (table.values is None):
            raise InputError(f"[{name}] takes either path or values. Give one of the two.")
    if document.items and document.items.column is not None and document.items.path is None:
        raise InputError("items.column picks a column of items.path. Give a path, or remove it.")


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
    """Put `place`, if any, in front of the message of any InputError."""
    try:
        yield
    except InputError as error:
        if place is None:
            raise
        raise InputError(f"{place}: {error}") from error


def _given(**values: Any) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}


def _spelt(value: object) -> str:
    """`value` as TOML spells it."""
    return json.dumps(value, ensure_ascii=False)
