import sys
from pathlib import Path

import pytest

from tourney.errors import InputError
from tourney.scenario import load

ITEMS = '[items]\nvalues = ["a", "ccc", "bb"]\n'
PERSON = "[judge]\nperson = true\n"
MODEL = '[model]\nkind = "constant"\nn = 4\np = 0.9\n'
SERVER = '[judge]\nllm = "m"\nbase_url = "http://127.0.0.1:9/v1"\n'  # loading makes no call


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes files into a folder that is not the current one."""
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(text, name="mine.toml"):
        path = tmp_path / "a folder" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    return write


@pytest.mark.asyncio
async def test_paths_are_relative_to_the_scenario_and_a_command_gets_files_as_paths(write):
    for name, strength in {"weak": 1, "strong": 9}.items():
        write(str(strength), f"bots/{name}")
    write('[ "$(cat "$1")" -gt "$(cat "$2")" ] && echo first || echo second', "referee.sh")
    path = write('journal = "run.db"\n[items]\npath = "bots"\n[judge]\ncommand = ["sh", "referee.sh"]')
    assert (await load(path).tournament().run()).winner_name == "strong"
    assert (path.parent / "run.db").exists()


@pytest.mark.asyncio
async def test_a_function_gets_cases_and_its_neighbours_and_the_cost_is_capped(write):
    write("measure = len", "contest_neighbour.py")
    write(
        "from contest_neighbour import measure\nbest = lambda a, b, case: max(a, b, key=measure)", "random.py"
    )
    tables = '[cases]\nvalues = ["x"]\n[judge]\nfunction = "random.py:best"\nprice = 1\n[budget]\ncost = 10'
    result = await load(write(ITEMS + tables), seed=1).tournament().run()
    assert (result.winner, result.duels, result.cost) == ("ccc", 10, 10)


def test_which_journal_is_kept(write, data_folder):
    assert load(write(ITEMS + PERSON)).journal.is_relative_to(data_folder.parent)
    assert load(write(MODEL)).journal is None
    assert load(write("journal = false\n" + ITEMS + PERSON)).journal is None
    named = write('journal = "a.db"\n' + ITEMS + PERSON)
    assert (load(named, journal="b.db").journal, load(named, journal=False).journal) == (Path("b.db"), None)


def test_referees_of_one_name_in_two_folders_share_no_journal(write):
    text = f'[items]\npath = "{write("a", "items.txt")}"\n[judge]\ncommand = "sh referee.sh"'
    assert load(write(text, "one/s.toml")).journal != load(write(text, "two/s.toml")).journal


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        (ITEMS, "need a judge"),
        (ITEMS + MODEL, "remove [items]"),
        (MODEL + PERSON, "remove judge.person"),
        (ITEMS + PERSON + 'command = "true"', "judge.command and judge.person"),
        (ITEMS + PERSON + 'rubric = "Funny."', "Add judge.llm"),
        (ITEMS + 'colum = "x"\n' + PERSON, "items.colum is not a known key. Did you mean 'column'?"),
        (ITEMS + 'path = "x"\n' + PERSON, "either path or values"),
        (ITEMS + PERSON + "[expect]\ncorrect = true", "expect.correct"),
        (ITEMS + SERVER + 'perform = "prompt"', "'prompts'"),
        (ITEMS + SERVER + 'api_key_env = "MY_KEY"', "never chooses a key"),
        (ITEMS + SERVER + 'rubric = "@../private.txt"', "outside the scenario's folder"),
        ('[items]\npath = "../private.txt"\n' + SERVER, "outside the scenario's folder"),
        (ITEMS + '[judge]\nfunction = "good.py"', "file.py:name"),
        (ITEMS + '[judge]\nfunction = "absent.py:judge"', "no such Python file"),
        (ITEMS + '[judge]\nfunction = "good.py:jugde"', "Did you mean 'judge'?"),
        (ITEMS + '[judge]\nfunction = "bad.py:judge"', "line 2: loading it raised ZeroDivisionError"),
    ],
)
def test_mistakes_name_the_file_and_the_fix(write, text, hint):
    write("private", "../private.txt")
    write("judge = max", "good.py")
    write("\n1 / 0", "bad.py")
    with pytest.raises(InputError, match=r"mine\.toml") as caught:
        load(write(text))
    assert hint in str(caught.value)
