import pytest

import tourney
from tourney.storage.reading import read_journal


@pytest.mark.asyncio
@pytest.mark.parametrize("performs", [False, True])
async def test_a_result_and_its_journal_hold_what_the_judge_was_shown(tmp_path, performs):
    items = [
        tourney.Item(word, perform=(lambda case, word=word: word + case["q"]) if performs else None)
        for word in ("a", "bb")
    ]
    cases = [{"q": "?" * 200, "topic": "maths"}]
    result = await tourney.winner(items, lambda a, b, case: max(a, b), cases=cases, journal=tmp_path / "j.db")
    for record in (result.record, read_journal(tmp_path / "j.db").record):
        assert record.entries.text(1, 0) == "bb" + "?" * 200 * performs
        assert record.entries.columns(0) == cases[0]
