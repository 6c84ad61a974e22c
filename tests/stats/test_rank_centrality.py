import numpy as np
import pytest

from tourney.stats.rank_centrality import rank_centrality, refit_distances


def stationary(wins):
    """The walk written out state by state, with the dummy last."""
    n = len(wins)
    wins = np.pad(wins, (0, 1), constant_values=1)
    steps = np.zeros_like(wins)
    for i, j in np.argwhere(wins + wins.T):
        if i != j:
            steps[i, j] = wins[j, i] / (wins[i, j] + wins[j, i]) / n
    steps += np.diag(1 - steps.sum(axis=1))
    return np.linalg.matrix_power(steps, 2**14)[0]


def sparse_wins(seed):
    """Halves stand for ties, and many pairs have not met."""
    wins = np.random.default_rng(seed).poisson(0.6, (7, 7)) / 2
    np.fill_diagonal(wins, 0)
    return wins


def test_a_worked_example():
    assert rank_centrality(np.array([[0, 1, 2], [0, 0, 0], [1, 0, 0.0]])) * 81 == pytest.approx([47, 9, 25])


@pytest.mark.parametrize("n", [1, 4])
def test_items_that_have_not_played_are_equal(n):
    assert rank_centrality(np.zeros((n, n))) == pytest.approx([1 / n] * n)


@pytest.mark.parametrize("seed", range(5))
def test_scores_are_where_the_walk_settles(seed):
    wins = sparse_wins(seed)
    settled = stationary(wins)[:-1]
    assert rank_centrality(wins) == pytest.approx(settled / settled.sum())


@pytest.mark.parametrize("i", range(3))
def test_refit_distances_match_whole_refits(i):
    wins = sparse_wins(i)
    after_win, after_loss = refit_distances(wins, i)
    for j in set(range(len(wins))) - {i}:
        for duel, distance in [((i, j), after_win[j]), ((j, i), after_loss[j])]:
            more = wins.copy()
            more[duel] += 1
            assert distance == pytest.approx(np.linalg.norm(stationary(more) - stationary(wins)), abs=1e-9)
