"""Showing users' text as text."""

import re
from collections.abc import Sequence

_MOST_NAMES = 8

# Control characters, and the marks that reverse the direction of what follows them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line that a terminal shows and does not obey."""
    return _UNSAFE.sub("\ufffd", text)


def counted(number: int, noun: str) -> str:
    """'1 duel', '1,200 duels'."""
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def some(names: Sequence[str], separator: str = ", ") -> str:
    """The first few of a list that may be long."""
    return separator.join([*names[:_MOST_NAMES], *["..."] * (len(names) > _MOST_NAMES)])
