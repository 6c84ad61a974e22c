"""`certified` for a winner, a top k and a ranking. Each statistical test has a false-alarm rate of one in a million."""

import itertools
import random

import numpy as np
import pytest

import tourney
from tests.support import frozen, most_failures
from tourney.algorithms import certified
from tourney.algorithms.certified.declare import _unimplied
from tourney.models import BradleyTerry, Constant, Cycle, Matrix

pytestmark = pytest.mark.asyncio

EPSILON = 0.1
GOALS = [{"goal": "winner"}, {"goal": "top", "k": 2}, {"goal": "rank"}]
NO_RIGHT_ANSWER = Cycle(p=0.601)  # whatever is certified is wrong, by the least possible


def biased_judge(model, seed):
    """A fifth of duels are ties, and the first seat adds 0.25. Averaged over seats, it is the model."""
    rng = random.Random(seed)

    async def judge(a, b):
        luck = rng.random()
        return tourney.TIE if luck < 0.2 else a if luck < 0.85 + model.margin(a, b) else b

    return judge


async def wrong_while_certified(model, runs, *, live=False, **settings):
    wrong = 0
    for seed in range(runs):
        players = (range(model.n), biased_judge(model, seed)) if live else (model,)
        result = await tourney.Tournament(*players, epsilon=EPSILON, delta=0.1, seed=seed, **settings).run()
        order, p = result.ranking, model.matrix()
        pairs = (
            itertools.combinations(order, 2)
            if result.goal == "rank"
            else itertools.product(result.top, order[len(result.top) :])
        )
        wrong += result.certified and any(p[rival, upper] > 0.5 + EPSILON for upper, rival in pairs)
    return wrong


@pytest.fixture
def misled(monkeypatch):
    """Scouting gives the worst order and nothing is rehearsed, so only the proof stands in the way."""

    async def backwards(arena, *_):
        return np.arange(arena.n)[::-1]

    async def nothing(self):
        return []

    monkeypatch.setattr(certified, "scout", backwards)
    monkeypatch.setattr(certified.Claims, "rehearse", nothing)


@pytest.mark.parametrize("goal", GOALS, ids=lambda goal: goal["goal"])
@pytest.mark.parametrize("concurrency", [1, 32])
@pytest.mark.parametrize(
    ("model", "live"),
    [(NO_RIGHT_ANSWER, False), (BradleyTerry(np.linspace(0.41, 0, 3)), False), (NO_RIGHT_ANSWER, True)],
    ids=["cycle", "near ties", "ties and seat bias"],
)
async def test_is_rarely_wrong_unless_the_threshold_is_loosened(
    goal, concurrency, model, live, misled, monkeypatch
):
    settings = {"live": live, "concurrency": concurrency, "budget": 2000} | goal
    assert await wrong_while_certified(model, 60, **settings) <= most_failures(60, 0.1)
    monkeypatch.setattr(certified, "share", lambda attempt: 9.5)
    assert await wrong_while_certified(model, 60, **settings) > most_failures(60, 0.1)


async def test_the_attempts_share_no_more_than_delta():
    assert 0.9999 < sum(map(certified.share, range(1, 10_000))) <= 1


async def test_chained_claims_are_rarely_wrong_unless_loose_ones_chain(misled, monkeypatch):
    """Neighbours are well within ε of each other, but the ends are not."""
    model, settings = BradleyTerry(np.linspace(0.42, 0, 5)), {"goal": "rank", "assume": "sst"}
    assert await wrong_while_certified(model, 40, **settings) <= most_failures(40, 0.1)
    neighbours = np.arange(4), np.arange(1, 5), np.zeros(4, dtype=bool)
    monkeypatch.setitem(_unimplied.__globals__, "_unimplied", lambda *_: neighbours)
    assert await wrong_while_certified(model, 40, **settings) > most_failures(40, 0.1)


async def test_assuming_sst_does_not_certify_against_the_duels_it_saw():
    async def five_cycle(a, b):
        return a if (a - b) % 5 in (1, 2) else b

    assert (await tourney.rank(range(5), five_cycle, epsilon=0.05, assume="sst", seed=1)).stopped == "cycle"


async def test_declared_chains_imply_every_pair_with_at_most_one_loose_link():
    rng = np.random.default_rng(1)
    for _ in range(50):
        i, j, strict = _unimplied(np.triu(rng.random((8, 8)) < 0.4, 1), np.zeros((8, 8), dtype=bool))
        step, loose = np.eye(8), np.eye(8)
        step[i[strict], j[strict]] = loose[i[~strict], j[~strict]] = 1
        chains = np.linalg.matrix_power(step, 8)
        assert (chains @ loose @ chains)[np.triu_indices(8, 1)].all()


async def test_assuming_sst_is_stated_cheaper_and_refused_when_untrue():
    plain, chained = [
        await tourney.rank(Constant(30, 0.7), delta=1e-6, assume=assume, seed=1) for assume in (None, "sst")
    ]
    assert plain.ranking == chained.ranking == list(range(30))
    assert (plain.claims, "SST" in plain.guarantee) == (435, False)
    assert (chained.claims < 60, "SST" in chained.guarantee) == (True, True)
    assert not (await tourney.rank(tourney.models.BiasedCoin(3), epsilon=0.2, assume="sst")).certified


async def test_a_winner_above_a_cycle_ends_a_ranking_as_a_cycle():
    result = await tourney.rank(Cycle(champion=0.9), delta=1e-7, seed=1)
    assert (result.stopped, sorted(result.cycle), result.winner) == ("cycle", ["1", "2", "3"], 0)


@pytest.mark.parametrize(("k", "top"), [(3, [0, 1, 2]), (2, None), (4, None), (6, [0, 1, 2, 3, 4, 5])])
async def test_a_top_set_may_hold_a_whole_cycle(k, top):
    result = await tourney.top(Cycle(tiers=2), k=k, delta=1e-7, seed=1)
    assert (sorted(result.top) if result.certified else None) == top


async def test_a_top_set_is_found_around_proven_cycles():
    from tourney.algorithms.certified.arrange import _closed_set

    assert _closed_set(np.array([3, 0, 1, 2, 4]), {0: [1], 1: [2], 2: [0], 4: [0]}, 3) == [0, 1, 2]


async def test_a_frozen_judge_gives_a_ranking_over_its_cases():
    judge = frozen(lambda a, b: 0.9 if a > b else 0.1)
    result = await tourney.rank(
        range(6), judge, cases=range(20), deterministic=True, delta=1e-6, assume="sst"
    )
    assert (result.ranking, result.certified) == ([5, 4, 3, 2, 1, 0], True)


async def test_a_budget_that_ends_first_says_how_far_it_got():
    whole = await tourney.rank(Constant(8), epsilon=0.05, seed=1)
    cut = await tourney.rank(Constant(8), epsilon=0.05, seed=1, budget=whole.duels - 1)
    assert (cut.certified, cut.stopped, cut.ranking) == (False, "budget", whole.ranking)
    assert f"{cut.cleared} of 28 pairs cleared" in cut.guarantee
    assert 0 < cut.cleared < 28


@pytest.mark.parametrize("goal", [*GOALS, {"goal": "rank", "assume": "sst"}], ids=str)
async def test_the_estimate_is_right_to_a_factor_of_two(goal):
    for model, expected in zip(
        (Constant(8, 0.8), Matrix(np.full((8, 8), 0.5))), tourney.estimate(8, **goal), strict=True
    ):
        duels = [
            (await tourney.Tournament(model, epsilon=0.05, seed=seed, **goal).run()).duels
            for seed in range(15)
        ]
        assert expected / 2 < np.median(duels) < expected * 2
