import os
import sys
from pathlib import Path

import pytest

from tourney.fingerprints import ChangedError, Source, Watcher


@pytest.fixture(autouse=True)
def job(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{os.environ['PATH']}")
    for name in ("bin/real", "referee.py", "script", "rules.json", "games.txt", "bot/main.py", "bot/weights"):
        write(name, "one")
    Path("bin/real").chmod(0o755)
    Path("bin/referee").symlink_to("real")


def write(name, text, mode="w"):
    Path(name).parent.mkdir(exist_ok=True)
    with Path(name).open(mode) as file:
        file.write(text)


def watch(command=None, item=None, case=None, calls=0):
    items = [Source("a", item), Source("b"), Source("c")]
    run = Watcher(Source("referee", command=command), items, [Source("1", case)], functions=False)
    for _ in range(calls):
        assert run.check(0, 1, 0) == []
    return run


def changes(old, new):
    return new.differences(old.parts, old.written)


CODE = [
    (["referee"], "bin/real"),
    (["env", "A=1", "referee"], "bin/real"),
    ([sys.executable, "-u", "referee.py"], "referee.py"),
    ([sys.executable, "-m", "referee"], "referee.py"),
    ([sys.executable, "-m", "bot.main"], "bot/main.py"),
    (["sh", "script"], "script"),
    (["sh", "-c", 'python referee.py "$@";true'], "referee.py"),
]
DATA = [(["referee", "--rules=rules.json"], "rules.json"), (["referee", "bot"], "bot/weights")]


@pytest.mark.parametrize(("command", "file"), CODE + DATA)
def test_an_edit_stops_the_run_and_is_noticed_on_resume(command, file):
    run = watch(command, calls=5)
    os.utime(file, (1, 1))
    assert run.check(0, 1, 0) == []
    write(file, "two")
    with pytest.raises(ChangedError, match="run again"):
        run.check(0, 1, 0)
    assert run.finish() == []
    assert changes(run.judge, watch(command).judge)


@pytest.mark.parametrize(("command", "file"), CODE)
def test_a_line_added_to_code_stops_even_the_first_call(command, file):
    run = watch(command)
    write(file, "more", "a")
    with pytest.raises(ChangedError):
        run.check(0, 1, 0)


@pytest.mark.parametrize(
    ("file", "mode", "calls"), [("new.txt", "w", 9), ("games.txt", "a", 9), ("games.txt", "w", 0)]
)
@pytest.mark.parametrize("command", [["referee", "--out", "?"], ["sh", "-c", "referee >>?"]])
def test_a_referees_own_output_is_no_part_of_it(command, file, mode, calls):
    command = [word.replace("?", file) for word in command]
    run = watch(command, calls=calls)
    write(file, "game", mode)
    assert run.check(0, 1, 0) == [run.judge]
    write(file, "rewritten")
    assert run.check(0, 1, 0) == []
    assert not changes(run.judge, watch(command).judge)
    Path(file).unlink()
    assert not changes(run.judge, watch(command).judge)


def test_a_file_that_appears_between_runs_is_a_change():
    old = watch(["referee", "extra.toml"]).judge
    write("extra.toml", "")
    assert changes(old, watch(["referee", "extra.toml"]).judge)


@pytest.mark.parametrize(
    ("option", "changed"),
    [
        ("--api-key ?", False),
        ("--password=?", False),
        ("--key sk-0123456789abcdef?", False),
        ("--key ?", True),
    ],
)
def test_a_rotated_key_is_the_same_judge(option, changed):
    old, new = (watch(["referee", *option.replace("?", word).split()]).judge for word in ("alpha", "beta"))
    assert bool(changes(old, new)) == changed
    assert "alpha" not in str(old.parts)


@pytest.mark.parametrize("value", ["games.txt", Path("games.txt"), {"maps": ["x", "./games.txt"]}])
@pytest.mark.parametrize("role", ["item", "case"])
def test_any_change_to_a_named_file_stops_its_duels(role, value):
    run = watch(**{role: value})
    write("games.txt", "more", "a")
    if role == "item":
        assert run.check(1, 2, 0) == []
    with pytest.raises(ChangedError, match=rf"The {role} .* the file games\.txt"):
        run.check(1, 0, 0)


def test_a_bot_may_write_in_its_folder_but_its_code_may_not_change():
    write("bot/moves.txt", "e4")
    run = watch(item="bot", calls=5)
    for name in ("moves.txt", "new.txt", ".state", "__pycache__/main.pyc"):
        write(f"bot/{name}", "more", "a")
    assert run.check(0, 1, 0) == [run.items[0]]
    run.finish()
    assert not changes(run.items[0], watch(item="bot").items[0])
    write("bot/extra.py", "")
    assert changes(run.items[0], watch(item="bot").items[0])
    write("bot/main.py", "more", "a")
    with pytest.raises(ChangedError, match=r"bot/main\.py"):
        run.check(0, 1, 0)


@pytest.mark.parametrize(
    "value", ["", ".", "..", "/", "a/\0", "/" + "x" * 999, "é" * 9999, "\ud800/", "pipe"]
)
def test_odd_values_name_no_file(value):
    os.mkfifo("pipe")
    assert watch(["referee", value], item=value, calls=1).items[0].parts == {}
