"""The published rankings and estimates. Every statistical test here has a false-alarm rate of one in a million."""

import math

import numpy as np
import pytest

import tourney
from tests.support import most_failures
from tourney.algorithms.falahatgar.approx_prob import approx_prob
from tourney.algorithms.falahatgar.binary_search_ranking import CheckedSearch, Search, rank_check
from tourney.engine.requests import Outcome
from tourney.models import BradleyTerry, Constant, Cycle, GroupsOfFive, Jigsaw, Staircase

pytestmark = pytest.mark.asyncio


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("merge-rank", {}),
        ("brute-force", {}),
        ("binary-search-ranking", {"anchors": 3}),
        ("opt-binary-search-ranking", {"anchors": 3}),
    ],
)
@pytest.mark.parametrize(
    "model", [Constant(10, 0.551), BradleyTerry.normal(10), Staircase(10, 0.008)], ids=repr
)
async def test_rankings_keep_their_bound(name, settings, model):
    """With ten items, 1/n is δ."""
    results = [await tourney.rank(model, algorithm=name, seed=seed, **settings) for seed in range(20)]
    assert all(result.certified and "at least 90%" in result.guarantee for result in results)
    assert sum(not result.correct for result in results) <= most_failures(20, 0.1)


async def test_binary_search_ranking_uses_anchors_from_94_items():
    result = await tourney.rank(Constant(94, 0.9), algorithm="binary-search-ranking", epsilon=0.2, seed=1)
    assert result.ranking == list(range(94))
    assert result.duels > 10**8


@pytest.mark.parametrize(
    ("name", "model"), [("approx-prob", BradleyTerry.normal(10)), (None, GroupsOfFive(10))]
)
async def test_estimates_keep_their_bound(name, model):
    results = [
        await tourney.probabilities(model, algorithm=name, epsilon=0.1, seed=seed) for seed in range(30)
    ]
    wrong = [np.abs(result.probabilities - model.matrix()).max() > 0.1 for result in results]
    assert wrong == [not result.correct for result in results]
    assert sum(wrong) <= most_failures(30, 0.11)


async def test_approx_prob_skips_most_pairs():
    model = BradleyTerry.normal(200)

    async def estimate(arena):
        assert np.abs(await approx_prob(arena, model.order[::-1], 0.1) - model.matrix()).max() <= 0.1

    assert (await tourney.winner(model, algorithm=estimate, seed=1)).graph.number_of_edges() <= 2 * 200 / 0.1


async def test_a_pair_never_played_has_no_probability():
    result = await tourney.probabilities(Constant(3), budget=10)
    assert np.isnan(result.probabilities).sum() == 4
    assert sum(row.count(None) for row in result.to_json()["probabilities"]) == 4


async def test_brute_force_needs_no_transitivity_and_sees_a_cycle():
    assert (await tourney.rank(Jigsaw(8), algorithm="brute-force", delta=1e-7)).ranking == list(range(8))
    assert (await tourney.rank(Cycle(), algorithm="brute-force", delta=1e-7)).stopped == "cycle"


@pytest.mark.parametrize(
    ("worst_first", "passes"), [([3, 2, 1, 0], True), ([3, 1, 2, 0], False), ([0], True)]
)
async def test_rank_check(worst_first, passes):
    async def check(arena):
        assert await rank_check(arena, worst_first, 0.05, 1e-7) is passes

    assert (await tourney.winner(Constant(4, 0.66), algorithm=check)).stopped == "done"


class Scripted:
    """An arena in which the larger item wins by 0.3, except in the matches that `lie` gives another margin."""

    n = 100

    def __init__(self, lie):
        self.lie, self.lengths = lie, []

    async def estimate(self, a, b, duels):
        self.lengths.append(duels)
        lie = self.lie(a, b, duels)
        return math.copysign(0.3, a - b) if lie is None else lie

    async def match(self, a, b, rule):
        return Outcome(rule.cap, 0.5 + await self.estimate(a, b, rule.cap), True)

    async def gather(self, *coroutines):
        return [await coroutine for coroutine in coroutines]

    def emit(self, event):
        pass


async def test_a_bin_that_fails_its_check_is_ranked_again():
    arena = Scripted(lambda a, b, duels: math.copysign(0.3, b - a) if len(arena.lengths) == 1 else None)
    assert await CheckedSearch(arena, 0.1).rank_bin([7, 3]) == [3, 7]
    assert len(arena.lengths) == 3


@pytest.mark.parametrize("kind", [Search, CheckedSearch])
async def test_a_walk_that_never_settles_falls_back_to_a_long_search(kind):
    """The short matches flip from one to the next, and the middling ones call every anchor level."""

    def lie(a, b, duels):
        if duels == 10 / search.unit**2:
            return 0.3 if len(arena.lengths) % 2 else -0.3
        return 0.0 if duels < search.long else None

    arena = Scripted(lie)
    search = kind(arena, 0.1)
    search.anchors = [10, 20, 30]
    assert await search.locate(25) == 2
    assert search.long in arena.lengths


async def test_a_cheap_search_that_checks_out_is_not_repeated():
    arena = Scripted(lambda a, b, duels: 0.0 if b == 20 else None)
    search = CheckedSearch(arena, 0.1)
    search.anchors = [10, 20, 30]
    assert await search.fallback(21, [1, 2, 3]) == 2
    assert arena.lengths.count(search.long) == 1


async def test_a_smaller_delta_than_the_algorithm_offers_is_not_certified():
    result = await tourney.rank(Constant(5), algorithm="binary-search-ranking", delta=0.01)
    assert not result.certified
    assert "chance 0.2," in result.guarantee
