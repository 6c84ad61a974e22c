"""Every error that tourney raises on purpose."""

import difflib
from collections.abc import Iterable
from typing import Any


class TourneyError(Exception):
    """The base of all deliberate errors. When a run fails part-way, `partial` is its Result so far."""

    partial: Any = None


class InputError(TourneyError, ValueError):
    """An argument, an option or a file is wrong. The message names the cause and the fix."""


class JudgeError(TourneyError):
    """The judge gave no verdict. The broker asks again, unless the error is `final`."""

    def __init__(self, message: str, *, final: bool = False) -> None:
        super().__init__(message)
        self.final = final


class JournalError(TourneyError):
    """The journal could not be written."""


class AlgorithmError(TourneyError):
    """An algorithm raised an error or misused its arena."""


def suggest(word: str, valid: Iterable[str]) -> str:
    """A sentence that offers the valid word nearest to `word`, or all of them if none is near."""
    words = sorted(valid)
    nearest = difflib.get_close_matches(word.lower(), words, n=1)
    return f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(words)}."
