"""The user's function as a judge."""

import functools
import inspect
import reprlib
from collections.abc import Callable
from typing import Any

import numpy as np

from tourney.core.items import names_itself
from tourney.core.judge import FIRST, SECOND, Answer, Judge, Judgement, Question, Verdict, off_loop
from tourney.errors import InputError, JudgeError
from tourney.fingerprints import Source, function_name, secrets_of
from tourney.redact import conceal, environment_secrets


class FunctionJudge(Judge):
    """`function(a, b)`, or `function(a, b, case)`, returns the winning item, a Verdict or a Judgement."""

    def __init__(self, function: Callable[..., Any], with_cases: bool) -> None:
        if not callable(function):
            raise InputError(
                f"The judge is {function!r}. Give a function that takes two items and returns the better."
            )
        _check_signature(function, ("a", "b", "case") if with_cases else ("a", "b"))
        self.function = function
        self.identity = function_name(function)
        self._call = off_loop(function)

    def source(self) -> Source:
        return Source(self.identity, function=self.function)

    def conceal(self, text: str) -> str:
        return text and conceal(text, self._secrets)

    @functools.cached_property
    def _secrets(self) -> set[str]:
        return secrets_of(self.function) | environment_secrets()

    async def __call__(self, question: Question) -> Answer:
        answer = await self._call(question.first, question.second, *question.case)
        if isinstance(answer, Judgement):
            return answer.as_answer()
        return Answer(_verdict(answer, question.first, question.second))


def _verdict(answer: Any, first: Any, second: Any) -> Verdict:
    is_first, is_second = answer is first, answer is second
    if is_first != is_second:
        return FIRST if is_first else SECOND
    if isinstance(answer, Verdict):
        return answer
    if not (is_first or is_second) and names_itself(answer):
        is_first, is_second = _equal(answer, first), _equal(answer, second)
    if is_first and is_second:  # one value under two names
        return Verdict.TIE
    if is_first or is_second:
        return Verdict.FIRST if is_first else Verdict.SECOND
    raise JudgeError(
        f"it returned {reprlib.repr(answer)} ({type(answer).__name__}), which is neither of the two items. "
        "Return the winning item itself, or tourney.FIRST, tourney.SECOND or tourney.TIE. "
        "For a share from 0 to 1, return tourney.Judgement(share).",
        final=True,
    )


def _equal(*values: Any) -> bool:
    """Equal and of one type, so True is not 1. numpy's scalars count as Python's."""
    a, b = (value.item() if isinstance(value, np.generic) else value for value in values)
    return type(a) is type(b) and bool(a == b)


def _check_signature(function: Callable[..., Any], arguments: tuple[str, ...]) -> None:
    try:
        inspect.signature(function).bind(*arguments)
    except ValueError:  # some built-ins, such as max, have no signature to check
        return
    except TypeError as error:
        raise InputError(
            f"The judge will be called as judge({', '.join(arguments)}), which fails: {error}. "
            "It takes the case as a third argument exactly when cases= is given."
        ) from None
