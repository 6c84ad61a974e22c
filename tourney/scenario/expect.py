"""Checking a run, or an experiment's means, against [expect]."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from tourney.api.result import Result
from tourney.errors import InputError
from tourney.scenario.checks import one_of, spelt
from tourney.scenario.schema import Bounds, ExpectTable, MeanTable


class Labelled(Protocol):
    """A cell of an experiment, planned or stored."""

    @property
    def model(self) -> str: ...
    @property
    def algorithm(self) -> str: ...
    @property
    def budget(self) -> int | None: ...
    @property
    def model_values(self) -> dict[str, Any]: ...
    @property
    def algorithm_values(self) -> dict[str, Any]: ...


def check_expectations(expect: ExpectTable, names: Sequence[str]) -> None:
    """Refuse what no run among `names` could meet."""
    if expect.winner is not None:
        one_of(str(expect.winner), names, "expect.winner")
    for key, listed in (("top", expect.top or []), ("ranking", expect.ranking or [])):
        for name in listed:
            one_of(str(name), names, f"expect.{key}")
        if len(set(map(str, listed))) < len(listed):
            raise InputError(f"expect.{key} names an item twice. Name each once.")
    if expect.duels:
        _check_bounds(expect.duels, "expect.duels")


def unmet(expect: ExpectTable, result: Result) -> Iterator[str]:
    for key, wanted in expect:
        if wanted is None or key == "means":
            continue
        found: Any
        if key == "duels":
            found, met = result.duels, _within(result.duels, wanted)
        elif key in ("top", "ranking"):
            wanted, found = list(map(str, wanted)), [row.name for row in result.rows()[: len(wanted)]]
            met = set(found) == set(wanted) if key == "top" else found == wanted
        elif key == "winner":
            wanted, found = str(wanted), result.winner_name
            met = found == wanted
        else:
            found = getattr(result, key, None)
            met = found == wanted
        if not met:
            claim = f"is {_range(wanted)}" if key == "duels" else f"= {spelt(wanted)}"
            yield f"expect.{key} {claim}, but the run gave {spelt(found)}."


def check_means(expect: ExpectTable, cells: Sequence[Labelled]) -> None:
    """Refuse what an experiment of these cells would never check."""
    for key, wanted in expect:
        if wanted is not None and key != "means":
            raise InputError(f"expect.{key} is about one run. In an experiment, use [[expect.means]].")
    for index, mean in enumerate(expect.means):
        place = f"expect.means[{index}]"
        _check_bounds(mean, place)
        for key in ("model", "algorithm"):
            if (label := getattr(mean, key)) is not None:
                one_of(label, {getattr(cell, key) for cell in cells}, f"{place}.{key}")
        if not any(_selects(mean, cell) for cell in cells):
            raise InputError(f"{place}.budget = {mean.budget} is not in the experiment. Give one that is.")


def unmet_means(
    expect: ExpectTable, cells: Sequence[Labelled], column: Callable[[int, str], NDArray[Any]]
) -> list[str]:
    """A sentence for each cell whose mean is out of bounds. `column(i, name)` has a value a run of cell i."""
    sentences = []
    for mean in expect.means:
        for index, cell in enumerate(cells):
            if not _selects(mean, cell):
                continue
            failure = mean.column == "failure"
            values = np.asarray(column(index, "correct" if failure else mean.column), dtype=float)
            found = float(np.mean(1 - values if failure else values)) if len(values) else np.nan
            if not _within(found, mean):
                gave = "has none" if np.isnan(found) else f"gave {found:.6g}"
                sentences.append(
                    f"expect.means: the mean {mean.column} is {_range(mean)}, but {describe(cell)} {gave}."
                )
    return sentences


def describe(cell: Labelled) -> str:
    def labelled(label: str, values: dict[str, Any]) -> str:
        varied = ", ".join(f"{key} = {spelt(value)}" for key, value in values.items())
        return f"{label} ({varied})" if varied else label

    text = f"{labelled(cell.algorithm, cell.algorithm_values)} on {labelled(cell.model, cell.model_values)}"
    return text if cell.budget is None else f"{text} with {cell.budget} duels"


def _selects(mean: MeanTable, cell: Labelled) -> bool:
    return all(getattr(mean, key) in (None, getattr(cell, key)) for key in ("model", "algorithm", "budget"))


def _check_bounds(bounds: Bounds, place: str) -> None:
    if bounds.min is None and bounds.max is None:
        raise InputError(f"{place} has no bound. Give min, max or both.")
    if bounds.min is not None and not _within(bounds.min, bounds):
        raise InputError(f"{place} has min above max. Swap them.")


def _within(value: float, bounds: Bounds) -> bool:
    return (bounds.min is None or value >= bounds.min) and (bounds.max is None or value <= bounds.max)


def _range(bounds: Bounds) -> str:
    ends = (("at least", bounds.min), ("at most", bounds.max))
    return "to be " + " and ".join(f"{words} {end:.12g}" for words, end in ends if end is not None)
