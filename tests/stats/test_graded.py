import math

import numpy as np
import pytest
from scipy.special import expit, logit
from scipy.stats import binom

from tourney.stats.bradley_terry import bradley_terry
from tourney.stats.diagnosis import diagnose
from tourney.stats.rank_centrality import log_rank_centrality
from tourney.stats.signal import FALSE_ALARM, has_signal
from tourney.stats.tally import Tally

FLAKE = 1e-4  # the most that each statistical test fails by chance, were its seed changed


def duels(n, rows):
    a, b, scores = np.array(rows).T
    return Tally.of_duels(n, a.astype(np.int64), b.astype(np.int64), scores)


def test_totals_follow_the_rows_and_counts_stay_whole():
    tally = duels(3, [(0, 1, 0.9), (1, 0, 0.6), (1, 0, 0.5)]) + duels(3, [(2, 1, 1)])
    pairs = tally.by_pair()
    assert np.array(pairs.columns).T.tolist() == [[0, 1, 1, 1, 1], [1, 2, 0, 1, 0]]
    assert pairs.points == pytest.approx([1.8, 0]) and pairs.split().points == pytest.approx([1.8, 0])
    assert tally.among(np.array([1, 0])).shares()[0, 1] == pytest.approx(0.4)
    plain = duels(2, [(0, 1, 1), (0, 1, 0.5)])
    assert plain.graded is None and plain.points.tolist() == [1, 0.5]


def test_a_steady_share_gives_its_logit_and_a_signal():
    tally = duels(2, [(0, 1, 0.6), (1, 0, 0.4)] * 30)
    fit = bradley_terry(tally, spread=30, centre_on_core=True)
    for scores in (fit.scores, log_rank_centrality(fit.precision.graph)):
        assert scores[0] - scores[1] == pytest.approx(logit(0.6), abs=1e-3)
    assert fit.anchors.all() and has_signal(tally)


@pytest.mark.parametrize(("high", "low"), [(0.6, 0.0), (0.55, 0.0), (0.9, 0.1)])
def test_scores_whose_mean_is_a_half_rarely_show_signal(high, low):
    """In the first two, one item is nearly always ahead. The test is asked at several stops."""
    rng, runs, alarms = np.random.default_rng(0), 100, 0
    for _ in range(runs):
        scores = np.where(rng.random(90) < (0.5 - low) / (high - low), high, low)
        tally = Tally.of_duels(2, np.zeros(90, dtype=np.int64), np.ones(90, dtype=np.int64), scores)
        alarms += any(has_signal(tally.take(slice(stop))) for stop in (10, 30, 90))
    assert alarms <= binom.isf(FLAKE, runs, FALSE_ALARM)


def test_intervals_cover_and_are_narrower_than_for_coins():
    rng, runs, missed = np.random.default_rng(0), 200, 0
    a, b, mean = np.zeros(100, dtype=np.int64), np.ones(100, dtype=np.int64), expit(0.6)
    for _ in range(runs):
        fit = bradley_terry(Tally.of_duels(2, a, b, rng.beta(4 * mean, 4 * (1 - mean), 100)), spread=30)
        missed += not fit.interval[0][0] <= 0.3 <= fit.interval[1][0]
    assert missed <= binom.isf(FLAKE, runs, 0.05)
    assert fit.sd[0] < 0.5 / math.sqrt(100 * mean * (1 - mean))


def test_a_cycle_is_one_of_mean_scores():
    chain = [(0, 1, 0.9), (1, 2, 0.9)] * 300
    assert diagnose(duels(3, chain + [(2, 0, 0.7)] * 300), seated=False).violations.cycles
    narrow_wins = [(2, 0, 0.51)] * 200 + [(2, 0, 0.0)] * 100
    assert not diagnose(duels(3, chain + narrow_wins), seated=False).violations.cycles
