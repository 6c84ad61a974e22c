import math

import numpy as np
import pytest
from scipy import stats

from tourney.stats.comparison import mean_of, paired_test, rate_of


def test_a_mean_has_students_interval_and_skips_missing_values():
    values = np.random.default_rng(0).exponential(size=12)
    found = mean_of(np.append(values, np.nan))
    assert (found.low, found.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    assert found.runs == 12


@pytest.mark.parametrize(("hits", "runs"), [(0, 1), (0, 30), (14, 30), (30, 30), (3, 1000)])
def test_a_rate_has_the_exact_interval(hits, runs):
    found = rate_of(1.0 * (np.arange(runs) < hits))
    assert (found.low, found.high) == pytest.approx(stats.binomtest(hits, runs).proportion_ci())


def test_the_paired_test_agrees_with_scipy():
    a, b = np.random.default_rng(1).normal(size=(2, 20))
    assert paired_test(a, b)[1:] == pytest.approx(tuple(stats.ttest_rel(a, b)))


@pytest.mark.parametrize(("shift", "p"), [(0, 1), (0.1, stats.binomtest(7, 7).pvalue)])
def test_a_constant_difference_gets_the_sign_test(shift, p):
    difference, t, found = paired_test(np.full(7, shift), np.zeros(7))
    assert (difference.mean, difference.sd, found) == (shift, 0, pytest.approx(p))
    assert math.isnan(t)


def test_too_few_runs_give_no_interval():
    assert math.isnan(mean_of(np.array([3.0])).low)
    assert math.isnan(rate_of(np.array([])).mean)
    assert math.isnan(paired_test(np.ones(1), np.zeros(1))[2])
