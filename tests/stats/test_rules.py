import numpy as np
import pytest
from scipy.stats import ks_2samp

from tourney.stats.evidence import stake, winnings
from tourney.stats.rules import Band, walk


@pytest.mark.parametrize(("duels", "wins"), [(0, 0), (10, 5), (200, 110), (200, 85), (995, 520)])
def test_reach_is_the_first_duel_that_could_end_the_match(duels, wins):
    rule = Band(1000, 0.525, 40.0)
    ends = [
        ahead
        for ahead in range(1, 1001 - duels)
        if rule.crossed(duels + ahead, wins + ahead)
        or rule.crossed(duels + ahead, wins)
        or duels + ahead == 1000
    ]
    assert rule.reach(duels, wins) == ends[0]


def test_a_walk_stops_at_its_first_crossing():
    rule = Band(10_000, 0.5, 40.0)
    path = np.concatenate([wins for _, wins in walk(rule, 0.55, rule.cap, np.random.default_rng(1))])
    assert [duel for duel, wins in enumerate(path, 1) if rule.crossed(duel, wins)] == [len(path)]


def test_leaps_do_not_change_how_long_a_match_lasts(monkeypatch):
    """False alarm: one in a million."""
    rule, rng = Band(10**6, 0.5, 40.0), np.random.default_rng(1)

    def lengths():
        return [list(walk(rule, 0.507, rule.cap, rng))[-1][0] for _ in range(200)]

    leaping = lengths()
    monkeypatch.setattr("tourney.stats.rules._SHORTEST_LEAP", 10**12)
    assert ks_2samp(leaping, lengths()).pvalue > 1e-6


@pytest.mark.parametrize("epsilon", [0.001, 0.05, 0.3, 0.499])
def test_e_values_have_mean_at_most_one_under_their_nulls(epsilon):
    scores, null = np.array([0, 0.3, 0.5, 1]), np.array(0.5 + epsilon)
    for mean, dispersion in ((0.01, 1.0), (0.45, 1.0), (0.45, 0.2), (0.2, 0.001), (0.9, 0.5)):
        factors = np.exp(winnings(stake(null, np.array(mean), dispersion), null, scores))
        for weights in np.random.default_rng(1).dirichlet(np.full(4, 0.5), 200):
            assert weights @ scores < null or weights @ factors <= 1 + 1e-12
        assert (1 - null) * factors[0] + null * factors[-1] == pytest.approx(1)
