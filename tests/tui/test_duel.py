import pytest

import tourney
from tests.tui.support import place_of, sees, text_of
from tests.tui.test_line_panels import frame_of, judged, showing
from tests.tui.test_run import live, watching
from tourney.core.budget import Budget
from tourney.tui.panels.matches import MatchList
from tourney.tui.screens.details import MatchDetails
from tourney.tui.screens.duel import plain
from tourney.tui.sources import ReplaySource

pytestmark = pytest.mark.asyncio

ITEMS = {"[/ash]": "[b]bold[/b] \x1b[31m\nsecond line", "birch": "[@click=app.quit]plain"}
CASES = [{"question": "Why [/so]?", "category": "short"}]


def judge(a, b, case):
    return max(a, b)


@pytest.mark.parametrize("replayed", [False, True])
async def test_the_match_list_opens_the_case_and_both_outputs_as_text(tmp_path, replayed):
    if replayed:
        await tourney.winner(ITEMS, judge, cases=CASES, budget=1, journal=tmp_path / "run.db")
        source = ReplaySource(tmp_path / "run.db")
    else:
        source = live(ITEMS, judge, cases=CASES, budget=Budget(1))
    async with watching(source) as (app, pilot):
        await pilot.press("f")
        await sees(app, "ENDED")
        await pilot.press("6", "enter")
        await sees(app, "question: Why [/so]?", "[b]bold[/b] \ufffd[31m", "✓ [/ash]", "[/ash] won.")
        assert place_of(app, "[b]bold")[1] == place_of(app, ITEMS["birch"])[1]
        await pilot.press("escape")
        await sees(app, "ENDED")


async def test_the_arrows_step_through_a_match():
    frame = frame_of(judged())
    async with showing(MatchList(), frame, (80, 24)) as (app, pilot):
        await app.push_screen(MatchDetails(frame, 0))
        await pilot.press("down", "enter")
        await sees(app, "duel 2 of 8", "[b]reason 1", "and more on 1", "Not on record.")
        await pilot.press("right")
        await sees(app, "duel 3 of 8", "A tie.")
        assert "✓" not in text_of(app)
        await pilot.press("left", "left", "left")
        await sees(app, "duel 1 of 8")


async def test_a_very_long_text_is_cut():
    assert "10 more characters" in plain("x" * 50_010).plain
