import asyncio

import pytest

from tourney.errors import InputError
from tourney.scenario import load
from tourney.simulation.clock import run_in_virtual_time

SURE = """seed = 1
[model]
kind = "bradley-terry"
names = ["A", "B", "C"]
scores = [40, 20, 0]
[algorithm]
name = "round-robin"
goal = "rank"
"""
OUTAGE = '[[script]]\nat_duel = 1\ndo = "outage"\nlasting = 1\n'


def play(scenario):
    return (run_in_virtual_time if scenario.virtual else asyncio.run)(scenario.tournament().run())


@pytest.mark.parametrize("name", ["cup", "upset", "rock-paper-scissors", "flaky-judge"])
def test_a_bundled_story_ends_as_it_says(name):
    scenario = load(name)
    assert scenario.unmet(play(scenario)) == []


def test_a_script_changes_the_ending(write):
    assert play(load(write(SURE + '[[script]]\nat_duel = 1\ndo = "withdraw"\nitem = "A"'))).winner == "B"


def test_a_judge_can_fail_and_favour_a_seat(write):
    text = SURE + "cycles = 100\n[judge]\nfailure_rate = 0.2\nseat_bias = 0.9\nretries = 50"
    judge = play(load(write(text))).judge
    assert judge.failures and judge.seat_biased  # a false alarm is rarer than one in 10^20


@pytest.mark.parametrize(
    ("line", "sentence"),
    [
        ('top = ["B", "A"]', None),
        ('top = ["A", "C"]', 'expect.top = ["A", "C"], but the run gave ["A", "B"]'),
        ('ranking = ["A", "B"]', None),
        ('ranking = ["B", "A"]', 'the run gave ["A", "B"]'),
        ("duels = { min = 3, max = 3 }", None),
        ("duels = { max = 2 }", "at most 2, but the run gave 3"),
        ("duels = { min = 4 }", "at least 4, but the run gave 3"),
        ("signal = true", "expect.signal = true, but the run gave false"),
        ('missed_cues = 0\n[[script]]\nat_duel = 99\ndo = "budget"\nduels = 5', "the run gave 1"),
    ],
)
def test_expectations(write, line, sentence):
    scenario = load(write(f"{SURE}[expect]\n{line}"))
    unmet = scenario.unmet(play(scenario))
    assert [sentence in each for each in unmet] == [True] if sentence else unmet == []


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (OUTAGE.replace("outage", "outgae"), r"script\[0\].do .* 'outage'"),
        (OUTAGE + OUTAGE.replace("lasting", "lastin"), r"script\[1\].lastin .* 'lasting'"),
        (OUTAGE.replace("at_duel = 1", ""), r"script\[0\]: Say when"),
        (OUTAGE.replace("[[script]]", "[script]"), r"\[\[script\]\]"),
        ('[[script]]\nat_duel = 1\ndo = "join"\nitem = "Z"', "no item of the model: 'Z'"),
        ("[judge]\nfailure_rate = 2", "judge.failure_rate"),
        ('[expect]\ntop = ["A", "Z"]', "expect.top = 'Z' is unknown"),
        ('[expect]\nranking = ["A", "A"]', "twice"),
        ("[expect]\nduels = 5", "min = "),
        ("[expect]\nduels = {}", "no bound"),
        ("[expect]\nduels = { min = 2, max = 1 }", "min above max"),
        ('[[expect.means]]\ncolumn = "duels"\nmax = 1', r"Add \[experiment\]"),
        ("[experiment]", "is an experiment"),
    ],
)
def test_mistakes(write, text, words):
    with pytest.raises(InputError, match=words):
        load(write(SURE + text)).tournament()


@pytest.mark.parametrize(
    ("text", "virtual"),
    [("", False), ("[judge]\nlatency = 1", True), (OUTAGE, True), (OUTAGE + "[budget]\nseconds = 5", False)],
)
def test_time_is_virtual_only_if_that_skips_waits_and_keeps_limits(write, text, virtual):
    assert load(write(SURE + text)).virtual is virtual


def test_a_limit_in_seconds_counts_simulated_latency(write):
    result = play(load(write(SURE + "[judge]\nlatency = 1000\n[budget]\nseconds = 2500")))
    assert (result.stopped, result.duels) == ("budget", 2)
