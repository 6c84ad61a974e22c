"""The user's own function, named as "file.py:name"."""

import importlib.util
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from tourney.errors import InputError, suggest
from tourney.storage.keys import digest


def load_function(reference: str, folder: Path) -> Callable[..., Any]:
    """Run the file, whose path is relative to `folder`, and return its function of that name."""
    file, _, name = reference.rpartition(":")
    if not (file.endswith(".py") and name.isidentifier()):
        raise InputError(f'{reference!r} names no function. Write it as "file.py:name".')
    path = folder / Path(file).expanduser()
    functions = {key: value for key, value in vars(_run(path.resolve())).items() if callable(value)}
    if name not in functions:
        hint = suggest(name, functions) if functions else "Define it there."
        raise InputError(f"{path} has no function {name!r}. {hint}")
    function: Callable[..., Any] = functions[name]
    return function


def _run(path: Path) -> ModuleType:
    # Not named after the file, which could be called random.py.
    spec = importlib.util.spec_from_file_location(f"_tourney_{digest(str(path))}", path)
    if not (path.is_file() and spec and spec.loader):
        raise InputError(f"{path}: no such Python file. Check the path.")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # it may import its neighbours
    try:
        spec.loader.exec_module(module)
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        line = next((f", line {each.lineno}" for each in reversed(frames) if each.filename == str(path)), "")
        raise InputError(f"{path}{line}: loading it raised {type(error).__name__}: {error}") from error
    return module
