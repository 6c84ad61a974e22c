import tracemalloc
from itertools import combinations, permutations

import numpy as np
import pytest

from tourney.errors import InputError
from tourney.models import (
    BiasedCoin,
    BradleyTerry,
    Constant,
    Cycle,
    GroupsOfFive,
    Jigsaw,
    Mallows,
    Matrix,
    NoSTI,
    Staircase,
    kinds,
)

FORMULAS = [
    Constant,
    GroupsOfFive,
    Jigsaw,
    BiasedCoin,
    BradleyTerry.normal,
    *[lambda n, q=q: NoSTI(q, n) for q in (0.001, 0.25)],
    *[lambda n, phi=phi: Mallows(n, phi) for phi in (0, 0.3, 0.9, 1)],
    *[lambda n, epsilon=epsilon: Staircase(n, epsilon, 3) for epsilon in (0.001, 0.007, 0.02)],
]
ORDERED = [build(n) for build in FORMULAS for n in (1, 2, 3, 5, 6, 15)]
CYCLES = [Cycle(), Cycle(4), Cycle(5, tiers=2), Cycle(tiers=2, champion=0.501)]


def brute_force(model):
    d, holds = model.margin, dict.fromkeys(["WST", "MST", "SST", "STI"], True)
    holds["WST"] = all(d(i, j) >= 0 for i, j in combinations(model.order, 2))
    for i, j, k in combinations(model.order, 3):
        holds["MST"] &= d(i, k) >= min(d(i, j), d(j, k)) - 1e-14
        holds["SST"] &= d(i, k) >= max(d(i, j), d(j, k)) - 1e-14
        holds["STI"] &= d(i, k) <= d(i, j) + d(j, k) + 1e-14
    return holds


@pytest.mark.parametrize("model", ORDERED, ids=repr)
def test_declared_properties_match_all_triples(model):
    assert sorted(model.order) == list(range(model.n))
    assert model.properties == brute_force(model)


def test_ints_and_arrays_agree():
    for model in [*ORDERED, *CYCLES, Matrix(Cycle().matrix())]:
        margins = np.array([[model.margin(a, b) for b in range(model.n)] for a in range(model.n)])
        assert isinstance(model.margin(0, model.n - 1), float)
        np.testing.assert_array_equal(margins, -margins.T)
        np.testing.assert_allclose(model.matrix(), 0.5 + margins)
        assert abs(margins).max() <= 0.5


def test_formulas_stay_linear_in_size():
    tracemalloc.start()
    for build in [*FORMULAS, Cycle]:
        assert abs(build(100_000).margin(0, np.arange(100_000))).max() <= 0.5
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 50e6


def test_margins_are_the_published_ones():
    items = np.arange(10)
    assert Constant(10).margin(2, 7) == pytest.approx(0.1)
    assert list(GroupsOfFive(10).margin(0, items)) == [0] + [0.1] * 4 + [0.02] * 5
    assert list(NoSTI(0.01).margin(0, items)) == [0] + [0.01] * 4 + [0.5] * 5
    assert Jigsaw(100).margin(4, 5) == BiasedCoin(100).margin(0, 1) == 0.5
    assert 0 < Jigsaw(100).margin(4, 6) == BiasedCoin(100).margin(1, 2) < 100**-10
    assert BradleyTerry([np.log(3), 0]).margin(0, 1) == pytest.approx(0.25)
    assert set(Staircase(99, 0.01).margin(np.arange(98), np.arange(1, 99)).round(9)) == {0.08, 0.12}
    assert Staircase(99, 0.01).margin(0, 5) == 0.25


@pytest.mark.parametrize("phi", [0.2, 0.8, 1 - 1e-9])
def test_mallows_matches_a_sum_over_all_rankings(phi):
    places = np.array(list(permutations(range(5))))
    before = places[:, :, None] < places[:, None, :]
    expected = np.average(before, axis=0, weights=phi ** np.tril(before).sum(axis=(1, 2))) + np.eye(5) / 2
    np.testing.assert_allclose(Mallows(5, phi).matrix(), expected, rtol=1e-12)


@pytest.mark.parametrize("model", CYCLES, ids=repr)
def test_cycles_have_no_order(model):
    copy = Matrix(model.matrix())
    assert model.order is copy.order is None
    assert model.properties == copy.properties == {"WST": False, "MST": False, "SST": False}


def test_tiers_and_a_champion():
    p = Cycle(p=0.8, tiers=2, champion=0.501).matrix()
    np.testing.assert_allclose(p[0, 1:], [0.501] * 6)
    np.testing.assert_allclose(p[1:4, 4:], 0.8)
    np.testing.assert_allclose(p[[4, 5, 6], [5, 6, 4]], 0.8)


@pytest.mark.parametrize("model", [GroupsOfFive(10), NoSTI(0.01), Jigsaw(5), Mallows(6, 0.5)], ids=repr)
def test_a_shuffled_matrix_finds_its_order_and_properties(model):
    shuffle = np.random.default_rng(0).permutation(model.n)
    copy = Matrix(model.matrix()[np.ix_(shuffle, shuffle)])
    assert list(shuffle[copy.order]) == list(model.order)
    assert copy.properties == model.properties


def test_a_matrix_forgives_rounding_and_its_diagonal():
    np.testing.assert_allclose(Matrix([[np.nan, 0.88], [0.13, 0]]).matrix(), [[0.5, 0.875], [0.125, 0.5]])


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Matrix([[0.5, 0.6]]), r"shape is \(1, 2\)"),
        (lambda: Matrix([[0.5, 0.6], [0.4]]), "differ in length"),
        (lambda: Matrix([[0.5, 60], [40, 0.5]]), r"p\[0\]\[1\] is 60"),
        (lambda: Matrix([[0.5, 0.5], [np.nan, 0.5]]), r"p\[1\]\[0\] is nan"),
        (lambda: Matrix([[0.5, 0.6], [0.6, 0.5]], ["a", "b"]), "'a' against 'b'.*sum to 1"),
        (lambda: BradleyTerry([0, 1], ["a"]), "one name for each"),
        (lambda: BradleyTerry([0, np.inf]), r"scores\[1\]"),
        (lambda: Constant(0), "n must be"),
        (lambda: Constant(3, 0.4), "p must be"),
        (lambda: Staircase(3, 0.05), "epsilon must be"),
        (lambda: kinds()["bradley-terry"](n=2, scores=[0, 1]), "either scores"),
    ],
)
def test_bad_parameters_are_named(build, message):
    with pytest.raises(InputError, match=message):
        build()


def test_kinds_are_found_and_described():
    assert kinds()["constant"] is Constant
    assert list(kinds()["bradley-terry"](n=4, seed=2).scores) == list(BradleyTerry.normal(4, seed=2).scores)
    assert all(factory.__doc__.splitlines()[0].endswith(".") for factory in kinds().values())
