"""What the broker asks of any judge."""

import asyncio
import enum
import inspect
import math
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any, Protocol

import anyio
import anyio.to_thread

from tourney.errors import JudgeError


class Verdict(enum.Enum):
    FIRST = "first"
    SECOND = "second"
    TIE = "tie"


@dataclass(slots=True)
class Question:
    """One duel, as a judge sees it."""

    first: Any
    second: Any
    case: tuple[Any, ...]
    """The case, or nothing in a run without cases."""
    seed: int


class Judge:
    """Decides duels, one call each. Time-outs and retries belong to the broker."""

    deterministic = False
    """Whether it would repeat itself if asked the same question again."""
    backoff = 0.02
    """Seconds before the first retry."""

    async def __call__(self, question: Question) -> Verdict:
        raise NotImplementedError


class Odds(Protocol):
    """A judge whose chances are known, so that whole matches can be drawn at once."""

    has_ties: bool

    def margin(self, a: Any, b: Any) -> Any: ...

    def tie_chance(self, a: Any, b: Any) -> Any: ...


def off_loop(function: Callable[..., Any]) -> Callable[..., Awaitable[Any]]:
    """The user's function as an async one. A plain function runs in a thread."""
    is_async = inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)
    threads = anyio.CapacityLimiter(math.inf)  # the broker already bounds the calls

    async def call(*args: Any) -> Any:
        try:
            if is_async:
                return await function(*args)
            answer = await anyio.to_thread.run_sync(function, *args, abandon_on_cancel=True, limiter=threads)
            return await answer if inspect.isawaitable(answer) else answer  # a lambda around an async def
        except asyncio.CancelledError:
            task = asyncio.current_task()
            if task and task.cancelling():
                raise
            raise JudgeError("something that it awaited was cancelled") from None

    return call
