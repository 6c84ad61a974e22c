import dataclasses
import re
from itertools import pairwise

import numpy as np
import pytest
from textual.app import App

from tests.tui.support import matches_snapshot, place_of, sees, text_of, until
from tourney import Tournament
from tourney.core.events import Eliminated
from tourney.models import BradleyTerry
from tourney.tui.frame import Frame, ItemChosen, MatchChosen
from tourney.tui.panels.stage import Stage
from tourney.tui.scenes.bracket import Bracket

pytestmark = pytest.mark.asyncio

TREES = [
    "Alder",
    "Birch",
    "Cedar",
    "Damson",
    "Elm",
    "Fir",
    "Ginkgo",
    "Hazel",
    "Ivy",
    "Juniper",
    "Kapok",
    "Larch",
    "Maple",
    "Nutmeg",
    "Oak",
    "Pine",
]


class StageApp(App):
    def __init__(self):
        super().__init__()
        self.stage, self.chosen = Stage(), []

    def compose(self):
        yield self.stage

    def on_item_chosen(self, message):
        self.chosen.append(message)

    on_match_chosen = on_item_chosen


async def frames(algorithm, n, **settings):
    """A finished run as a function from a share of its matches to the frame at that moment."""
    tournament = Tournament(BradleyTerry(np.linspace(2, -2, n)), algorithm=algorithm, seed=1, **settings)
    await tournament.run()
    end = tournament.snapshot()
    names = TREES[:n] if n <= len(TREES) else [f"item {item}" for item in range(n)]

    def at(share, names=names, fit=False):
        matches = round(share * end.matches)
        now = dataclasses.replace(
            end,
            names=names,
            matches=matches,
            duels=int(end.log.rows(0, matches)[:, 2:].sum()),
            notice_count=sum(notice.match <= matches for notice in end.log.notices),
            state="ended" if share == 1 else "paused",
        )
        return Frame(now, algorithm, tournament.job.goal, now.standings() if fit else None, None)

    return at


RUNS = {
    "knockout": (7, 0.7, {}),
    "swiss": (11, 0.55, {"budget": 30}),
    "seq-eliminate": (16, 0.75, {}),
    "merge-rank": (12, 0.85, {"goal": "rank"}),
    "certified": (16, 0.97, {}),
    "bayesian": (12, 0.5, {"budget": 60}),
}


@pytest.mark.parametrize("algorithm", RUNS)
async def test_each_shape_of_algorithm_has_its_picture_and_seeks_both_ways(algorithm):
    n, share, settings = RUNS[algorithm]
    at = await frames(algorithm, n, **settings)
    async with (app := StageApp()).run_test(size=(80, 24)):
        for moment in (*np.linspace(0, 1, 21), share):
            app.stage.show(at(moment, fit=algorithm == "bayesian"))
            assert all(strip.cell_length == 80 for strip in app.stage.render_lines(app.size.region))
        await matches_snapshot(app, f"stage_{algorithm}")


@pytest.mark.parametrize("n", [2, 3, 5, 13, 100])
async def test_a_bracket_joins_those_who_met_and_leads_to_their_winner(n):
    frame = (await frames("knockout", n))(1)
    bracket = Bracket(frame.now.names)
    for event in frame.now.notices:
        bracket.read_event(event)
    bracket.following = False
    bracket.prepare(frame, 300, 10)
    places = {}
    for y in range(bracket.length()):
        x = 0
        for span in bracket.row(y):
            if span.target and span.target[0] is ItemChosen:
                places.setdefault(x, []).append(span.target[1])
            x += len(span.text)
    columns = [places[x] for x in sorted(places)]
    beaten = {event.items[0]: event.by for event in frame.now.notices if isinstance(event, Eliminated)}
    assert sorted(columns[0]) == list(range(n))
    for before, after in pairwise(columns):
        assert [item for item in before if item in after] == after
        assert all(
            abs(before.index(item) - before.index(beaten[item])) == 1 for item in set(before) - set(after)
        )


@pytest.mark.parametrize(
    ("algorithm", "title"),
    [("knockout", "Bracket"), ("round-robin", "Rounds"), ("soft-seq-elim", "Anchor ladder")],
)
async def test_a_users_own_algorithm_gets_the_view_that_its_events_suit(algorithm, title):
    at = await frames(algorithm, 8)
    async with (app := StageApp()).run_test():
        app.stage.show(dataclasses.replace(at(0.5), algorithm="mine"))
        await sees(app, title)


async def test_keys_and_clicks_open_items_and_matches():
    frame = (await frames("knockout", 4))(1)
    async with (app := StageApp()).run_test() as pilot:
        app.stage.show(frame)
        await pilot.press("g", "enter", "l", "enter")
        await until(lambda: len(app.chosen) == 2)
        item, match = app.chosen
        assert isinstance(match, MatchChosen)
        assert item.item in frame.now.log.rows()[match.match, :2]
        await pilot.click(offset=place_of(app, "Cedar"))
        await until(lambda: len(app.chosen) == 3)
        assert app.chosen[-1].item == 2


async def test_a_large_bracket_follows_the_action_until_the_user_moves():
    at = await frames("select", 1024, budget=1023)
    async with (app := StageApp()).run_test() as pilot:
        app.stage.show(at(0.3))
        await sees(app, "▸item", "Round 1")
        await pilot.press("g")
        app.stage.show(at(0.4))
        await sees(app, "F follows")
        assert (app.stage.scroll_y, app.stage.cursor.y) == (0, 0)
        await pilot.press("F")
        await sees(app, "▸item")
        app.stage.show(at(1))
        await sees(app, "★ item", "Final")
        await pilot.press(*"h" * 9)
        await sees(app, "Round")


@pytest.mark.parametrize("algorithm", ["knockout", "swiss", "seq-eliminate"])
async def test_names_stay_text(algorithm):
    at = await frames(algorithm, 4)
    async with (app := StageApp()).run_test():
        app.stage.show(at(1, names=["a[/b]", "\x1b[2Jx", "東京タワー", "🌲" * 40]))
        await sees(app, "a[/b]", "\ufffd[2Jx", "東京タワー", "…")
        assert "\x1b" not in text_of(app)


async def test_a_live_match_shows_its_score_so_far():
    frame = (await frames("knockout", 4))(0)
    a, b = frame.now.notices[0].items[:2]
    async with (app := StageApp()).run_test():
        app.stage.show(
            dataclasses.replace(frame, now=dataclasses.replace(frame.now, playing=[(b, a, 7, 12)]))
        )
        await until(lambda: re.search(rf"▸{TREES[a]} +12 ─╮", text_of(app)))
        assert re.search(rf"▸{TREES[b]} +7 ─╯", text_of(app))
