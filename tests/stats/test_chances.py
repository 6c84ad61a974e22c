"""The chance of being best, against the posterior itself."""

import numpy as np
import pytest
from scipy.special import expit, log_expit

from tourney.results.standings import Standings
from tourney.stats.tally import Tally


def chances(tally, spread=None):
    return Standings([str(item) for item in range(tally.n)], tally, spread=spread).chances


def sampled(tally, spread, start, rng):
    """By 1,000 Metropolis chains that move one score at a time."""
    scores, best = np.tile(start, (1000, 1)), []
    for sweep in range(200):
        for item in range(tally.n):
            own = tally.take((tally.a == item) | (tally.b == item))
            moved = scores.copy()
            moved[:, item] += rng.normal(0, spread / rng.choice([1, 2, 4]), len(scores))
            both = np.stack([scores, moved])
            gaps = both[..., own.a] - both[..., own.b]
            density = log_expit(gaps) @ (own.wins + own.losses) - gaps @ own.losses
            density -= (both[..., item] / spread) ** 2 / 2
            accept = np.log(rng.random(len(scores))) < density[1] - density[0]
            scores[accept] = moved[accept]
        if sweep >= 50:
            best.append(scores.argmax(axis=1))
    return np.bincount(np.concatenate(best), minlength=tally.n) / np.size(best)


@pytest.mark.parametrize(("wins", "losses", "exact"), [(138, 129, 0.709), (389, 331, 0.985)])
def test_two_items_get_the_beta_posteriors_chance(wins, losses, exact):
    tally = Tally(2, *(np.array([value]) for value in (0, 1, wins, losses, 0)))
    assert chances(tally)[0] == pytest.approx(exact, abs=0.005)
    assert chances(tally).tolist() == chances(tally).tolist()


@pytest.mark.parametrize(
    ("n", "duels", "spread"), [(2, 3, 2), (3, 40, 1), (4, 5, 30), (8, 30, 3), (20, 60, 2)]
)
def test_chances_are_within_two_points_of_a_sampled_posterior(n, duels, spread):
    """The reference's standard error is at most 0.003. False alarm, at four of those: under 0.1%."""
    rng = np.random.default_rng(n)
    truth, a = rng.normal(0, min(spread, 3), n), rng.integers(n, size=duels)
    b = (a + rng.integers(1, n, size=duels)) % n
    won = 1 * (rng.random(duels) < expit(truth[a] - truth[b]))
    tally = Tally(n, a, b, won, 1 - won, 0 * won)
    assert chances(tally, spread) == pytest.approx(sampled(tally, spread, truth, rng), abs=0.02)
