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


@pytest.mark.asyncio
async def test_the_length_warning_survives_a_resume_and_rests_on_earlier_runs(tmp_path):
    def writer(step):
        return tourney.Item(step, perform=lambda case: "x" * (1 + (step * case) % 23))

    def longer(a, b, case):
        return max(a, b, key=len)

    items, settings = [*map(writer, (3, 5, 7, 11))], {"cases": range(60), "journal": tmp_path / "j.db"}
    for seed, budget in ((1, 200), (1, 200), (2, 5)):
        assert "Length bias" in str(await tourney.rank(items, longer, budget=budget, seed=seed, **settings))
    tourney.export(tourney.fit(tmp_path / "j.db"), tmp_path / "fit.html")
    assert "Length bias" in (tmp_path / "fit.html").read_text()


@pytest.mark.asyncio
async def test_a_ranking_of_fixed_texts_by_length_is_pointed_out():
    texts = {size: "x" * size for size in (5, 50, 100, 200, 300, 400)}
    assert "The longer text won" in str(
        await tourney.rank(texts, lambda a, b: max(a, b), epsilon=0.2, seed=1)
    )
