import itertools
import random

import numpy as np
import pytest
from scipy.stats import norm

import tourney
from tests.support import FALSE_ALARM, all_ties, frozen, larger, most_failures, noisy
from tourney.models import BradleyTerry, Contextual
from tourney.stats.chances import chance_of_best
from tourney.stats.posterior import FullPosterior, ThinPosterior

pytestmark = pytest.mark.asyncio


async def test_finds_the_best_as_often_as_it_claims():
    """Recovery is at least 0.52, and chances are right to 5 points. False alarm: three in a million."""
    runs = 500
    results = [await tourney.winner(BradleyTerry.normal(20, seed=s), budget=40, seed=s) for s in range(runs)]
    found = sum(result.correct for result in results)
    assert runs - found <= most_failures(runs, 0.48)
    noise = norm.isf(FALSE_ALARM) * 0.5 / runs**0.5
    assert np.mean([result.chance for result in results]) == pytest.approx(found / runs, abs=0.05 + noise)


async def test_coin_tosses_are_too_close_to_call():
    """False alarm: one in a million."""
    results = [await tourney.winner(BradleyTerry([0, 0]), budget=100, seed=s) for s in range(100)]
    assert sum("Too close to call" not in str(result) for result in results) <= most_failures(100, 0.05)


async def test_a_dominant_item_is_a_clear_winner():
    result = await tourney.winner(range(5), larger, budget=40, seed=1)
    assert result.summary()[0].startswith("Clear winner: 4")
    assert sum(row.chance for row in result.standings) == pytest.approx(1, abs=0.001)


@pytest.mark.parametrize("n", [60, 400])
async def test_features_place_items_that_have_hardly_played(n):
    """With one duel an item, about 0.33 of pairs are inverted without features and 0.15 with them."""
    model = Contextual(n, explained=0.95, dimensions=2, spread=2, seed=1)
    informed = await tourney.rank(model, budget=n, seed=1)
    plain = await tourney.rank(BradleyTerry(model.scores), budget=n, seed=1)
    assert informed.metrics.inversions < plain.metrics.inversions


@pytest.mark.parametrize("kind", [FullPosterior, ThinPosterior])
@pytest.mark.parametrize(("chance", "guess"), [(0.5, 0), (1.0, 6)])
async def test_learns_the_spread(kind, chance, guess):
    posterior = kind(8, None, np.random.default_rng(1))
    for turn in range(40):
        for a, b in itertools.combinations(range(8), 2):
            posterior.update(a, b, chance if chance == 1 else turn % 2)
    assert posterior.likeliest == guess


async def test_both_ways_to_get_chances_agree():
    mean, variance = np.array([1.0, 0.5, -2]), np.array([0.2, 1.5, 1e-4])
    expected = norm.cdf(0.5 / 1.7**0.5)
    assert chance_of_best(mean, variance) == pytest.approx([expected, 1 - expected, 0], abs=0.003)
    assert chance_of_best(mean, np.diag(variance)) == pytest.approx([expected, 1 - expected, 0], abs=0.02)


@pytest.mark.parametrize("n", [12, 300])
@pytest.mark.parametrize("concurrency", [1, 16])
async def test_ranks_at_any_size_and_concurrency(n, concurrency):
    result = await tourney.rank(range(n), noisy(1.0), budget=12 * n, concurrency=concurrency, seed=1)
    assert np.abs(np.array(result.ranking) - np.arange(n)[::-1]).mean() < n / 20


async def test_nine_consistent_items_take_at_most_24_questions():
    for seed in range(200):
        result = await tourney.rank(range(9), larger, deterministic=True, seed=seed)
        assert (result.ranking, result.stopped) == ([8, 7, 6, 5, 4, 3, 2, 1, 0], "exhausted")
        assert result.duels <= 24


@pytest.mark.parametrize("concurrency", [1, 5])
async def test_consistent_answers_give_a_winner_and_a_top_set_cheaply(concurrency):
    settings = {"deterministic": True, "concurrency": concurrency}
    best = await tourney.winner(range(30), larger, **settings)
    assert (best.winner, best.duels) == (29, 29)
    for seed in range(30):
        assert sorted((await tourney.top(range(30), larger, k=4, seed=seed, **settings)).top) == [
            26,
            27,
            28,
            29,
        ]


async def test_consistent_ties_are_not_asked_again():
    async def by_tens(a, b):
        return tourney.TIE if a // 10 == b // 10 else max(a, b)

    result = await tourney.rank(random.Random(1).sample(range(30), 30), by_tens, deterministic=True, seed=1)
    assert [item // 10 for item in result.ranking] == [2] * 10 + [1] * 10 + [0] * 10
    assert result.duels < 70


@pytest.mark.parametrize("concurrency", [1, 8])
async def test_a_frozen_judge_with_cases_is_asked_everything_once(concurrency):
    calls = []
    judge = frozen(lambda a, b: 0.5, calls=calls)
    result = await tourney.winner(
        range(4), judge, cases=range(3), deterministic=True, budget=999, concurrency=concurrency
    )
    assert (result.stopped, len(calls), len(set(calls))) == ("exhausted", 36, 36)


async def test_duels_of_an_unfinished_batch_count():
    for seed in range(20):
        result = await tourney.winner(range(20), larger, budget=9, concurrency=10, seed=seed)
        assert result.standings[result.winner_name].wins == 1


async def test_a_frozen_judge_names_a_winner_only_once_one_is_left():
    settled = await tourney.winner(range(20), larger, deterministic=True)
    assert (settled.chance, "Winner: 19" in settled.summary()) == (1, True)
    assert "Too close" in str(await tourney.winner(range(20), larger, deterministic=True, budget=8))
    assert "Too close" in str(await tourney.winner(range(8), all_ties, deterministic=True))


@pytest.mark.parametrize("kind", [FullPosterior, ThinPosterior])
@pytest.mark.parametrize(
    ("scores", "dispersion"), [([0, 1], 1), ([0, 0.5, 1, 0.5], 0.5), ([0.25, 0.75], 0.25), ([0.5], 0.1)]
)
async def test_learns_how_much_less_than_a_coin_the_scores_vary(kind, scores, dispersion):
    posterior = kind(2, None, np.random.default_rng(1))
    for score in scores * 400:
        posterior.update(0, 1, score)
    assert posterior.dispersion == pytest.approx(dispersion, abs=0.02)


async def test_steady_scores_say_more_than_coins_with_the_same_mean():
    def chance_after(scores):
        posterior = FullPosterior(2, None, np.random.default_rng(1))
        for score in scores * 10:
            posterior.update(0, 1, score)
        return posterior.chances()[0]

    assert chance_after([1, 0, 1, 0, 1]) < 0.95 < chance_after([0.5, 0.5, 1, 0.5, 0.5])
    assert chance_after([0.6] * 5) > 0.95


async def test_the_item_that_beats_all_on_the_listed_cases_wins_although_another_scores_more():
    async def judge(a, b, case):  # 0 edges out everybody, and 1 routs the rest
        low, high = sorted((a, b))
        return high if low == 0 and case < 2 else low

    result = await tourney.winner(range(4), judge, cases=range(5), deterministic=True, budget=99, seed=1)
    assert result.winner == 0
