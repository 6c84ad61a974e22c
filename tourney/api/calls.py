"""The short form: one call, one result."""

from collections.abc import Callable
from typing import Any

from tourney.api.plan import Items
from tourney.api.result import Result
from tourney.api.tournament import Tournament


async def winner(items: Items, judge: Callable[..., Any] | None = None, **settings: Any) -> Result:
    """Find the best item. `judge(a, b)` returns the better of two; a model needs no judge.

    With `epsilon` or `delta` the answer is certified. The settings are those of `Tournament`.
    """
    return await Tournament(items, judge, **settings | {"goal": "winner"}).run()
