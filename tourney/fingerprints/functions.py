"""The fingerprint of a function: its code and the data that it reaches."""

import functools
import inspect
import os
import types
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tourney.fingerprints.code import function_name, read_code
from tourney.fingerprints.tracked import digest
from tourney.fingerprints.values import SCALARS, Shape, Shapes, captured, globals_of
from tourney.redact import conceal, credentials_in, is_credential

# A value gets a part for each member, so that a counter does not hide the rubric beside it. A table does not.
_MOST_MEMBERS = (32, 32, 8, 8)
"""By depth. An object may have four times as many."""
_LONGEST_NAME = 200
_LONGEST_SCALAR = 4096


def fingerprint(functions: Sequence[Callable[..., Any]]) -> list[dict[str, str]]:
    """The parts of each function. Data that they share is read once."""
    digests = functools.cache(_Digests)
    return [_Parts(function, digests(_home(function))).parts for function in functions]


def secrets_of(function: Callable[..., Any]) -> set[str]:
    """The keys and passwords that a function reaches."""
    digests = _Digests(_home(function))
    _Parts(function, digests)
    return digests.secrets


def _home(function: Any) -> str:
    while isinstance(function, functools.partial):
        function = function.func
    return getattr(inspect.unwrap(function), "__module__", None) or ""


class _Digests:
    """One digest for a value and all that it holds."""

    def __init__(self, home: str) -> None:
        self.shapes = Shapes(home)
        self.secrets: set[str] = set()
        self._known: dict[int, str] = {}
        self._shapes: dict[int, tuple[Any, Shape]] = {}  # holds each value, so that its id is not reused

    def shape(self, value: Any) -> Shape:
        if id(value) not in self._shapes:
            self._shapes[id(value)] = value, self.shapes.of(value)
        return self._shapes[id(value)][1]

    def of(self, value: Any, name: Any = "") -> str:
        """Uses a stack of its own, because data can be nested deeper than Python can recurse."""
        if _is_short(value):
            return digest(self._scalar(value, name))
        stack = [] if id(value) in self._known else [self._visit(value)]
        while stack:
            member = next(stack[-1], None)
            if member is None:
                stack.pop()
            else:
                stack.append(self._visit(member))
        return self._known[id(value)]

    def _visit(self, value: Any) -> Iterator[Any]:
        """Yields each member that must be visited first, and then records the value's digest."""
        label, members, kind = self.shape(value)
        self._known[id(value)] = "cycle"
        entries = []
        for key, member in members.items():
            for held in (key, member):
                if not _is_short(held) and id(held) not in self._known:
                    yield held
            entries.append(("" if kind == "set" else self._token(key, ""), self._token(member, key)))
        self._known[id(value)] = digest(label, sorted(entries))

    def _token(self, value: Any, name: Any) -> str:
        return self._scalar(value, name) if _is_short(value) else "#" + self._known[id(value)]

    def _scalar(self, value: Any, name: Any) -> str:
        if type(value) is str and is_credential(name if isinstance(name, str) else "", value):
            self.secrets.update((value, value.removeprefix("Bearer ")))
            return "credential"
        if type(value) is str and "://" in value:
            self.secrets.update(keys := credentials_in([value]))
            value = conceal(value, keys)
        return hex(value) if type(value) is int else repr(value)  # repr refuses a huge int


class _Parts:
    """Names the parts of one function."""

    def __init__(self, function: Any, digests: _Digests) -> None:
        self._digests, self._shapes = digests, digests.shapes
        self._titles: dict[int, str] = {}
        self._pending: list[tuple[str, Any]] = []
        self.parts: dict[str, str] = {}
        self._add_root(function)
        for title, code in self._pending:  # grows as helpers are found
            if isinstance(code, type):
                self._add_class(title, code)
            else:
                self._add_function(title, code)

    def _add_root(self, function: Any) -> None:
        layers: list[Any] = [function_name(function)]
        while isinstance(function, functools.partial):
            arguments = {
                k: v for k, v in self._digests.shape(function).members.items() if v is not function.func
            }
            for name, value in arguments.items():
                self._add(f"the argument {name}", value, name)
            layers.append(sorted(arguments))
            function = function.func
        if isinstance(function, types.MethodType):
            self._add("self", function.__self__)
            function = function.__func__
        if self._shapes.is_own_function(function):
            layers.append(self._title(function, function.__code__.co_name))
        else:
            self._add("the callable" if inspect.isroutine(function) else "self", function)
        self.parts["the function"] = digest(layers)

    def _add(self, name: str, value: Any, key: Any = "", depth: int = 0) -> None:
        while name in self.parts:
            name += "'"
        is_class = isinstance(value, type) and self._shapes.is_own(value)
        if (is_class or self._shapes.is_own_function(value)) and len(name) < _LONGEST_NAME:
            self.parts[name] = digest(self._title(value, name))
        elif type(value) not in SCALARS and self._is_small(shape := self._digests.shape(value), depth):
            self.parts[name] = digest(shape.label, sorted(shape.members))
            for key, member in sorted(shape.members.items()):
                self._add(
                    f"{name}.{key}" if shape.kind == "object" else f"{name}[{key!r}]", member, key, depth + 1
                )
        else:
            self.parts[name] = self._digests.of(value, key)

    def _is_small(self, shape: Shape, depth: int) -> bool:
        if depth >= len(_MOST_MEMBERS):
            return False
        if shape.kind == "object":
            return len(shape.members) <= 4 * _MOST_MEMBERS[depth]
        if shape.kind == "set" or len(shape.members) > _MOST_MEMBERS[depth]:
            return False
        if shape.kind == "list":  # such as a panel of judges, each with a counter, or a list of messages
            return any(
                callable(v) or type(v) is dict or self._shapes.is_own(type(v)) for v in shape.members.values()
            )
        return all(type(key) is int or (type(key) is str and _is_name(key)) for key in shape.members)

    def _title(self, code: Any, place: str) -> str:
        """What a function or class is called in the names of its parts. Closures are told apart by place."""
        if id(code) not in self._titles:
            title = code.__qualname__ if isinstance(code, type) else code.__code__.co_qualname
            title = (
                place.removeprefix("the global ") if "<" in title else self._prefix(code.__module__) + title
            )
            while title in self._titles.values():
                title += "'"
            self._titles[id(code)] = title
            self._pending.append((title, code))
        return self._titles[id(code)]

    def _prefix(self, module: str | None) -> str:
        return "" if module in (self._shapes.home, None) else f"{module}."

    def _add_class(self, title: str, cls: type) -> None:
        members = self._digests.shape(cls).members
        self.parts[f"the class {title}"] = digest(sorted(members))
        for name, member in members.items():
            self._add(f"{title}.{name}", member, name)

    def _add_function(self, title: str, function: types.FunctionType) -> None:
        code, held = read_code(function.__code__), captured(function)
        outside = globals_of(function)
        self.parts[f"the code of {title}"] = digest(code.digest, sorted(held))
        self._digests.secrets.update(credentials_in([text for text in code.strings if " " not in text]))
        for name, value in held.items():
            self._add(f"the variable {name} of {title}", value, name)
        for name, value in outside.items():
            part = f"the global {self._prefix(function.__globals__.get('__name__'))}{name}"
            if part not in self.parts:
                self._add(part, value, name)
        if any({"environ", "getenv"}.intersection(chain) for chain in code.globals):
            for name in code.strings:
                if name.isupper() and _is_name(name):
                    value = os.environ.get(name, "")
                    self.parts[f"the environment variable {name}"] = self._digests.of(value, name)


def _is_short(value: Any) -> bool:
    """Whether it is a scalar that costs less to read again than to remember."""
    return len(value) <= _LONGEST_SCALAR if type(value) in (str, bytes) else type(value) in SCALARS


def _is_name(key: str) -> bool:
    """Whether a dict's key may be shown. Others may be data or secrets."""
    return (
        len(key) <= 40
        and key.replace("-", "_").replace(" ", "_").isidentifier()
        and not is_credential("key", key)
    )
