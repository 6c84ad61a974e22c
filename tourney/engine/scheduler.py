"""Runs an algorithm's coroutines in an order that no delay can change.

They are stepped here, not as tasks of the event loop, whose order would follow the judge's timing.
"""

import contextlib
import types
from collections import deque
from collections.abc import Callable, Coroutine, Generator
from functools import partial
from typing import Any

from tourney.engine.requests import Fork, Match, Round
from tourney.errors import AlgorithmError

Reply = Callable[[Any], None]
Fiber = Coroutine[Any, Any, Any]


class Fibers:
    def __init__(self) -> None:
        self.runnable: deque[tuple[Fiber, Any]] = deque()
        self.requests: deque[tuple[Match | Round, Reply]] = deque()
        self.alive: dict[Fiber, Reply] = {}
        self._stepping = False

    def start(self, fiber: Fiber, on_return: Reply) -> None:
        self.alive[fiber] = on_return
        self.runnable.append((fiber, None))

    @types.coroutine
    def wait(self, request: Match | Round | Fork) -> Generator[Any, Any, Any]:
        if not self._stepping:
            raise AlgorithmError(
                "The arena was used from a task of the algorithm's own, which a seed could not repeat. "
                "Run duels side by side with `await arena.gather(...)`."
            )
        return (yield request)

    @types.coroutine
    def advance(self) -> Generator[Any, None, None]:
        """Run every coroutine until it waits for a match."""
        while self.runnable:
            fiber, answer = self.runnable.popleft()
            self._stepping = True
            try:
                request = fiber.send(answer)
            except StopIteration as end:
                self.alive.pop(fiber)(end.value)
                continue
            finally:
                self._stepping = False
            if isinstance(request, Match | Round):
                self.requests.append((request, partial(self._resume, fiber)))
            elif isinstance(request, Fork):
                replies = join(len(request.coroutines), partial(self._resume, fiber))
                for child, reply in zip(request.coroutines, replies, strict=True):
                    self.start(child, reply)
            else:  # it awaits the event loop itself; all wait with it, so the order holds
                with contextlib.suppress(Exception):  # the fiber meets the error when it resumes
                    yield request
                self.runnable.appendleft((fiber, None))

    def close(self) -> None:
        while self.alive:
            self.alive.popitem()[0].close()
        self.runnable.clear()
        self.requests.clear()

    def _resume(self, fiber: Fiber, answer: Any) -> None:
        self.runnable.append((fiber, answer))


def join(count: int, reply: Reply) -> Generator[Reply]:
    """`count` replies. Once each has its answer, `reply` gets the list of them."""
    answers: list[Any] = [None] * count
    missing = count

    def fill(index: int, answer: Any) -> None:
        nonlocal missing
        answers[index] = answer
        missing -= 1
        if not missing:
            reply(answers)

    return (partial(fill, index) for index in range(count))
