import dataclasses

import pytest

from tests.tui.support import matches_snapshot, sees, text_of
from tests.tui.test_run import bundled, live, watching
from tourney.api.tournament import Tournament
from tourney.core.events import Compared
from tourney.models import BradleyTerry
from tourney.scenario import load
from tourney.tui.comparing import standing
from tourney.tui.frame import Frame
from tourney.tui.scenes.comparison import Comparison
from tourney.tui.sources import ReplaySource


def compared(passing, failing, duel=0):
    return Compared(0.53, 0.49, 0.57, (0.5, 0.55), passing, failing, duel=duel)


@pytest.mark.parametrize("other", [-3, 0, 0.4, 0.99])
def test_the_curve_touches_a_line_only_when_that_side_is_proven(other):
    assert standing(compared(1, other)) == 1
    assert standing(compared(other, 1)) == -1
    assert abs(standing(compared(0.98, other))) < 1


@pytest.mark.asyncio
async def test_a_live_comparison_ends_on_the_figures_of_its_result():
    gate = await load("gate").tournament().run()
    async with watching(bundled("gate")) as (app, pilot):
        await sees(app, "Patched against Release", "after the first cases")
        await pilot.press("f")
        record = f"Won {gate.wins:,}, tied {gate.ties:,}, lost {gate.losses:,}"
        await sees(app, "ENDED", "✓ PASS", record, f"Share {gate.share:.1%}", f"Elo {gate.elo:+.0f}")
        await pilot.press("2")
        await sees(app, "baseline", "candidate")
        assert "★" not in text_of(app)


@pytest.mark.asyncio
@pytest.mark.parametrize(("lead", "budget", "verdict"), [(-2, None, "✗ FAIL"), (0, 20, "■ UNDECIDED")])
async def test_other_outcomes_are_named(lead, budget, verdict):
    source = live(BradleyTerry([0, lead]), goal="compare", seed=1, budget=budget)
    async with watching(source) as (app, pilot):
        await pilot.press("f")
        await sees(app, "ENDED", verdict)


@pytest.mark.asyncio
@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_a_replay_seeks_both_ways(size, tmp_path):
    model, journal = BradleyTerry([0, 0.3], names=["Release", "Patched"]), tmp_path / "gate.db"
    await Tournament(model, goal="compare", require="better", epsilon=0.05, seed=1, journal=journal).run()
    source = ReplaySource(journal)
    source.pause()
    source.set_pace(1)
    async with watching(source, size) as (app, pilot):
        source.seek(source.replay.matches)
        await sees(app, "✓ PASS")
        await pilot.press("left_curly_bracket")
        await matches_snapshot(app, f"comparison-{size[0]}")


@pytest.mark.asyncio
async def test_drawing_reads_no_more_events_than_fit_and_survives_any_size(monkeypatch):
    tournament = Tournament(BradleyTerry([0, 1]), goal="compare", seed=1)
    await tournament.run()
    now = dataclasses.replace(tournament.snapshot(), names=["🌲" * 80, "a[/b]"])
    frame, scene = Frame(now, "gate", tournament.job.goal, None, None), Comparison(now.names)
    for duel in range(1, 50_000):
        scene.read_event(compared(duel / 50_000, 0, duel))
    read = []
    monkeypatch.setattr("tourney.tui.scenes.comparison.standing", lambda event: read.append(event) or 0)
    for width, height in [(1, 1), (20, 5), (77, 9), (77, 18), (200, 60)]:
        read.clear()
        scene.prepare(frame, width, height)
        assert len(read) <= 2 * width + 1
        assert len(scene.head) + scene.length() <= max(height, 7)
