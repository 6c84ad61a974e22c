import numpy as np
import pytest
from scipy.stats import ks_2samp

from tourney.stats.evidence import Chances, clearing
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
    from scipy.stats import binom

    chances, wins, duels = Chances(epsilon), np.arange(31), np.full(31, 30)
    no_duels = chances.likelihood(0 * wins, 0 * duels)
    bet = chances.bet(no_duels, chances.prior(no_duels))
    cleared, unseating = (
        np.exp(clearing(bet, 0.5 + epsilon, wins, duels)),
        np.exp(chances.unseating(wins, duels)),
    )
    assert binom.pmf(wins, 30, 0.5 + epsilon) @ cleared == pytest.approx(1)
    assert binom.pmf(wins, 30, 0.75 + epsilon / 2) @ cleared < 1
    assert binom.pmf(wins, 30, 0.5) @ unseating == pytest.approx(1)
    assert binom.pmf(wins, 30, 0.4) @ unseating < 1
