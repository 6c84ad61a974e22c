"""Marks a simulated run's answer against its model, after the run."""

from typing import Any

import numpy as np

from tourney.algorithms.catalog import Promise
from tourney.api.plan import Plan
from tourney.stats.arrays import Ints
from tourney.stats.transitivity import NOISE
from tourney.stats.winners import borda_scores, leaders_within, ranking_within


def is_correct(plan: Plan, answer: Any, present: Ints) -> bool | None:
    """`answer` is the table of probabilities for that goal, and otherwise the items named, best first."""
    model, epsilon = plan.model, plan.parameters.get("epsilon", 0.0)
    if model is None:
        return None
    if plan.settings.goal == "probabilities":
        return bool((np.abs(answer - model.matrix()) <= epsilon + NOISE).all())
    answer = np.searchsorted(present, answer)

    def margin(a: Ints, b: Ints) -> Any:
        return model.margin(present[a], present[b])

    if plan.algorithm.guarantee is Promise.BORDA:
        scores = borda_scores(margin, len(present))
        return bool((np.delete(scores, answer) <= scores[answer].min() + NOISE).all())
    within = ranking_within if plan.settings.goal == "rank" else leaders_within
    return within(margin, len(present), answer, epsilon)
