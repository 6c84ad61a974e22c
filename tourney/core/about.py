"""How a setting is declared, so that its keyword, option, scenario key and line in the manual all follow.

This is on the path of `tourney --help`, which is why pydantic comes in only where a scenario is read.
"""

import functools
import math
import numbers
import operator
import types
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin

from tourney.errors import InputError, suggest

_LIMITS = {"ge": "{:g} or more", "gt": "above {:g}", "le": "at most {:g}", "lt": "below {:g}"}
_KINDS = {
    int: (numbers.Integral, "a whole number"),
    float: (numbers.Real, "a number"),
    str: (str, "some text"),
    bool: (bool, "True or False"),
}


class About(NamedTuple):
    """Goes beside a setting's type, as in `Annotated[int | None, About(...)]`."""

    meaning: str
    option: str | None = None
    """The placeholder of its command-line option, "" for a switch, or None if it has no option."""
    table: str | None = None
    """The scenario's table that has it as a key."""
    default: Any = None
    unset: str = "none"
    """What leaving it out means, for the manual."""
    limits: dict[str, float] | None = None
    """Any of ge, gt, le and lt."""
    needs: str | None = None
    """What it makes no sense without, such as a model."""


class Declared(NamedTuple):
    name: str
    annotation: Any
    about: About

    @property
    def flag(self) -> str:
        return f"--{self.name.replace('_', '-')}"

    @property
    def kinds(self) -> list[Any]:
        """Its types, other than None."""
        is_union = get_origin(self.annotation) in (Union, types.UnionType)
        options = get_args(self.annotation) if is_union else [self.annotation]
        return [kind for kind in options if kind is not type(None)]

    @property
    def choices(self) -> tuple[str, ...]:
        return get_args(self.kinds[0]) if get_origin(self.kinds[0]) is Literal else ()

    def check(self, value: Any) -> None:
        """Refuse a wrong number, switch, text or choice. Whatever uses a richer value checks it."""
        if self.choices and value not in self.choices:
            raise InputError(f"{self.name} is {value!r}. {suggest(str(value), self.choices)}")
        if len(kinds := self.kinds) > 1 or kinds[0] not in _KINDS:
            return
        (kind, wanted), limits = _KINDS[kinds[0]], self.about.limits or {}
        if not (
            isinstance(value, kind)
            and isinstance(value, bool) == (kind is bool)
            and value not in ("", math.inf)
            and all(getattr(operator, test)(value, limit) for test, limit in limits.items())
        ):
            ends = (_LIMITS[test].format(limit) for test, limit in limits.items())
            raise InputError(f"{self.name} is {value!r}. Give {', '.join([wanted, *ends])}.")


@functools.cache
def declared(settings: type) -> dict[str, Declared]:
    """The keys of a TypedDict whose every type is annotated with an About."""
    return {name: Declared(name, *get_args(each)) for name, each in settings.__annotations__.items()}
