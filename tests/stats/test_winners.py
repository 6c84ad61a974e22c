import pytest

import tourney.models as models
from tourney.errors import InputError
from tourney.stats import winners


def test_the_borda_winner_need_not_be_the_condorcet_winner():
    p = [[0.5, 0.51, 0.51], [0.49, 0.5, 1], [0.49, 0, 0.5]]
    assert winners.condorcet_winner(p) == 0
    assert winners.copeland_winners(p) == [0]
    assert winners.borda_winners(p) == [1]


@pytest.mark.parametrize("model", [models.Cycle(5), models.Constant(5, 0.5)], ids=repr)
def test_symmetric_items_share_the_win(model):
    assert winners.condorcet_winner(model) is None
    assert winners.copeland_winners(model) == winners.borda_winners(model) == [0, 1, 2, 3, 4]


def test_a_lone_item_wins():
    assert winners.condorcet_winner([[0.5]]) == 0
    assert winners.borda_winners([[0.5]]) == [0]
    assert winners.is_epsilon_maximum([[0.5]], 0, 0) and winners.is_epsilon_ranking([[0.5]], [0], 0)


def test_slight_edges_are_kept():
    assert winners.condorcet_winner(models.Jigsaw(60)) == 0
    assert not winners.is_epsilon_maximum(models.BiasedCoin(60), 2, 0)


@pytest.mark.parametrize(
    ("model", "maxima"),
    [
        (models.GroupsOfFive(15), [0, 5, 10]),
        (models.NoSTI(0.001), [0, 1, 2, 3, 4]),
        (models.Constant(3, 0.55), [0, 1, 2]),
    ],
)
def test_epsilon_maxima(model, maxima):
    assert [i for i in range(model.n) if winners.is_epsilon_maximum(model.matrix(), i, 0.05)] == maxima


@pytest.mark.parametrize("place", [0, 64, 65, 500, 998])
def test_one_swap_is_found_in_any_block(place):
    model, ranking = models.Jigsaw(1000), list(range(1000))
    assert winners.is_epsilon_ranking(model, ranking, 0.05)
    assert winners.leaders_within(model.margin, 1000, ranking[: place + 1], 0.05)
    ranking[place], ranking[place + 1] = place + 1, place
    assert not winners.is_epsilon_ranking(model, ranking, 0.05)
    assert not winners.leaders_within(model.margin, 1000, ranking[: place + 1], 0.05)


def test_a_wrong_ranking_is_refused_without_reading_every_pair():
    n, cells = 100_000, []

    def margin(a, b):
        cells.append(a.size * b.size)
        return models.Constant(n).margin(a, b)

    assert not winners.ranking_within(margin, n, range(n)[::-1], 0.05)
    assert sum(cells) <= n


def test_borda_scores_span_blocks():
    scores = winners.borda_scores(models.Constant(501).margin, 501)
    assert scores == pytest.approx([0.6 - 0.2 * i / 500 for i in range(501)])


@pytest.mark.parametrize(
    ("ranking", "epsilon", "message"),
    [([0, 1], 0, "2 of the 3"), ([0, 1, 1], 0, "twice"), ([0, 1, -1], 0, "no item"), ([0, 1, 2], -1, "0 or")],
)
def test_bad_input(ranking, epsilon, message):
    with pytest.raises(InputError, match=message):
        winners.is_epsilon_ranking(models.Constant(3), ranking, epsilon)
