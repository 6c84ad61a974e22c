from dataclasses import replace

from tourney.cli.progress import describe
from tourney.scenario import load


def test_the_bar_shows_cost_failures_and_a_wait_only_when_there_are_any():
    now = load("quickstart").tournament().snapshot()
    assert describe(now) == "0 duels"
    busy = replace(now, duels=1200, judge=replace(now.judge, cost=0.25, failures=3), waiting=29.2)
    assert describe(busy) == "1,200 duels, cost 0.25, 3 failed, told to wait 30 s"
