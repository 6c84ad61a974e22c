import numpy as np
import pytest

import tourney
from tourney.models import BradleyTerry
from tourney.reports.summary import signal_note
from tourney.stats.diagnosis import diagnose
from tourney.stats.tally import Tally


async def always_first(a, b):
    return tourney.FIRST


async def by_tens(a, b):
    return tourney.TIE if a // 10 == b // 10 else tourney.FIRST if a > b else tourney.SECOND


@pytest.mark.parametrize(
    ("record", "evidence"),
    [((3, 2, 0), "too little"), ((30, 2, 0), "signal"), ((900, 900, 0), "none"), ((0, 0, 40), "none")],
)
def test_three_kinds_of_evidence(record, evidence):
    assert diagnose(Tally(2, *np.array([(0, 1, *record)]).T), False).evidence == evidence


def test_a_fitted_seat_advantage_is_not_denied():
    diagnosis = diagnose(Tally(2, *np.array([(0, 1, 12, 8, 0), (1, 0, 12, 8, 0)]).T), True)
    assert "No seat bias" in " ".join(diagnosis.sentences("ab"))
    assert "No seat bias" not in " ".join(diagnosis.sentences("ab", seat_in_fit=True))


@pytest.mark.asyncio
async def test_few_duels_do_not_blame_the_judge():
    result = await tourney.winner(BradleyTerry([0, 0.2, 0.4, 0.6]), budget=12, seed=1)
    assert result.evidence == "too little"
    assert signal_note(result).startswith("Too few duels")


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.asyncio
async def test_a_certified_winner_among_equals_is_explained(seed):
    result = await tourney.winner(BradleyTerry([0, 0, 0]), epsilon=0.1, seed=seed)
    text, rows = str(result), result.rows()
    assert result.certified and "No signal" not in text
    assert result.signal or "As good as each other" in text
    assert ("has a higher score" in text) == (max(row.score for row in rows) - rows[0].score >= 0.005)


@pytest.mark.asyncio
async def test_an_always_first_judge_makes_nobody_best():
    result = await tourney.winner(range(8), always_first, deterministic=True, seed=1)
    assert result.evidence == "none" and "went by seat" in result.summary()[0]
    assert {row.chance for row in result.rows()} == {0.125}


@pytest.mark.asyncio
async def test_tied_items_share_a_place():
    result = await tourney.rank([1, 10, 11, 12, 20], by_tens, deterministic=True, seed=1)
    assert [row.rank for row in result.rows()] == [1, 2, 2, 2, 5]
