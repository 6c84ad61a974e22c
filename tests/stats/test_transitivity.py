from itertools import combinations, permutations, product
from types import SimpleNamespace

import numpy as np
import pytest

import tourney.models as models
from tourney.errors import InputError
from tourney.stats.transitivity import transitivity, violation

HOLDS = {
    "WST": lambda ij, jk, ik: ik >= 0,
    "MST": lambda ij, jk, ik: ik >= min(ij, jk),
    "SST": lambda ij, jk, ik: ik >= max(ij, jk),
    "STI": lambda ij, jk, ik: ik <= ij + jk,
}
MODELS = [
    *(kind(n) for kind in (models.Constant, models.GroupsOfFive) for n in (1, 2, 5, 6, 15)),
    *(kind(n) for kind in (models.Jigsaw, models.BiasedCoin) for n in (2, 3, 10, 60)),
    *(models.NoSTI(q) for q in (0.0001, 0.25)),
    *(models.Mallows(8, phi) for phi in (0, 0.5, 1)),
    *(models.Cycle(n, champion=champion) for n in (3, 4, 5) for champion in (None, 0.6)),
    models.Constant(4, 0.5),
    models.Staircase(12, 0.005),
    models.BradleyTerry([0, 1, 1, -2, 0]),
]


def sides(d, i, j, k):
    return d[i, j], d[j, k], d[i, k]


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_agrees_with_what_each_model_declares(model):
    assert {name: triple is None for name, triple in transitivity(model).items()} == model.properties


def test_agrees_with_a_search_over_all_orders():
    for upper in product((-0.125, 0, 0.125, 0.375), repeat=6):
        d = np.zeros((4, 4))
        d[np.triu_indices(4, 1)] = upper
        d -= d.T
        orders = [o for o in permutations(range(4)) if all(d[pair] >= 0 for pair in combinations(o, 2))]
        for name, triple in transitivity(d + 0.5).items():
            holds = any(all(HOLDS[name](*sides(d, *t)) for t in combinations(o, 3)) for o in orders)
            if triple is None:
                assert holds
            else:
                ij, jk, ik = sides(d, *triple)
                assert min(ij, jk) >= 0 and not HOLDS[name](ij, jk, ik)
                assert not holds or (name == "STI" and len(orders) > 1)


def test_a_long_cycle_with_level_chords_breaks_wst():
    ring = models.Cycle(4)
    i, j, k = violation(ring.matrix(), "WST")
    assert ring.margin(k, i) > 0 and ring.margin(i, j) > 0 and ring.margin(j, k) == 0


def test_accepts_anything_with_a_matrix():
    assert violation(SimpleNamespace(matrix=models.Jigsaw(3).matrix), "MST") == (0, 1, 2)


@pytest.mark.parametrize(
    ("p", "name", "message"),
    [
        ([[0.5]], "XST", "Choose one of"),
        (models.Cycle(), "STI", "cycle"),
        ([[0.5, 0.9], [0.9, 0.5]], "WST", "sum to 1"),
        ([0.5, 0.5], "WST", "square"),
    ],
)
def test_bad_input(p, name, message):
    with pytest.raises(InputError, match=message):
        violation(p, name)
