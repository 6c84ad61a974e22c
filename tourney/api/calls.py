"""The short form: one call, one result."""

from collections.abc import Callable
from typing import Any

from tourney.api.plan import Items
from tourney.api.result import Result
from tourney.api.tournament import Tournament

JudgeFunction = Callable[..., Any] | None


async def winner(items: Items, judge: JudgeFunction = None, **settings: Any) -> Result:
    """Find the best item. `judge(a, b)` returns the better of two; a model needs no judge.

    With `epsilon` or `delta` the answer is certified. The settings are those of `Tournament`.
    """
    return await _run(items, judge, settings | {"goal": "winner"})


async def top(items: Items, judge: JudgeFunction = None, *, k: int, **settings: Any) -> Result:
    """Find the best k items, as `result.top`. Otherwise like `winner`."""
    return await _run(items, judge, settings | {"goal": "top", "k": k})


async def rank(items: Items, judge: JudgeFunction = None, **settings: Any) -> Result:
    """Put all items in order, as `result.ranking`. Otherwise like `winner`."""
    return await _run(items, judge, settings | {"goal": "rank"})


async def probabilities(items: Items, judge: JudgeFunction = None, **settings: Any) -> Result:
    """Estimate every pair to within `epsilon`: `result.probabilities[i, j]` is the chance that i beats j."""
    return await _run(items, judge, settings | {"goal": "probabilities"})


async def _run(items: Items, judge: JudgeFunction, settings: dict[str, Any]) -> Result:
    return await Tournament(items, judge, **settings).run()
