import json
import subprocess
import sys
import threading

import numpy as np
import pytest

import tourney
from tests.support import larger
from tourney.models import Constant

pytestmark = pytest.mark.asyncio


async def test_items_are_never_hashed_or_compared():
    items = [np.array([value, 0]) for value in (1, 3, 2)]
    result = await tourney.winner(items, lambda a, b: a if a[0] > b[0] else b, epsilon=0.2)
    assert result.winner is items[1]
    assert result.top[0] is items[1]
    assert json.loads(json.dumps(result.to_json()))["winner"] == "item-1"


async def test_a_mapping_names_its_items():
    result = await tourney.winner({"low": [1], "high": [2]}, larger, epsilon=0.1)
    assert (result.winner, result.standings[0].name) == ([2], "high")


async def test_a_plain_function_runs_off_the_loop():
    threads = set()

    def judge(a, b):
        threads.add(threading.current_thread())
        return "".join(max(a, b))  # equal to an item, but another object

    assert (await tourney.winner(["aa", "bb"], judge, epsilon=0.2)).winner == "bb"
    assert threading.current_thread() not in threads


@pytest.mark.parametrize("answer", [True, 1.0, None, "first", 2, [1]])
async def test_anything_but_an_item_or_a_verdict_is_refused(answer):
    with pytest.raises(tourney.JudgeError, match="neither of the two items") as caught:
        await tourney.winner([0, 1], lambda a, b: answer, epsilon=0.1)
    assert caught.value.partial.duels == 0


@pytest.mark.parametrize(
    ("items", "settings", "message"),
    [
        ([], {}, "no items"),
        (["a", "b", "a"], {}, "positions 0 and 2"),
        ("abc", {}, "not str"),
        ({1, 2}, {}, "Pass a list"),
        ([1, 2], {"epsilon": 0.5}, "epsilon is 0.5"),
        ([1, 2], {"budget": -1}, "0 or more"),
        ([1, 2], {"budget": 2.5}, "whole number"),
        ([1, 2], {"concurrency": 0}, "1 or more"),
        ([1, 2], {"algorithm": "nockout"}, "Did you mean 'knockout'"),
        ([1, 2], {"algorithm": "mallows-mpi", "cap": 2.5}, "cap is 2.5"),
        ([1, 2], {"bugdet": 4}, "Did you mean 'budget'"),
        ([1, 2], {"cases": [1]}, r"judge\(a, b, case\)"),
        ([1, 2], {"cases": []}, "empty"),
        (Constant(2), {}, "its own judge"),
    ],
)
async def test_bad_input_is_explained(items, settings, message):
    with pytest.raises(tourney.InputError, match=message):
        await tourney.winner(items, larger, **{"delta": 0.1} | settings)


async def test_a_bare_call_is_bayesian_and_bounded():
    results = [await call(Constant(10)) for call in (tourney.winner, tourney.rank)]
    assert [(result.algorithm, result.duels) for result in results] == [("bayesian", 40)] * 2


async def test_the_guarantee_is_given_in_words():
    whole = await tourney.winner(Constant(5), algorithm="knockout", epsilon=0.04, delta=0.01)
    assert all(words in whole.guarantee for words in ("99%", "54%", "SST", "STI"))
    cut = await tourney.winner(Constant(5), epsilon=0.04, budget=50)
    assert cut.guarantee.startswith("No guarantee. The budget ran out")
    recorded = await tourney.winner([1, 2], larger, epsilon=0.04, deterministic=True)
    assert "consistent with the recorded answers" in recorded.guarantee


async def test_an_unseeded_run_can_be_repeated_from_its_seed():
    first = await tourney.winner(Constant(5), epsilon=0.1)
    assert (await tourney.winner(Constant(5), epsilon=0.1, seed=first.seed)).to_json() == first.to_json()


async def test_the_api_loads_no_heavy_library():
    code = "import sys, tourney; tourney.winner; print({'textual', 'duckdb', 'networkx'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


async def test_one_performance_each_certifies_nothing():
    items = [tourney.Item(name, perform=lambda name=name: name) for name in "ab"]
    result = await tourney.winner(items, larger, epsilon=0.2)
    assert (result.winner, result.certified) == ("b", False)


async def test_a_numpy_scalar_is_its_item():
    assert (await tourney.winner(["a", "b"], lambda a, b: np.sort([a, b])[1], epsilon=0.2)).winner == "b"


async def test_duels_that_share_a_few_cases_get_wider_intervals():
    async def by_case(a, b, case):
        return max(a, b) if case < 3 else min(a, b)

    result = await tourney.winner(range(2), by_case, cases=range(5), budget=1000, seed=1)
    assert result.standings[0].high - result.standings[0].low > 0.5  # 0.13 if the duels were independent
