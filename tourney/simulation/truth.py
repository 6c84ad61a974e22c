"""Marks a simulated run's answer against its model, after the run."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from tourney.algorithms.catalog import Promise
from tourney.api.plan import Plan
from tourney.core.judge import SCORES
from tourney.core.streams import Streams
from tourney.simulation.judge import ModelJudge
from tourney.stats.arrays import Ints
from tourney.stats.transitivity import NOISE
from tourney.stats.winners import borda_scores, leaders_within, ranking_within


def is_correct(plan: Plan, answer: Any, present: Ints) -> bool | None:
    """`answer` is the table of probabilities for that goal, and otherwise the items named, best first."""
    model, epsilon = plan.model, plan.parameters.get("epsilon", 0.0)
    if model is None:
        return None
    true_margin = _margin(plan)
    if plan.settings.goal == "probabilities":
        return bool((np.abs(answer - 0.5 - true_margin(present[:, None], present)) <= epsilon + NOISE).all())
    answer = np.searchsorted(present, answer)

    def margin(a: Ints, b: Ints) -> Any:
        return true_margin(present[a], present[b])

    if plan.algorithm.guarantee is Promise.BORDA:
        scores = borda_scores(margin, len(present))
        return bool((np.delete(scores, answer) <= scores[answer].min() + NOISE).all())
    within = ranking_within if plan.settings.goal == "rank" else leaders_within
    return within(margin, len(present), answer, epsilon)


def _margin(plan: Plan) -> Callable[[Ints, Ints], Any]:
    """What a guarantee is about: the judge's verdicts over both seats, and if it repeats itself, its very answers."""
    model, judge, streams = plan.model, plan.judge, Streams(plan.seed)
    assert model and isinstance(judge, ModelJudge)
    if not (plan.deterministic and plan.algorithm.guarantee):
        return lambda a, b: (1 - plan.settings.seat_bias) * model.margin(a, b)

    @cache
    def recorded(a: int, b: int) -> float:
        if a >= b:
            return 0.0 if a == b else -recorded(b, a)
        seeds = [streams.question(a, b, number) for number in range(2 * max(len(plan.cases), 1))]
        as_first = sum(SCORES[judge.verdict(a, b, seed)] for seed in seeds[::2])
        return (as_first - sum(SCORES[judge.verdict(b, a, seed)] for seed in seeds[1::2])) / len(seeds)

    return np.vectorize(recorded, otypes=[float])
