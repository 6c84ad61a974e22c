import asyncio

import pytest

from tourney.scenario import load
from tourney.tui.app import TourneyApp


@pytest.fixture
def press(monkeypatch):
    """Run the TUI without a terminal, with these keys pressed. Returns the screens that it opened on."""
    run_async, opened = TourneyApp.run_async, []

    def press(*keys):
        async def user(pilot):
            await pilot.pause()
            opened.append(pilot.app.screen)
            await pilot.press(*keys)

        monkeypatch.setattr("tourney.cli.watch.has_screen", lambda: True)
        monkeypatch.setattr(
            TourneyApp, "run_async", lambda app: run_async(app, headless=True, auto_pilot=user)
        )
        return opened

    return press


def test_quitting_prints_the_result_so_far(cli, press):
    press("s", "q")
    code, out, _ = cli("watch", "cup", "--paused")
    assert code == 130 and "among 13 items, by knockout" in out


def test_a_journal_is_replayed_and_takes_no_settings(cli, press, tmp_path):
    asyncio.run(load("cup", journal=tmp_path / "cup.db").tournament().run())
    opened = press("s", "q")
    assert cli("watch", tmp_path / "cup.db", "--paused")[0] == 0
    assert opened[0].source.snapshot().matches == 1
    code, _, err = cli("watch", tmp_path / "cup.db", "--seed", 2)
    assert code == 2 and "--seed" in err


def test_no_arguments_open_the_home_screen(cli, press, monkeypatch):
    monkeypatch.setattr("tourney.cli.is_interactive", lambda: True)
    opened = press("ctrl+c")
    assert cli()[0] == 0
    assert type(opened[0]).__name__ == "HomeScreen"
