import asyncio
import csv
import json
from pathlib import Path

import pytest

import tourney
from tourney.cli import main

REFEREE = ["--command", "sh referee.sh", "--seed", "0"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("referee.sh").write_text("if [ ${#1} -gt ${#2} ]; then echo first; else echo second; fi")


def write(name, *rows):
    Path(name).parent.mkdir(exist_ok=True)
    with Path(name).open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return name


def table(items, cases):
    return {item.name: [item.performer.output(case) for case in cases] for item in items}


def graded(cases=30):
    rows = [(f"q{case}", name, "x" * size) for case in range(cases) for size, name in enumerate("cba", 1)]
    return [("question", "system", "output"), *rows]


def longer(a, b, case):
    return max(a, b, key=len)


def test_the_three_layouts_agree_and_keep_outputs_exactly():
    odd = '  two;\r\n"lines" \n'
    write("long.csv", ["Prompt", "Model", "Response"], ["q", "a", odd], ["q", "b", "007"])
    write("wide.csv", ["prompt", "a", "b"], ["q", odd, "007"])
    write("each/a.csv", ["prompt", "model", "answer"], ["q", "same", odd])
    write("each/b.csv", ["prompt", "model", "answer"], ["q", "same", "007"])
    read = [tourney.read_outputs(source) for source in ("long.csv", "wide.csv", "each")]
    for items, cases in read:
        assert (table(items, cases), cases) == ({"a": [odd], "b": ["007"]}, ["q"])
    assert len({item.performer.revision for items, _ in read for item in items}) == 2


def test_a_case_holds_only_the_columns_that_systems_share():
    write(
        "t.csv", ["case", "question", "system", "output", "ms"], [1, "q", "a", "x", 5], [1, "q", "b", "y", 6]
    )
    with pytest.warns(UserWarning, match="'ms'"):
        items, cases = tourney.read_outputs("t.csv")
    assert cases == [{"case": "1", "question": "q"}]
    assert table(items, ["q", 1]) == {"a": ["x", "x"], "b": ["y", "y"]}


def test_systems_that_are_not_picked_stay_out_of_the_case():
    write("t.csv", ["task", "gold", "a", "b", "c"], ["q", "g", "x", "y", "z"])
    items, cases = tourney.read_outputs("t.csv", ["c", "a"], case_column="task", extra_columns=["gold"])
    assert [item.name for item in items] == ["c", "a"]
    assert cases == [{"task": "q", "gold": "g"}]


def test_alpaca_eval_and_mt_bench():
    Path("alpaca").mkdir()
    Path("mt").mkdir()
    for name in "ab":
        row = {"dataset": "koala", "instruction": "q", "output": "", "generator": name}
        Path(f"alpaca/{name}1.json").write_text(json.dumps([row]))
        choices = [{"index": 0, "turns": [name, "more"]}]
        row = {"question_id": 81, "answer_id": name, "model_id": name, "choices": choices, "tstamp": 1.5}
        Path(f"mt/{name}.jsonl").write_text(json.dumps(row))
    assert table(*tourney.read_outputs("alpaca")) == {"a": [""], "b": [""]}
    with pytest.warns(UserWarning, match="only each question_id"):
        items, _ = tourney.read_outputs("mt")
    assert table(items, [{"question_id": 81, "turns": ["q", "r"]}])["b"] == ["Turn 1:\nb\n\nTurn 2:\nmore"]


def test_a_data_frame():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"question": ["q", "r"], "a": ["x", None], "b": ["y", "z"]}).set_index(
        "question"
    )
    with pytest.warns(UserWarning, match="'a' has no output for 1 of 2 cases: 'r'"):
        assert table(*tourney.read_outputs(frame)) == {"a": ["x", None], "b": ["y", "z"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('case,system,output\n1,a,"x\ny"\n1,a,z', "line 2 of t.csv and line 4 of t.csv"),
        ("case,question,system,output\n1,q,a,x\n1,r,b,x", "Line 3 gives case '1' another question"),
        ("case,system,text\n1,a,x", "--output-column"),
        ("task,system,output\n1,a,x", "--case-column"),
        ("case,system,output\n1,,x", "Line 2 has no system"),
        ("case,system,output\n1,a,x,y", "Line 2 has more cells"),
        ('case,system,output\n1,a,"x', "Line 2 has an unmatched quote"),
        ("", "lists no outputs"),
    ],
)
def test_mistakes_are_named(text, message):
    Path("t.csv").write_text(text)
    with pytest.raises(tourney.InputError, match=message):
        tourney.read_outputs("t.csv")


def test_a_run_takes_any_of_the_cases_and_no_others():
    items, cases = tourney.read_outputs(write("t.csv", *graded()))
    result = asyncio.run(tourney.rank(items, longer, cases=cases[::-2], budget=60, seed=0))
    assert result.ranking == ["a", "b", "c"]
    for wrong in None, ["unknown"]:
        with pytest.raises(tourney.InputError, match=r"[Cc]ase"):
            asyncio.run(tourney.rank(items, longer, cases=wrong))


def test_the_command_certifies_by_default_and_reports_a_missing_output(capsys):
    write("t.csv", *graded()[:-1])
    assert main(["rank", "--outputs", "t.csv", *REFEREE, "--json"]) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["ranking"] == ["a", "b", "c"]
    assert json.loads(out)["certified"]
    assert "'a' has no output for 1 of 30 cases: 'q29'" in err


def test_the_cap_says_how_to_go_on(capsys, monkeypatch):
    monkeypatch.setattr("tourney.scenario.scenario.OUTPUTS_CAP", 5)
    assert main(["winner", "--outputs", write("t.csv", *graded()), *REFEREE]) == 0
    assert "--epsilon 0.1 --budget 4000" in " ".join(capsys.readouterr().out.split())
    assert main(["winner", "--outputs", "t.csv", *REFEREE, "--epsilon", "0.1", "--budget", "4000"]) == 0
    assert "resuming after 5 answers" in capsys.readouterr().err


def test_a_scenario_picks_systems_and_a_dry_run_shows_their_outputs(capsys):
    write("t.csv", *graded())
    Path("s.toml").write_text(
        '[items]\noutputs = "t.csv"\nvalues = ["c", "b"]\n[judge]\ncommand = "sh referee.sh"'
    )
    assert main(["run", "s.toml", "--dry-run"]) == 0
    assert " xx " in capsys.readouterr().out
    assert main(["run", "s.toml", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["winner"] == "b"


def test_a_column_of_one_system_alone_is_not_part_of_the_case(tmp_path):
    (folder := tmp_path / "systems").mkdir()
    (folder / "a.csv").write_text("question,output,raw_output\nq,x,raw\n")
    (folder / "b.csv").write_text("question,output\nq,y\n")
    with pytest.warns(UserWarning, match="raw_output"):
        assert tourney.read_outputs(folder)[1] == ["q"]
