import asyncio

import pytest

from tourney.api.tournament import Tournament
from tourney.engine.budget import Budget
from tourney.engine.judge import Answer, CallError, Judge, Verdict
from tourney.models import BradleyTerry
from tourney.scenario import load
from tourney.tui.app import FIRST_PACE, WatchApp

pytestmark = pytest.mark.asyncio


def screen(app):
    return "\n".join(strip.text for strip in app.screen._compositor.render_strips())


async def shown(app, *words):
    async with asyncio.timeout(30):
        while not all(word in screen(app) for word in words):
            await asyncio.sleep(0.05)


async def test_keys_steer_the_run_and_do_not_change_its_result():
    expected = await load("quickstart").tournament().run()
    tournament = load("quickstart").tournament(paused=True)
    app = WatchApp(tournament, "quickstart")
    async with app.run_test(size=(80, 24)) as pilot:
        await shown(app, "PAUSED", "0 of 20,000 duels", "Resume")
        await pilot.press("s")
        await shown(app, "Oolong", "PAUSED")
        assert 0 < tournament.snapshot().duels < expected.duels
        await pilot.press("minus")
        assert tournament.pace < FIRST_PACE
        await pilot.press(*["plus"] * 7)
        await shown(app, "flat out")
        await pilot.press("p")
        await shown(app, "ENDED", "Result", f"{expected.duels:,} of 20,000 duels", "7 of 7 cleared")
        await pilot.press("q")
    assert (app.result.ranking, app.result.duels) == (expected.ranking, expected.duels)


@pytest.mark.parametrize("key", ["q", "ctrl+c"])
async def test_quitting_early_keeps_the_best_answer_so_far(key):
    app = WatchApp(load("constant").tournament(), "constant")
    async with app.run_test() as pilot:
        await pilot.press("p")
        await shown(app, "PAUSED")
        await pilot.press(key)
    assert app.result.stopped == "interrupted"


async def test_names_are_shown_as_typed():
    model = BradleyTerry([4, 0, 0], ["a[/b]", "model [large]", "\x1b[2J"])
    app = WatchApp(Tournament(model, algorithm="seq-eliminate", seed=1), "[/title]")
    async with app.run_test():
        await shown(app, "Result", "a[/b]", "model [large]", "\ufffd[2J", "[/title]")
        assert "\x1b" not in screen(app)


async def test_a_failure_is_shown_and_leaves_the_app_alive():
    def judge(a, b):
        return "neither"

    app = WatchApp(Tournament(["x", "y"], judge, algorithm="knockout"), "broken")
    async with app.run_test() as pilot:
        await shown(app, "The run failed", "neither")
        await pilot.press("q")
    assert app.result is None and app.failure.partial.stopped == "failed"


async def test_a_real_judge_runs_flat_out_and_its_conduct_is_shown():
    class Limited(Judge):
        calls = 0

        async def __call__(self, question):
            self.calls += 1
            if self.calls > 3:
                raise CallError("HTTP 429 [/slow]", retry_after=50)
            return Answer(Verdict.FIRST)

    app = WatchApp(Tournament(["x", "y", "z"], Limited(), price=0.25, budget=Budget(cost=5)), "limited")
    async with app.run_test() as pilot:
        await shown(app, "flat out", "first seat wins 100%", "1 failure", "cost 0.75 of 5")
        await shown(app, "Waiting", "s: HTTP 429 [/slow]")
        await pilot.press("q")
    assert app.result.duels == 3
