import json

import numpy as np
import pytest

from tourney.errors import InputError
from tourney.results.standings import Standings
from tourney.stats.tally import Tally

NAMES = ["ash", "birch", "cedar", "oak"]


def standings(rows, **options):
    return Standings(NAMES, Tally(4, *np.array(rows, dtype=np.int64).reshape(-1, 5).T), **options)


def test_rows_by_position_slice_name_and_item():
    table = standings([(0, 2, 1, 9, 2), (1, 0, 1, 9, 0), (3, 1, 0, 9, 0)])
    assert table.order.tolist() == [2, 0, 1, 3]
    assert table[1] == table["ash"] == table.row(0) == table[-3] == table[1:][0]
    assert (table[1].rank, table[1].wins, table[1].losses, table[1].ties) == (2, 10, 10, 2)
    assert all(row.low < row.score < row.high for row in table)
    assert "oak" in table
    assert table.notes == []
    assert repr(table) == "<Standings of 4 items: 'cedar', 'ash', 'birch', ...>"
    with pytest.raises(InputError, match="Did you mean 'cedar'"):
        table["ceder"]


def test_equal_scores_follow_the_tiebreak():
    rows = [(0, 1, 3, 1, 0), (2, 3, 3, 1, 0)]
    assert standings(rows).order.tolist() == [0, 2, 1, 3]
    assert standings(rows, tiebreak=np.array([3, 2, 1, 0])).order.tolist() == [2, 0, 3, 1]


def test_islands_are_noted_and_give_valid_json():
    table = standings([(0, 1, 3, 0, 0), (2, 3, 1, 0, 0)])
    assert "cannot be compared" in table.notes[0]
    assert json.loads(json.dumps(table.to_json(), allow_nan=False))[0]["name"] == "ash"


def test_idle_items_are_noted():
    assert standings([(0, 1, 1, 0, 0)]).notes[0].startswith("2 items played no duel")


def test_mirroring_changes_nothing():
    rows = [(0, 1, 4, 1, 2), (2, 1, 0, 3, 1), (3, 0, 2, 2, 0)]
    mirrored = [(b, a, losses, wins, ties) for a, b, wins, losses, ties in rows]
    assert list(standings(rows)) == list(standings(mirrored))
