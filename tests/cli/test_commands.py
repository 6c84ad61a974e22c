import io
import json
import signal
import subprocess
import sys

import pytest

import tourney
from tourney.algorithms import Algorithm, registry
from tourney.cli import main
from tourney.core.goals import Winner
from tourney.formats import model_kinds
from tourney.scenario import bundled


def test_run_prints_the_result_and_no_progress_without_a_terminal(cli):
    code, out, err = cli("run", "quickstart")
    assert (code, err) == (0, "")
    assert "Oolong" in out and "Rooibos" in out and "\x1b" not in out


def test_json_is_one_object_and_follows_the_options(cli):
    code, out, _ = cli("run", "quickstart", "--json", "--budget", 30, "--seed", 5, "--algorithm", "knockout")
    result = json.loads(out)
    assert (code, result["seed"], result["stopped"], result["certified"]) == (0, 5, "budget", False)
    assert result["duels"] <= 30
    assert len(result["standings"]) == 8


def test_an_unmet_expectation_exits_1_after_the_result(cli):
    code, out, err = cli("run", "constant", "--budget", 10, "--json")
    assert (code, json.loads(out)["certified"]) == (1, False)
    assert "expect.certified" in err


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        (["run", "quikstart"], "'quickstart'"),
        (["run", "quickstart", "--algorithm", "knokout"], "'knockout'"),
        (["run", "quickstart", "--delta", "2"], "delta"),
        (["run", "quickstart", "--budget", "-1"], "budget"),
        (["run", "quickstart", "--seed", "-1"], "seed"),
        (["run", "quickstart", "--latency", "-1"], "latency"),
        (["watch", "quickstart"], "tourney run quickstart"),
    ],
)
def test_bad_input_exits_2_with_one_line(cli, words, hint):
    code, out, err = cli(*words)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert hint in err


def test_names_are_shown_as_typed(cli, tmp_path):
    path = tmp_path / "names.toml"
    names = '["a[/b]", "model [large]", "\\u001b[2J", "茶 :smile:"]'
    path.write_text(f'[model]\nkind = "bradley-terry"\nscores = [0, 0, 3, 0]\nnames = {names}', "utf-8")
    code, out, _ = cli("run", path, "--algorithm", "certified")
    assert code == 0 and "\x1b" not in out
    assert all(name in out for name in ["a[/b]", "model [large]", "\ufffd[2J", "茶 :smile:"])


def test_a_failed_run_exits_1_and_prints_no_winner(cli, monkeypatch):
    async def broken(arena):
        raise RuntimeError("out of ideas")

    monkeypatch.setitem(registry(), "broken", Algorithm("broken", broken, (Winner,)))
    code, out, err = cli("run", "quickstart", "--algorithm", "broken")
    assert (code, out) == (1, "")
    assert "out of ideas" in err


SIGNALLED = """
import signal, sys
from tourney.algorithms import algorithm
from tourney.cli import main

@algorithm("endless")
async def endless(arena):
    await arena.duel(0, 1)
    signal.raise_signal(int(sys.argv[1]))
    while True:
        await arena.duel(0, 1)

sys.exit(main(["run", "constant", "--algorithm", "endless", "--json"]))
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_prints_the_best_answer_so_far(number):
    done = subprocess.run(
        [sys.executable, "-c", SIGNALLED, str(int(number))], capture_output=True, timeout=60
    )
    assert (done.returncode, done.stderr) == (130, b"")
    result = json.loads(done.stdout)
    assert (result["stopped"], result["certified"]) == ("interrupted", False)
    assert result["winner"] is not None


def test_list_shows_everything_in_both_forms(cli):
    catalogue, text = json.loads(cli("list", "--json")[1]), cli("list")[1]
    for heading, names in {"algorithms": registry(), "models": model_kinds(), "scenarios": bundled()}.items():
        assert [entry["name"] for entry in catalogue[heading]] == list(names)
        assert all(entry["summary"] and entry["name"] in text for entry in catalogue[heading])


def test_no_command_prints_help_without_a_terminal(cli):
    code, out, _ = cli()
    assert code == 0 and out.startswith("usage: tourney")


@pytest.mark.parametrize(
    ("words", "printed", "unused"),
    [
        (["--version"], tourney.__version__, {"numpy", "pydantic", "rich"}),
        (["run", "quickstart"], "Oolong", {"textual", "networkx", "duckdb", "scipy.stats"}),
    ],
)
def test_a_command_imports_only_what_it_uses(words, printed, unused):
    command = [sys.executable, "-X", "importtime", "-m", "tourney", *words]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert printed in done.stdout
    assert not unused & {line.split("|")[-1].strip() for line in done.stderr.splitlines()}


def test_output_that_is_not_utf_8(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="ascii"))
    assert main(["list"]) == 0
    assert b"more than \\u03b5" in b" ".join(sys.stdout.buffer.getvalue().split())
