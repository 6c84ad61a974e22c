"""One declaration gives each setting its keyword, its option and its key."""

import gc
import inspect
import pickle

import pytest
from mypy import api as mypy

import tourney
from tourney.cli.parser import build_parser
from tourney.core.goals import GOALS, Top
from tourney.core.settings import SETTINGS
from tourney.engine.broker import Broker
from tourney.engine.context import RunContext
from tourney.models import Constant
from tourney.scenario import json_schema

USE = """
import tourney

async def main() -> None:
    await tourney.top([1, 2], max, k=1, epsilon=0.1, budget=tourney.Budget(cost=1), parameters={"cap": 3})
    await tourney.winner([1, 2], max, epsilom=0.1)
    await tourney.rank([1, 2], max, seed="one")
    tourney.Tournament([1, 2], max, goal="rank", assume="wst")
"""


def test_a_type_checker_knows_every_keyword(tmp_path):
    (tmp_path / "use.py").write_text(USE)
    options = ["--follow-imports=silent", "--no-site-packages", "--ignore-missing-imports"]
    lines = mypy.run([*options, f"--cache-dir={tmp_path}", str(tmp_path / "use.py")])[0].splitlines()
    assert [line.split(":")[1] for line in lines if ": error:" in line] == ["6", "7", "8"]


def test_every_setting_is_in_the_signature_the_options_and_the_schema():
    options, tables = vars(build_parser(["run"]).parse_args(["run", "x"])), json_schema()
    keys = {
        "": tables["properties"],
        "judge": tables["$defs"]["JudgeTable"]["properties"],
        "algorithm": tables["$defs"]["algorithm"]["properties"],
    }
    for name, _, about in SETTINGS.values():
        assert name in inspect.signature(tourney.Tournament).parameters
        assert about.option is None or name in options
        assert about.table is None or name in keys[about.table]


@pytest.mark.asyncio
async def test_a_goal_is_one_class():
    class Podium(Top):
        name, takes_k = "podium", False

        def __init__(self, n, k=None):
            self.n, self.k = n, 3

    try:
        result = await tourney.Tournament(Constant(6, 0.9), goal="podium", delta=1e-6).run()
    finally:
        del GOALS["podium"]
    assert (result.certified, sorted(result.top)) == (True, [0, 1, 2])


@pytest.mark.asyncio
@pytest.mark.parametrize("settings", [{}, {"epsilon": 0.2}, {"deterministic": True}], ids=str)
async def test_a_result_is_plain_data(settings, tmp_path):
    result = await tourney.rank(range(5), max, journal=tmp_path / "run.db", **settings)
    assert pickle.loads(pickle.dumps(result)).to_json() == result.to_json()
    assert tourney.Replay(tmp_path / "run.db").summary() == result.summary()
    seen, reached = set(), [result]
    for each in reached:
        assert not isinstance(each, Broker | RunContext)
        fresh = [
            part for part in gc.get_referents(each) if id(part) not in seen and not inspect.isroutine(part)
        ]
        reached += [part for part in fresh if not isinstance(part, type)]
        seen.update(map(id, fresh))
