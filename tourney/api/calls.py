"""The short form: one call, one result."""

from collections.abc import Callable
from typing import Any, Unpack

from tourney.api.plan import Items
from tourney.api.result import Result
from tourney.api.tournament import Tournament
from tourney.core.goals import Goal, Probabilities, Rank, Top, Winner
from tourney.core.settings import Settings, listing_settings

JudgeFunction = Callable[..., Any] | None


@listing_settings
async def winner(items: Items, judge: JudgeFunction = None, **settings: Unpack[Settings]) -> Result:
    """Find the best item. `judge(a, b)` returns the better of two; a model needs no judge.

    With `epsilon` or `delta` the answer is certified. `tourney.Settings` describes every keyword.
    """
    return await _run(Winner, items, judge, {**settings})


@listing_settings
async def top(items: Items, judge: JudgeFunction = None, *, k: int, **settings: Unpack[Settings]) -> Result:
    """Find the best k items, as `result.top`. Otherwise like `winner`."""
    return await _run(Top, items, judge, {**settings, "k": k})


@listing_settings
async def rank(items: Items, judge: JudgeFunction = None, **settings: Unpack[Settings]) -> Result:
    """Put all items in order, as `result.ranking`. Otherwise like `winner`."""
    return await _run(Rank, items, judge, {**settings})


@listing_settings
async def probabilities(items: Items, judge: JudgeFunction = None, **settings: Unpack[Settings]) -> Result:
    """Estimate every pair to within `epsilon`: `result.probabilities[i, j]` is the chance that i beats j."""
    return await _run(Probabilities, items, judge, {**settings})


async def _run(goal: type[Goal], items: Items, judge: JudgeFunction, settings: dict[str, Any]) -> Result:
    settings["goal"] = goal.name
    return await Tournament(items, judge, **settings).run()
