"""A [model] table made into a model. An experiment does this for every run, so the slow steps are cached."""

import inspect
import json
from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from tourney.formats import model_kinds
from tourney.models import Model
from tourney.scenario.checks import checked, extended, naming, one_of
from tourney.scenario.files import stamp
from tourney.scenario.schema import ModelTable

_kinds = cache(model_kinds)


@cache
def model_table(kind: str) -> type[ModelTable]:
    return extended(ModelTable, inspect.signature(_kinds()[kind], eval_str=True).parameters.values())


def build_model(values: dict[str, Any], seed: int, folder: Path) -> Model:
    text = json.dumps(values, default=str)
    factory, given = _call(text, folder)
    files = [value for value in given.values() if isinstance(value, Path)]
    # A file fixes the model, unless its items are drawn from it.
    drawn = "seed" in given and (not files or given.get("select") == "random")
    with naming("[model]"):
        if drawn and "seed" not in values:
            return factory(**given | {"seed": seed})
        return _fixed(text, folder, *map(stamp, files))


@lru_cache(maxsize=256)
def _call(text: str, folder: Path) -> tuple[Callable[..., Model], dict[str, Any]]:
    values = json.loads(text)
    kind = one_of(values.get("kind"), _kinds(), "model.kind")
    table = checked(model_table(kind), values, "model")
    given = {key: folder / value.expanduser() if isinstance(value, Path) else value for key, value in table}
    del given["kind"]
    return _kinds()[kind], given


@lru_cache(maxsize=16)
def _fixed(text: str, folder: Path, *stamps: object) -> Model:
    factory, given = _call(text, folder)
    return factory(**given)
