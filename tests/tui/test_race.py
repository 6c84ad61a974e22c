import pytest

import tourney
from tests.tui.support import matches_snapshot, sees, until
from tourney.models import BradleyTerry
from tourney.tui.app import TourneyApp
from tourney.tui.racing import Race
from tourney.tui.screens.race import LaneView, RaceScreen

pytestmark = pytest.mark.asyncio

MODEL = BradleyTerry([2, 1, 0, -1, -2], names=["a[/b]", "漢字", "c\x1b[31m", "d", "e"])


def entrants(seed=None):
    return [
        (name, tourney.Tournament(MODEL, algorithm=name, epsilon=0.2, seed=1 if seed is None else seed))
        for name in ("knockout", "round-robin", "certified")
    ]


async def test_lanes_stay_level_and_racing_changes_no_result():
    race, seen = Race(entrants(), None, paused=False), []
    turn = race._turn

    async def checked_turn():
        running = [lane for lane in race.lanes if not lane.ended]
        assert all(lane.now.duels <= race.mark <= lane.ahead.duels for lane in running)
        seen.extend(lane for lane in race.lanes if lane.ended and lane not in seen)
        await turn()

    race._turn = checked_turn
    await race.run()
    assert seen == sorted(race.lanes, key=lambda lane: lane.result.duels)[:2]
    for lane, (_, alone) in zip(race.lanes, entrants(), strict=True):
        result = await alone.run()
        assert (lane.result.duels, lane.result.ranking) == (result.duels, result.ranking)


async def test_a_failing_lane_leaves_the_others_to_finish():
    async def broken(arena):
        raise RuntimeError("no idea")

    race = Race([("broken", tourney.Tournament(MODEL, algorithm=broken)), *entrants()], None, paused=False)
    await race.run()
    assert "no idea" in str(race.lanes[0].failure)
    assert [lane.result.stopped for lane in race.lanes[1:]] == ["done"] * 3


async def test_a_race_is_steered_by_keys():
    screen = RaceScreen(entrants, "five", paused=True)
    app = TourneyApp(screen)
    async with app.run_test(size=(80, 24)) as pilot:
        await sees(app, "paused", "0 duels")
        await pilot.press("s")
        await until(lambda: screen.race.mark > 0)
        await pilot.press("minus")
        await sees(app, "5 steps/s")
        await pilot.press("f")
        await sees(app, "Cheapest first")
        await pilot.press("p", "r")
        await sees(app, "paused", "0 duels")
        assert len({lane.now.seed for lane in screen.race.lanes} - {1}) == 1


async def test_a_finished_race(monkeypatch):
    show = LaneView.show_rankings

    async def only_at_the_end(view, lane, reveal):  # the Move column depends on when earlier fits fell
        if lane.ended:
            await show(view, lane, reveal)

    monkeypatch.setattr(LaneView, "show_rankings", only_at_the_end)
    app = TourneyApp(RaceScreen(entrants, "five", paused=True))
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.press("f")
        await matches_snapshot(app, "race")
