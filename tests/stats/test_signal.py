import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binom

from tourney.stats import signal
from tourney.stats.pair_graph import PairGraph
from tourney.stats.signal import has_signal
from tourney.stats.tally import Tally


def tally(n, rows):
    return Tally(n, *np.array(rows, dtype=np.int64).reshape(-1, 5).T)


@pytest.mark.parametrize("rows", [[], [(0, 1, 0, 0, 500)], [(0, 1, 3, 0, 0)], [(0, 1, 10**10, 10**10, 0)]])
def test_no_signal(rows):
    assert has_signal(tally(3, rows)) is False


def test_a_cycle_is_a_signal():
    assert has_signal(tally(3, [(0, 1, 8, 0, 0), (1, 2, 8, 0, 0), (2, 0, 8, 0, 0)]))


def test_one_lopsided_pair_among_level_ones_is_a_signal():
    level = [(i, j, 15, 15, 0) for i in range(20) for j in range(i) if i > 1]
    assert has_signal(tally(20, [*level, (0, 1, 30, 0, 0)]))


@pytest.mark.parametrize("n", [20, 500])
def test_an_order_through_single_duels_is_a_signal(n):
    pairs = np.sort(np.random.default_rng(0).integers(n, size=(4 * n, 2)))
    assert has_signal(tally(n, [(a, b, 1, 0, 0) for a, b in {tuple(pair) for pair in pairs}]))


def test_the_weights_sum_to_one():
    assert signal._PAIRWISE_WEIGHT + sum(signal._SPREAD_WEIGHTS.values()) == pytest.approx(1)


@pytest.mark.parametrize("spread", [0.3, 0.9, 2.0])
def test_the_bound_is_just_under_the_exact_factor(spread):
    nodes, weights = np.polynomial.hermite_e.hermegauss(150)
    win = expit(nodes * spread * np.sqrt(2))
    exact = np.log((2 * win) ** 9 * (2 - 2 * win) ** 2 @ weights / weights.sum())
    bound = signal._bradley_terry_log_factor(PairGraph(tally(2, [(0, 1, 9, 2, 0)])), spread)
    assert exact - 0.1 < bound <= exact + 1e-9


def test_false_alarms_under_adaptive_pairing_and_peeking():
    """A true rate of 5% fails this test in 0.1% of seeds."""
    rng, runs, alarms = np.random.default_rng(0), 100, 0
    for _ in range(runs):
        king, rows = 0, []
        for won in rng.random(80) < 0.5:
            rival = (king + rng.integers(1, 6)) % 6
            rows.append((king, rival, won, not won, 0))
            king = king if won else rival
        alarms += any(has_signal(tally(6, rows[:duels])) for duels in (10, 20, 40, 80))
    assert alarms <= binom.isf(0.001, runs, 0.05)
