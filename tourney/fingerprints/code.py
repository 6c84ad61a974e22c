"""Reading a function's code: what it does, which names it uses, and whether it is the user's."""

import bisect
import dis
import functools
import itertools
import site
import sysconfig
from dataclasses import dataclass
from pathlib import Path
from types import CodeType
from typing import Any

from tourney.fingerprints.tracked import digest
from tourney.redact import is_credential

_LIBRARIES = (
    "<frozen",
    *(f"{folder}/" for folder in (sysconfig.get_path("stdlib"), Path(__file__).parents[1], site.USER_SITE)),
)
_JUMPS = {*dis.hasjrel, *dis.hasjabs}


@dataclass(frozen=True)
class Code:
    digest: str
    """Comments, docstrings, line numbers and file names have no part in it."""
    globals: tuple[tuple[str, ...], ...]
    """Each global that it reads, followed by the attributes that it takes of it."""
    imports: tuple[str, ...]
    strings: tuple[str, ...]


def function_name(function: Any) -> str:
    """The qualified name, with none of the arguments or data that the function holds."""
    while isinstance(function, functools.partial):
        function = function.func
    name = getattr(function, "__qualname__", None)
    return name if isinstance(name, str) else type(function).__qualname__


def is_library_file(file: str) -> bool:
    return file.startswith(_LIBRARIES) or "/site-packages/" in file or "/dist-packages/" in file


@functools.lru_cache(maxsize=4096)
def read_code(code: CodeType) -> Code:
    """The code of a function, with that of the functions and comprehensions within it."""
    bytecode = dis.Bytecode(code)
    steps = [
        step for step in bytecode if step.opname not in ("NOP", "EXTENDED_ARG")
    ]  # these follow the layout
    position = functools.partial(bisect.bisect_left, [step.offset for step in steps])
    listing, chains, imports, strings = [], list[tuple[str, ...]](), list[str](), list[str]()
    for index, step in enumerate(steps):
        argument = position(step.argval) if step.opcode in _JUMPS else step.argval
        if step.opcode in dis.hasconst:
            constant = code.co_consts[step.arg or 0]
            target = steps[index + 1].argval if index + 1 < len(steps) else None
            argument = _constant(constant, target if isinstance(target, str) else "")
            if isinstance(constant, CodeType):
                inner = read_code(constant)
                chains += inner.globals
                imports += inner.imports
                strings += inner.strings
            elif isinstance(constant, str):
                strings.append(constant)
        elif step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            following = (steps[later] for later in range(index + 1, len(steps)))
            attributes = itertools.takewhile(lambda s: s.opname in ("LOAD_ATTR", "LOAD_METHOD"), following)
            chains.append((step.argval, *(attribute.argval for attribute in attributes)))
        elif step.opname == "IMPORT_NAME":
            imports.append(step.argval)
        listing.append((step.opname, argument))
    handlers = [
        (position(entry.start), position(entry.end), position(entry.target))
        for entry in getattr(bytecode, "exception_entries", ())
    ]
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    return Code(digest(parameters, listing, handlers), tuple(dict.fromkeys(chains)), (*imports,), (*strings,))


def _constant(value: Any, stored_as: str = "") -> Any:
    if isinstance(value, CodeType):
        return read_code(value).digest
    if isinstance(value, frozenset):
        return sorted(ascii(_constant(member)) for member in value)
    if isinstance(value, tuple):
        return tuple(map(_constant, value))
    if isinstance(value, str) and (stored_as == "__doc__" or is_credential("", value)):
        return ""
    return value
