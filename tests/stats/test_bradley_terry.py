import csv
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

from tourney.errors import InputError
from tourney.stats import score_error
from tourney.stats.bradley_terry import bradley_terry
from tourney.stats.tally import Tally

ARENA = Path(__file__).parents[3] / "shared/data/chatbot-arena/pair_counts.csv"


def tally(n, rows):
    return Tally(n, *np.array(rows, dtype=np.int64).reshape(-1, 5).T)


def played(rng, truth, a, b, duels=1):
    wins = rng.binomial(duels, expit(truth[a] - truth[b]))
    return Tally(len(truth), a, b, wins, duels - wins, 0 * wins)


def random_pairs(rng, n, rows):
    a = rng.integers(n, size=rows)
    return a, (a + rng.integers(1, n, size=rows)) % n


@pytest.mark.parametrize("n", [3, 50])
def test_by_pair_merges_mirrored_rows_and_drops_empty_ones(n):
    rows = [(2, 1, 3, 1, 1), (1, 2, 5, 0, 1), (1, 0, 1, 0, 0), (0, 2, 0, 0, 0), (1, 1, 4, 0, 0)]
    pairs = tally(n, rows).by_pair()
    columns = np.column_stack([pairs.a, pairs.b, pairs.wins, pairs.losses, pairs.ties])
    assert columns.tolist() == [[0, 1, 0, 1, 0], [1, 2, 6, 3, 2]]


@pytest.mark.skipif(not ARENA.exists(), reason="the Chatbot Arena counts are absent")
def test_a_wide_prior_gives_maximum_likelihood_on_real_votes():
    rows = list(csv.reader(ARENA.read_text().splitlines()))[1:]
    names = sorted({name for row in rows for name in row[:2]})
    log = [(names.index(a), names.index(b), int(w), int(x), int(t) + int(u)) for a, b, w, x, t, u in rows]
    best = np.sort(bradley_terry(tally(len(names), log), spread=30).scores)[::-1][:5]
    assert best == pytest.approx([1.1739, 1.0776, 1.0051, 0.9419, 0.9196], abs=1e-4)


@pytest.mark.parametrize(
    ("n", "rows"),
    [
        (3, []),
        (2, [(0, 1, 3, 0, 0)]),
        (2, [(0, 1, 0, 0, 1)]),
        (4, [(0, 1, 1, 0, 0), (2, 3, 1, 0, 0), (0, 2, 1, 0, 0)]),
        (4, [(0, 1, 600, 400, 0), (2, 3, 500, 500, 0)]),
    ],
)
def test_thin_logs_give_wide_intervals(n, rows):
    fit = bradley_terry(tally(n, rows))
    assert fit.scores.sum() == pytest.approx(0, abs=1e-9)
    assert np.all((fit.sd > 0.4) & (fit.sd < 5))


def test_one_item():
    fit = bradley_terry(tally(1, []))
    assert (fit.scores.tolist(), fit.sd.tolist()) == ([0], [0])


def test_a_tie_is_half_a_win_with_less_noise():
    tied = bradley_terry(tally(2, [(0, 1, 4000, 0, 6000)]), spread=30)
    assert tied.scores[0] - tied.scores[1] == pytest.approx(np.log(7 / 3), abs=1e-5)
    level = bradley_terry(tally(2, [(0, 1, 2000, 2000, 6000)]), spread=30)
    assert level.sd[0] == pytest.approx(np.sqrt(0.4 / 10_000), rel=0.01)


@pytest.mark.parametrize("n", [5, 600])
def test_a_chain_of_huge_and_small_counts_converges(n):
    rows = [(i, i + 1, 6 * 10 ** (4 + 5 * (i % 2)), 4 * 10 ** (4 + 5 * (i % 2)), 0) for i in range(n - 1)]
    fit = bradley_terry(tally(n, rows), spread=100)
    assert -np.diff(fit.scores) == pytest.approx(np.log(1.5), abs=1e-3)


@pytest.mark.parametrize("spread", [None, 30])
def test_a_noiseless_log_keeps_its_order(spread):
    rows = [(i, j, 10**10, 0, 0) for i in range(8) for j in range(i + 1, 8)]
    fit = bradley_terry(tally(8, rows), spread=spread)
    assert np.all(np.diff(fit.scores) < 0)
    assert np.all(np.isfinite(fit.sd) & (fit.sd > 1))


@pytest.mark.parametrize("spread", [0.3, 2.0])
def test_the_spread_is_learned(spread):
    rng = np.random.default_rng(1)
    truth = rng.normal(0, spread, 1000)
    fit = bradley_terry(played(rng, truth, *random_pairs(rng, 1000, 100_000)))
    assert fit.spread == pytest.approx(truth.std(), rel=0.1)


@pytest.mark.parametrize("shape", ["random", "chain", "couples"])
def test_large_logs_get_nearly_exact_intervals(shape, monkeypatch):
    rng, items = np.random.default_rng(2), np.arange(450)
    pairs = {
        "random": random_pairs(rng, 450, 2000),
        "chain": (items[:-1], items[1:]),
        "couples": (items[::2], items[1::2]),
    }
    log = played(rng, rng.normal(size=450), *pairs[shape], duels=200)
    probed = bradley_terry(log).sd
    monkeypatch.setattr(score_error, "DENSE_ITEMS", 450)
    assert probed == pytest.approx(bradley_terry(log).sd, rel=0.25)  # five sd of 200 probes


@pytest.mark.parametrize("spread", [0.4, 1.0, 2.0])
def test_intervals_cover_when_the_winner_stays_on(spread):
    """Fails when coverage is 3.1 standard errors under 95%: a false alarm in about 0.1% of seeds."""
    rng, covered = np.random.default_rng(3), []
    for _ in range(60):
        truth, king, rows = rng.normal(0, spread, 20), 0, []
        for _ in range(300):
            rival = (king + rng.integers(1, 20)) % 20
            won = rng.random() < expit(truth[king] - truth[rival])
            rows.append((king, rival, won, not won, 0))
            king = king if won else rival
        fit = bradley_terry(tally(20, rows))
        covered.append(np.mean(np.abs(fit.scores - truth + truth.mean()) <= 1.96 * fit.sd))
    assert np.mean(covered) >= 0.95 - 3.1 * np.std(covered) / np.sqrt(len(covered))


@pytest.mark.parametrize("spread", [0, -1, float("nan"), float("inf")])
def test_a_bad_spread_is_refused(spread):
    with pytest.raises(InputError, match="spread"):
        bradley_terry(tally(2, []), spread=spread)


@pytest.mark.parametrize(("n", "duels"), [(8, 16), (20, 40), (20, 100), (20, 300), (100, 500)])
def test_intervals_cover_a_wide_field(n, duels):
    """Fails when coverage is 3.1 standard errors under 93%: a false alarm in at most 0.1% of seeds each."""
    rng, covered = np.random.default_rng(4), []
    for _ in range(4000 // n):
        truth, a = rng.normal(0, 3, n), rng.integers(n, size=duels)
        b = (a + rng.integers(1, n, size=duels)) % n
        won = 1 * (rng.random(duels) < expit(truth[a] - truth[b]))
        low, high = bradley_terry(Tally(n, a, b, won, 1 - won, 0 * won)).interval
        covered.append(np.mean((low <= truth - truth.mean()) & (truth - truth.mean() <= high)))
    assert np.mean(covered) >= 0.93 - 3.1 * np.std(covered) / np.sqrt(len(covered))
