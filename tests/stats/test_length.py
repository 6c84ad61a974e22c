"""Length bias, on simulated runs of 200 duels in which the best system writes the most."""

import numpy as np
import pytest
from scipy.stats import binom

from tourney.stats.length import Contests, contests, length_bias, win_rates

RUNS = 400
FALSE_ALARM = 1e-4  # of each test below, if its claim only just holds


def play(seed: int, judge: str, systems: int = 5, cases: int = 80) -> Contests:
    rng = np.random.default_rng(seed)
    strength = np.linspace(-1, 1, systems)
    lengths = np.exp(0.3 * strength[:, None] + rng.normal(0, 0.4, (systems, cases)))
    quality = strength[:, None] + rng.normal(0, 1, (systems, cases))
    a, case = rng.integers(systems, size=200), rng.integers(cases, size=200)
    b = (a + rng.integers(1, systems, size=200)) % systems
    gap = (lengths[a, case] - lengths[b, case]) / (lengths[a, case] + lengths[b, case])
    noise = rng.logistic(size=200)
    lead = {"fair": quality[a, case] - quality[b, case] + noise, "noisy": 8 * gap + noise, "noiseless": gap}
    return contests(a, b, case, gap, (lead[judge] > 0).astype(float))


def named(judge: str, systems: int, cases: int) -> int:
    tests = (length_bias(play(seed, judge, systems, cases)) for seed in range(RUNS))
    return sum(bool(test and test.found) for test in tests)


@pytest.mark.parametrize(("systems", "cases"), [(2, 80), (5, 80), (5, 20), (12, 80)])
def test_a_judge_that_goes_by_length_is_named_and_a_fair_one_is_not(systems: int, cases: int) -> None:
    assert named("fair", systems, cases) <= binom.isf(FALSE_ALARM, RUNS, 0.05)
    for judge in ("noisy", "noiseless"):
        assert named(judge, systems, cases) >= binom.ppf(FALSE_ALARM, RUNS, 0.95)


def test_equal_length_takes_away_a_lead_that_length_gave() -> None:
    met = play(0, "noiseless")
    plain, equal = win_rates(met, equal_length=False), win_rates(met, equal_length=True)
    assert abs(equal[4] - 0.5) < (plain[4] - 0.5) / 2
