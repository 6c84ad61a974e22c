"""The short form: one call, one result."""

from collections.abc import Callable
from typing import Any, Literal, Unpack

from tourney.api.gate import Gate
from tourney.api.plan import Items
from tourney.api.result import Result
from tourney.api.tournament import Tournament
from tourney.core.goals import Compare, Goal, Probabilities, Rank, Top, Winner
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


@listing_settings
async def compare(
    baseline: Any,
    candidate: Any,
    judge: JudgeFunction,
    *,
    require: Literal["no-worse", "better"] = "no-worse",
    elo: tuple[float, float] | None = None,
    scope: Literal["sample", "listed"] = "sample",
    **settings: Unpack[Settings],
) -> Gate:
    """Is the candidate better than the baseline, or no worse by more than `epsilon`? See `gate.outcome`.

    `epsilon` is 0.1 and `delta` 0.05 by default, and `elo=(low, high)` sets both bounds instead. The cases are taken
    as a sample of those that matter; with `scope="listed"` they are all that matters.
    """
    own = {"require": require, "elo": elo, "scope": scope}
    gate = await _run(Compare, [baseline, candidate], judge, {**settings, **own})
    assert isinstance(gate, Gate)
    return gate


async def _run(goal: type[Goal], items: Items, judge: JudgeFunction, settings: dict[str, Any]) -> Result:
    settings["goal"] = goal.name
    return await Tournament(items, judge, **settings).run()
