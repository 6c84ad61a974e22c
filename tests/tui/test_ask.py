import asyncio
import random
from contextlib import asynccontextmanager

import pytest

import tourney
from tourney.core.judge import Answer
from tourney.judges.person import Person
from tourney.tui.screens import ask
from tourney.tui.screens.ask import AskApp
from tourney.tui.widgets import key_repeat

pytestmark = pytest.mark.asyncio

FILMS = [f"film {number:03}" for number in range(9)]


@pytest.fixture(autouse=True)
def quick_fingers(monkeypatch):
    monkeypatch.setattr(ask, "SETTLE_SECONDS", 0)
    monkeypatch.setattr(key_repeat, "HOLD_SECONDS", 0)


class User:
    def __init__(self, app, pilot):
        self.app, self.pilot, self.session = app, pilot, app.asking.session

    @property
    def screen(self):
        return "\n".join(strip.text for strip in self.app.screen._compositor.render_strips())

    @property
    def pair(self):
        return tuple(str(self.app.asking.query_one(f"#{side} Static").content) for side in ("left", "right"))

    async def until(self, condition):
        async with asyncio.timeout(20):
            while not condition():
                await asyncio.sleep(0.005)

    async def sees(self, *words):
        await self.until(lambda: all(word in self.screen for word in words))

    async def ready(self):
        asking = self.app.asking
        await self.until(
            lambda: (
                self.session.question is asking._shown is not None
                or (self.app.result and asking.has_class("ended") and not self.session._interrupted.is_set())
            )
        )

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.ready()

    async def finish(self, key=None):
        asked = []
        while self.app.result is None:
            asked.append(frozenset(self.pair))
            await self.press(key or ("left" if self.pair[0] < self.pair[1] else "right"))
        return asked


def app_for(journal, items, **settings):
    settings = {"goal": "rank", "seed": 1, "journal": journal} | settings
    return AskApp(lambda person: tourney.Tournament(items, person, **settings), journal, "[/films]", False)


@pytest.fixture
def sit(tmp_path):
    @asynccontextmanager
    async def sit(items=FILMS, **settings):
        app = app_for(tmp_path / "films.db", items, **settings)
        async with app.run_test(size=(80, 24)) as pilot:
            user = User(app, pilot)
            await user.ready()
            yield user
            await pilot.press("ctrl+c")
            await user.until(lambda: app.return_code == 0)

    return sit


async def test_nine_items_take_at_most_24_questions(sit):
    async with sit(random.Random(1).sample(FILMS, 9)) as user:
        await user.sees("question 1, about", "[/films]")
        asked = await user.finish()
        await user.sees(f"finished after {len(asked)} questions", "9  film 008")
    assert user.app.result.ranking == FILMS
    assert len(set(asked)) == len(asked) <= 24


async def test_undo_goes_back_across_a_restart_and_refunds_the_budget(sit):
    pairs = []
    async with sit(budget=4) as user:
        for key in "a", "s", "t":
            pairs.append(user.pair)
            await user.press(key)
        pairs.append(user.pair)
    assert (user.app.result.stopped, user.app.result.duels) == ("interrupted", 2)
    async with sit(budget=4, seed=None) as user:
        assert user.pair == pairs.pop()
        while pairs:
            await user.press("u")
            assert user.pair == pairs.pop()
        await user.press("u")
        await user.sees("question 1, about 4 left")
    async with sit(budget=4) as user:
        assert len(await user.finish()) == 4


async def test_undo_works_from_the_finished_view(sit):
    async with sit(["x", "y"]) as user:
        await user.finish()
        await user.press("u")
        await user.sees("question 1", "taken back")
        await user.press("left" if user.pair[0] == "y" else "right")
    assert user.app.result.ranking == ["y", "x"]


async def test_skipping_everything_ends_cleanly(sit):
    async with sit(FILMS[:4]) as user:
        asked = await user.finish("s")
        await user.sees("finished")
    assert len(set(asked)) == len(asked) <= 6
    assert (user.app.result.duels, user.app.failure) == (0, None)


async def test_a_newcomer_among_100_costs_about_10(sit, tmp_path):
    class Earlier(Person):
        async def __call__(self, question):
            verdict = tourney.FIRST if question.first < question.second else tourney.SECOND
            return Answer(verdict)

    films = [f"film {number:03}" for number in range(100)]
    await tourney.rank(films, Earlier(), journal=tmp_path / "films.db", seed=1)
    async with sit([*films, "film 041b"]) as user:
        assert len(await user.finish()) <= 10
    assert user.app.result.ranking == sorted([*films, "film 041b"])


async def test_a_key_pressed_before_the_question_could_be_read_is_ignored(sit, monkeypatch):
    async with sit() as user:
        monkeypatch.setattr(ask, "SETTLE_SECONDS", 1000)
        await user.press("left", "right", "s")
    assert (user.app.result.duels, user.app.result.judge.skipped) == (0, 0)


async def test_a_held_key_acts_once_and_a_tapped_one_each_time(monkeypatch):
    monkeypatch.setattr(key_repeat, "HOLD_SECONDS", 0.8)
    for times, expected in ([0, 0.5, 0.53, 0.56, 0.59], 1), ([0, 0.05], 1), ([0, 0.4, 0.8], 3):
        keys, acts = key_repeat.KeyRepeatFilter(), []
        monkeypatch.setattr(key_repeat, "monotonic", iter(times).__next__)
        for _ in times:
            keys.press("left", lambda acts=acts: acts.append(1))
        await asyncio.sleep(key_repeat.REPEAT_SECONDS + 0.01)
        assert len(acts) == expected


async def test_text_stays_text_and_long_text_scrolls(sit):
    long = "a[/b] \x1b[2J\r\n" + "\n".join(f"line {number}" for number in range(60))
    async with sit({"long": long, "short": "model [large] 映画"}, cases=["[b]why?"]) as user:
        await user.sees("a[/b] \ufffd[2J ", "model [large] 映画", "[b]why?", "line 1 ")
        assert "line 59" not in user.screen
        await user.press("G")
        await user.sees("line 59")


async def test_mouse_standings_and_help(sit):
    async with sit() as user:
        chosen = user.pair[1]
        await user.pilot.click(user.app.asking.query("Choice").last())
        await user.sees("question 2", f"Saved: {chosen} over")
        assert f"1  {chosen}" not in user.screen
        await user.press("o")
        await user.sees(f"1  {chosen}")
        await user.press("question_mark", "left")
        await user.sees("run the same command")
    assert user.app.result.duels == 1


async def test_an_unusable_journal_is_the_failure_and_is_left_alone(tmp_path):
    (journal := tmp_path / "notes.txt").write_text("not a journal, but somebody's notes")
    app = app_for(journal, FILMS)
    await app.run_async(headless=True)
    assert "notes.txt" in str(app.failure) and app.result is None
    assert journal.read_text() == "not a journal, but somebody's notes"
