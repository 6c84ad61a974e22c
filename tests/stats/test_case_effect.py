import numpy as np
import pytest
from scipy.special import expit

from tourney.stats.bradley_terry import bradley_terry
from tourney.stats.tally import Tally


def duels(rng, offsets, count):
    n, cases = offsets.shape
    a, case = rng.integers(n, size=count), rng.integers(cases, size=count)
    b = (a + rng.integers(1, n, size=count)) % n
    wins = 1 * (rng.random(count) < expit(offsets[a, case] - offsets[b, case]))
    return Tally(n, a, b, wins, 1 - wins, 0 * wins), case


@pytest.mark.parametrize("n", [2, 10])
def test_intervals_cover_equal_items_that_suit_different_cases(n):
    """Fails when coverage is 3.1 standard errors under 95%: a false alarm in about 0.1% of seeds."""
    rng, covered = np.random.default_rng(0), []
    for _ in range(100):
        tally, cases = duels(rng, rng.normal(size=(n, 30)), 300 * n)
        low, high = bradley_terry(tally, spread=30, cases=cases).interval
        covered.append(np.mean((low < 0) & (high > 0)))
    assert np.mean(covered) >= 0.95 - 3.1 * np.std(covered) / 10


def test_a_repeated_verdict_counts_once():
    once, cases = duels(np.random.default_rng(1), np.zeros((2, 1)), 400)
    repeated = Tally(2, once.a, once.b, 9 * once.wins, 9 * once.losses, once.ties)
    fit = bradley_terry(repeated, spread=30, cases=np.arange(len(cases)))
    assert fit.sd == pytest.approx(bradley_terry(once, spread=30).sd, rel=0.01)


@pytest.mark.parametrize("cases", [np.arange(500), np.zeros(500, dtype=int), np.full(500, -1)])
def test_cases_that_say_nothing_change_nothing(cases):
    tally, _ = duels(np.random.default_rng(2), np.zeros((5, 1)), 500)
    assert bradley_terry(tally, cases=cases).sd == pytest.approx(bradley_terry(tally).sd)
