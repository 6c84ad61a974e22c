from itertools import combinations

import numpy as np
import pytest

from tourney.models import BradleyTerry, Constant, Cycle, Jigsaw, Matrix
from tourney.stats.metrics import inversion_share, true_ranks


@pytest.mark.parametrize(
    ("model", "ranks"),
    [
        (BradleyTerry([0, 2, 2, -1, 0]), [3, 1, 1, 5, 3]),
        (Constant(3, 0.5), [1, 1, 1]),
        (Constant(1), [1]),
        (Jigsaw(4), [1, 2, 3, 4]),
        (Cycle(3, 0.9, tiers=2, champion=0.51), [1, 2, 2, 2, 5, 5, 5]),
        (Matrix([[0.5, 0.5, 0.6], [0.5, 0.5, 0.5], [0.4, 0.5, 0.5]]), [1, 1, 3]),
    ],
)
def test_level_items_share_a_rank(model, ranks):
    assert true_ranks(model.margin, model.n, model.order).tolist() == ranks


def test_inversions_match_a_count_of_every_pair():
    rng = np.random.default_rng(0)
    for n in range(2, 70):
        ranks, ranking = rng.integers(1, n + 1, n), rng.permutation(n)
        wrong = [a > b for a, b in combinations(ranks[ranking], 2)]
        assert inversion_share(ranks, ranking) == pytest.approx(np.mean(wrong))
