import json

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binom

from tourney.stats.diagnosis import diagnose
from tourney.stats.tally import Tally
from tourney.stats.violations import MOST_ITEMS

NAMES = list("ABCDEFGH")
CYCLE = {"WST", "MST", "SST"}


def tally(n, *rows):
    return Tally(n, *np.array(rows, dtype=np.int64).reshape(-1, 5).T)


def triple(ij, jk, ik, duels=2000, ties=0):
    chances = {(0, 1): ij, (1, 2): jk, (0, 2): ik}
    wins = {pair: round(p * duels) for pair, p in chances.items()}
    return tally(3, *[(*pair, won, duels - won, ties) for pair, won in wins.items()])


def league(rng, scores, duels, home=0.0, tie=0.0):
    a, b = np.nonzero(~np.eye(len(scores), dtype=bool))
    played = duels(a, b)
    ties = rng.binomial(played, tie)
    wins = rng.binomial(played - ties, expit(scores[a] - scores[b] + home))
    return Tally(len(scores), a, b, wins, played - ties - wins, ties)


@pytest.mark.parametrize("ties", [0, 500])
@pytest.mark.parametrize(
    ("chances", "broken"),
    [
        ((0.7, 0.7, 0.3), CYCLE),
        ((0.8, 0.8, 0.6), {"MST", "SST"}),
        ((0.9, 0.6, 0.7), {"SST"}),
        ((0.6, 0.6, 0.95), {"STI"}),
        ((0.7, 0.7, 0.84), set()),
        ((0.51, 0.9, 0.6), set()),  # the first pair's order is unsupported
    ],
)
def test_planted_violations_are_found_once(chances, broken, ties):
    diagnosis = diagnose(triple(*chances, ties=ties), False)
    assert diagnosis.broken == broken
    report = json.loads(json.dumps(diagnosis.to_json(NAMES)))["properties"]
    assert all(report[name]["found"] == report[name]["tested"] == 1 for name in broken)


def test_the_worst_triple_comes_with_its_counts():
    text = " ".join(diagnose(triple(0.9, 0.6, 0.7), False).sentences(NAMES))
    assert "A against B 1,800-200; B against C 1,200-800; A against C 1,400-600" in text


def test_a_cycle_of_four_needs_no_triple():
    diagnosis = diagnose(tally(4, *[(i, (i + 1) % 4, 90, 10, 0) for i in range(4)]), False)
    assert diagnosis.broken == CYCLE
    (cycle,) = diagnosis.violations.cycles
    assert [record.wins for record in cycle] == [90] * 4


@pytest.mark.parametrize(
    "rows", [[], [(0, 1, 3, 0, 0), (1, 2, 3, 0, 0), (2, 0, 3, 0, 0)], [(0, 1, 0, 0, 99)]]
)
def test_thin_logs_cannot_tell(rows):
    diagnosis = diagnose(tally(3, *rows), True)
    assert not diagnosis.broken
    assert sum("too little data to tell" in line for line in diagnosis.sentences(NAMES)) == 2


@pytest.mark.parametrize(("home", "tie"), [(0, 0), (0, 0.3), (0.8, 0)])
def test_false_alarms_stay_within_five_percent(home, tie):
    """Twins put SST and STI on their boundary, and the strong mostly sit first. Fails by luck under 0.2%."""
    rng, runs = np.random.default_rng(0), 200
    scores = np.repeat([1.0, 0.5, 0.0], 3)
    found = [
        diagnose(league(rng, scores, lambda a, b: np.where(a < b, 400, 60), home, tie), True)
        for _ in range(runs)
    ]
    limit = binom.isf(0.001, runs, 0.05)
    assert sum(bool(diagnosis.broken) for diagnosis in found) <= limit
    biased = sum(diagnosis.seat.found for diagnosis in found)
    assert biased == runs if home else biased <= limit
    assert np.mean([diagnosis.seat.advantage for diagnosis in found]) == pytest.approx(home, abs=0.02)


def test_home_advantage_does_not_pass_for_a_cycle():
    ring = [(i, (i + 1) % 3) for i in range(3)]
    log = tally(3, *[(a, b, 700, 300, 0) for a, b in ring], *[(b, a, 70, 30, 0) for a, b in ring])
    assert diagnose(log, False).broken == CYCLE
    assert not diagnose(log, True).broken
    assert diagnose(log, True, np.ones(6, dtype=bool)).seat.p_value is None


def test_adaptive_logs_need_more_evidence():
    assert diagnose(triple(0.7, 0.7, 0.3, duels=60), False).broken
    assert not diagnose(triple(0.7, 0.7, 0.3, duels=60), False, adaptive=True).broken
    assert diagnose(triple(0.7, 0.7, 0.3), False, adaptive=True).broken


def test_islands_and_signal():
    diagnosis = diagnose(tally(6, (0, 1, 5, 5, 0), (2, 3, 0, 0, 1), (3, 4, 1, 1, 0), (4, 5, 0, 0, 0)), False)
    assert diagnosis.to_json(NAMES)["islands"] == [["C", "D", "E"], ["A", "B"], ["F"]]
    assert not diagnosis.signal
    assert "\x1b" not in "".join(diagnosis.sentences(["\x1b[2J", *NAMES]))
    assert diagnose(triple(0.7, 0.7, 0.84), False).signal


def test_a_dense_log_is_searched_among_its_most_played_items():
    n = MOST_ITEMS + 20
    log = league(np.random.default_rng(0), np.linspace(2, 0, n), lambda a, b: np.full(len(a), 50))
    assert diagnose(log, False).violations.left_out == 20
