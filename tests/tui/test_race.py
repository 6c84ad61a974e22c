import asyncio
import re

import pytest

import tourney
from tests.tui.support import matches_snapshot, sees, text_of, until
from tourney.models import BradleyTerry
from tourney.tui.app import TourneyApp
from tourney.tui.racing import Race
from tourney.tui.screens.race import RaceScreen

pytestmark = pytest.mark.asyncio

MODEL = BradleyTerry([2, 1, 0, -1, -2], names=["a[/b]", "漢字", "c\x1b[31m", "d", "e"])


def make_runs(seed=None):
    return [
        (name, tourney.Tournament(MODEL, algorithm=name, epsilon=0.2, seed=1 if seed is None else seed))
        for name in ("knockout", "round-robin", "certified")
    ]


async def test_entrants_stay_level_and_racing_changes_no_result():
    race, seen = Race(make_runs(), None, paused=False), []
    playing = asyncio.create_task(race.run())
    while not playing.done():  # look at every turn of the event loop
        await asyncio.sleep(0)
        running = [each for each in race.entrants if not each.ended]
        assert all(each.now.duels <= race.mark <= each.ahead.duels for each in running)
        seen.extend(each for each in race.entrants if each.ended and each not in seen)
    await playing
    assert seen == sorted(race.entrants, key=lambda entrant: entrant.result.duels)
    for entrant, (_, alone) in zip(race.entrants, make_runs(), strict=True):
        result = await alone.run()
        assert (entrant.result.duels, entrant.result.ranking) == (result.duels, result.ranking)


async def test_a_failing_entrant_leaves_the_others_to_finish():
    async def broken(arena):
        raise RuntimeError("no idea")

    race = Race([("broken", tourney.Tournament(MODEL, algorithm=broken)), *make_runs()], None, paused=False)
    await race.run()
    assert "no idea" in str(race.entrants[0].failure)
    assert [entrant.result.stopped for entrant in race.entrants[1:]] == ["done"] * 3


async def test_a_race_is_steered_by_keys():
    screen = RaceScreen(make_runs, "five", paused=True)
    app = TourneyApp(screen)
    async with app.run_test(size=(80, 24)) as pilot:
        await sees(app, "paused", "0 duels")
        await pilot.press("s")
        await until(lambda: re.search(r"│ [1-9]\d* duel", text_of(app)))
        await pilot.press("minus")
        await sees(app, "5 steps/s")
        await pilot.press("f")
        await sees(app, "Cheapest first")
        await pilot.press("p", "r")
        await sees(app, "paused", "0 duels")
        assert len({entrant.now.seed for entrant in screen.race.entrants} - {1}) == 1


async def test_a_finished_race():
    app = TourneyApp(RaceScreen(make_runs, "five", paused=True))
    async with app.run_test(size=(80, 24)) as pilot:
        await pilot.press("f")
        await matches_snapshot(app, "race")
