"""The rankings, timeline, evidence, heat map, match list and detail dialogs, on runs written out by hand."""

from contextlib import asynccontextmanager
from dataclasses import replace

import numpy as np
import pytest
from rich.cells import cell_len
from textual.app import App

from tests.tui.support import matches_snapshot, sees, text_of, until
from tourney.core import events
from tourney.core.budget import Budget
from tourney.core.duel import ANSWERED, Duel
from tourney.core.goals import Winner
from tourney.core.judge_report import JudgeReport
from tourney.core.log import MatchLog
from tourney.results.snapshot import Snapshot
from tourney.stats.rules import Band
from tourney.tui.frame import Frame
from tourney.tui.panels.evidence import Evidence
from tourney.tui.panels.heatmap import HeatMap
from tourney.tui.panels.matches import MatchList
from tourney.tui.panels.rankings import Rankings
from tourney.tui.panels.timeline import Timeline
from tourney.tui.screens.details import ItemDetails, MatchDetails

pytestmark = pytest.mark.asyncio

NAMES = ["alder", "a[/b]", "\x1b[31mred", "日本語のとても長い名前です🙂", "elm"]


class Stand(App):
    def __init__(self, panel):
        super().__init__()
        self.panel, self.chosen = panel, []

    def compose(self):
        yield self.panel

    def on_item_chosen(self, message):
        self.chosen.append(("item", message.item))

    def on_match_chosen(self, message):
        self.chosen.append(("match", message.match))


@asynccontextmanager
async def showing(panel, frame, size=(60, 12)):
    app = Stand(panel)
    async with app.run_test(size=size) as pilot:
        panel.show(frame)
        await until(lambda: panel.frame is frame)
        yield app, pilot


def frame_of(log, names=NAMES, *, fitted=True, truth=None, **changes):
    now = Snapshot(
        names=names, seed=1, state="paused", duels=0, matches=len(log), seconds=0, budget=Budget(), phase="",
        anchor=None, proposal=(), chances=None, playing=(), cleared=0, claims=0, left=None,
        waiting=0, judge=JudgeReport(0, 0, 0), notice_count=len(log.notices), log=log,
    )  # fmt: skip
    now = replace(now, **changes)
    return Frame(now, "mine", Winner(len(names)), now.standings() if fitted else None, truth)


def short_run():
    log = MatchLog(5)
    for row in [(1, 2, 30, 10, 0), (3, 1, 12, 25, 3), (4, 2, 9, 9, 0), (1, 0, 14, 36, 0)]:
        log.add(*row)
    log.notices += [
        events.PhaseBegun("round [b]1"),
        events.AnchorChanged(None, 1, "drawn first"),
        events.Eliminated((2, 3), duel=80, match=2),
        events.CallFailed(4, 2, "timed [/out]\x1b", 1.0, duel=80, match=2),
        events.Scripted("stall", "the judge", 5, duel=98, match=3),
        events.Placed(4, 3, duel=98, match=3),
        events.AnchorChanged(1, 0, "won its match", duel=148, match=4),
    ]
    return log


def judged():
    log = MatchLog(5)
    verdicts = [1, 0, 0.5, 0, 1, 1, 1, 0]
    calls = [
        Duel(i % 2, 1 - i % 2, i, 0, 0, ANSWERED, verdict, f"[b]reason {i}\x1b\nand more on {i}")
        for i, verdict in enumerate(verdicts)
    ]
    log.rules[0] = Band(100, centre=0.5, scale=2.0), None
    log.add_duels(0, 1, calls)
    return log


def line_with(app, word):
    return next(line for line in text_of(app).splitlines() if word in line)


@pytest.mark.parametrize("kind", [Rankings, Timeline, Evidence, HeatMap, MatchList])
async def test_a_panel_matches_its_snapshot_and_survives_any_size(kind):
    frame = frame_of(short_run(), anchor=0, truth=np.arange(1, 6))
    async with showing(kind(), frame, (80, 12)) as (app, pilot):
        await matches_snapshot(app, f"panel_{kind.__name__.lower()}")
        assert "\x1b" not in text_of(app)
        for size in [(9, 3), (20, 5)]:
            await pilot.resize_terminal(*size)
            assert cell_len(text_of(app).splitlines()[1]) == size[0]
        await pilot.resize_terminal(80, 12)
        app.panel.show(frame_of(MatchLog(5), fitted=False))
        await sees(app, "in play" if kind is Rankings else kind.EMPTY)


async def test_rankings_drop_columns_but_keep_names_and_the_truth():
    async with showing(Rankings(), frame_of(short_run(), truth=np.arange(1, 6)), (36, 9)) as (app, pilot):
        await sees(app, "alder", "True", "Best")
        assert "Status" not in text_of(app)
        await pilot.resize_terminal(120, 9)
        await sees(app, "Status", "Won", "95% interval", NAMES[3])


async def test_a_phase_a_restart_and_a_seek_back_undo_eliminations():
    log = short_run()
    async with showing(Rankings(), frame_of(log), (100, 9)) as (app, _):
        await until(lambda: "out" in line_with(app, "red"))
        log.notices.append(events.PhaseBegun("again", (2,)))
        app.panel.show(frame_of(log))
        await until(lambda: "in play" in line_with(app, "red") and "out" in line_with(app, "日本"))
        log.notices.append(events.Restarted((0, 1, 3, 4)))
        app.panel.show(frame_of(log))
        await until(lambda: "withdrawn" in line_with(app, "red") and text_of(app).count("in play") == 4)
        app.panel.show(frame_of(log, notice_count=2))
        await until(lambda: text_of(app).count("in play") == 5)


async def test_rankings_show_movement_and_leave_the_cursor_alone():
    log = short_run()
    async with showing(Rankings(), frame_of(log), (100, 9)) as (app, pilot):
        await pilot.press("j")
        log.add(1, 0, 500, 0, 0)
        app.panel.show(frame_of(log))
        await until(lambda: "▲1" in line_with(app, "a[/b]") and "▼" in line_with(app, "alder"))
        assert app.panel.cursor == 1


async def test_find_takes_the_keys_that_would_move():
    names = [f"item {i}" for i in range(999)] + ["Gj["]
    async with showing(Rankings(), frame_of(MatchLog(1000), names, fitted=False)) as (app, pilot):
        await pilot.press("slash", "g", "j", "x")
        await sees(app, "Find: gjx_ no match")
        await pilot.press("enter", "enter")
        await until(lambda: app.chosen == [("item", 999)])


async def test_the_match_list_stops_following_on_scrolling_back_and_resumes():
    log = MatchLog(5)
    log.add_many(*np.tile([0, 4, 1, 0, 0], (100_000, 1)).T)
    async with showing(MatchList(), frame_of(log, fitted=False)) as (app, pilot):
        await pilot.press("k")
        log.add(1, 0, 7, 3, 0)
        app.panel.show(frame_of(log, fitted=False))
        await pilot.press("enter")
        await until(lambda: app.chosen == [("match", 99_998)])
        assert "G to follow" in text_of(app)
        assert "100,001" not in text_of(app)
        await pilot.press("G")
        log.add(1, 0, 7, 3, 0)
        app.panel.show(frame_of(log, fitted=False))
        await sees(app, "100,002")
        await pilot.double_click(MatchList, offset=(9, 1))
        await until(lambda: app.chosen[-1] == ("match", 99_992))


async def test_a_narrow_timeline_keeps_the_evidence_and_opens_the_deciding_match():
    async with showing(Timeline(), frame_of(short_run()), (52, 12)) as (app, pilot):
        await sees(app, "alder unseats a[/b]", "won its match (last match 36-14)")
        await pilot.press("enter")
        await until(lambda: app.chosen == [("match", 3)])


async def test_the_evidence_suits_the_run():
    log = judged()
    async with showing(Evidence(), frame_of(log)) as (app, _):
        await sees(app, "alder 6-1-1 a[/b]", "where it stops", "duel 8")
        app.panel.show(frame_of(log, playing=[(4, 0, 5, 2)]))
        await sees(app, "elm 5-2 alder", "in play")
        log.add(1, 0, 1, 0, 0)
        app.panel.show(frame_of(log))
        await sees(app, "a[/b] 2-6-1 alder", "their record so far")
        log.notices += [events.Weighed(0, 4, 12, 20, 0.1, 0.4), events.Weighed(0, 4, 25, 60, 0.7, 0)]
        app.panel.show(frame_of(log))
        await matches_snapshot(app, "panel_claim")


async def test_the_heat_map_tells_level_from_never_played():
    async with showing(HeatMap(), frame_of(short_run(), fitted=False)) as (app, pilot):
        await sees(app, "alder 36-14 a[/b]")
        assert line_with(app, "5 elm").split()[3:8] == ["·", "·", "50", "·", "╲"]
        await pilot.press("G", "enter")
        await sees(app, "elm has not met a[/b]")
        await until(lambda: app.chosen == [("item", 4)])


async def test_a_hidden_heat_map_waits_and_then_counts_a_long_run():
    log = MatchLog(5)
    async with showing(HeatMap(), frame_of(log, fitted=False)) as (app, pilot):
        app.panel.display = False
        await pilot.pause()
        log.add_many(*np.tile([0, 1, 1, 0, 0], (50_000, 1)).T)
        app.panel.show(frame_of(log, fitted=False))
        assert app.panel.frame.now.matches == 0
        app.panel.display = True
        await sees(app, "alder 50,000-0 a[/b]")


async def test_an_item_leads_to_its_matches():
    frame = frame_of(short_run())
    async with showing(MatchList(), frame, (80, 24)) as (app, pilot):
        await app.push_screen(ItemDetails(frame, 1))
        await matches_snapshot(app, "details_item")
        await pilot.press("enter")
        await sees(app, "Match 4 · 50 duels", "no stopping boundaries", "A simulated match")
        await pilot.press("escape", "escape")
        await until(lambda: len(app.screen_stack) == 1)


async def test_a_match_shows_seats_cases_and_whole_reasons():
    frame = frame_of(judged())
    async with showing(MatchList(), frame, (80, 24)) as (app, pilot):
        await app.push_screen(MatchDetails(frame, 0))
        await matches_snapshot(app, "details_match")
        await pilot.press("G")
        await sees(app, "│ and more on 7")


async def test_graded_scores_show_as_shares():
    log = MatchLog(5)
    log.add_duels(0, 1, [Duel(0, 1, status=ANSWERED, score=score) for score in (0.6, 0.6, 0)])
    frame = frame_of(log)
    assert frame.now.walk(0).lead == pytest.approx([0.2, 0.4, -0.6])
    for kind, shown in ((HeatMap, " 60"), (MatchList, " 60%")):
        async with showing(kind(), frame, (80, 12)) as (app, _):
            await until(lambda shown=shown: shown in text_of(app))
            app.push_screen(MatchDetails(frame, 0))
            await until(lambda: "60:40" in text_of(app))
            app.push_screen(ItemDetails(frame, 0))
            await until(lambda: "40%" in text_of(app))
