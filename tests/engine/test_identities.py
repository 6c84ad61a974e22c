"""A journal serves old answers only to the judge and the items that gave them, and keeps them safe."""

import asyncio
import functools
import shutil
import sqlite3
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

import tourney
from tests.support import edges
from tourney import Budget, Item
from tourney.cli import main
from tourney.core.judge import Answer, Judge
from tourney.fingerprints import ChangedError

FIXTURES = Path(__file__).parents[1] / "fixtures"
KEY = "sk-FAKE-0123456789abcdef"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("b").mkdir()
    for level in "123":
        Path("b", level).write_text(level)
    Path("bots.txt").write_text("b/1\nb/2\nb/3\n")
    write_referee("-gt")


def write_referee(sign, extra=""):
    script = f"#!/bin/sh\nshift $(($# - 2))\necho x >> calls\n{extra}\n"
    script += f"[ $(cat $1) {sign} $(cat $2) ] && echo first || echo second\n"
    Path("referee").write_text(script)
    Path("referee").chmod(0o755)
    Path("calls").write_text("")


def calls():
    return len(Path("calls").read_text().split())


def winner(items, judge, **settings):
    return asyncio.run(tourney.winner(items, judge, **{"journal": "run.db", "epsilon": 0.2} | settings))


def picking(sign, log):
    async def judge(a, b):
        log.append((a, b))
        return max(a, b, key=lambda item: sign * item)

    return judge


def test_a_changed_function_is_refused_with_both_ways_on():
    log = []
    assert winner(range(3), picking(1, log)).winner == 2
    paid, before = len(log), Path("run.db").read_bytes()
    with pytest.raises(tourney.InputError, match=r"sign.*fresh=True.*judge_id="):
        winner(range(3), picking(-1, log))
    assert Path("run.db").read_bytes() == before
    assert (winner(range(3), picking(1, log)).winner, len(log)) == (2, paid)
    assert winner(range(3), picking(-1, log), fresh=True).winner == 0
    paid = len(log)
    assert [winner(range(3), picking(sign, log)).winner for sign in (-1, 1)] == [0, 2]
    assert len(log) == paid


def test_data_beside_what_the_judge_writes_is_still_watched():
    def make(rubric, best):
        messages, scores = (
            [{"content": rubric}, {"content": ""}],
            defaultdict(float, dict.fromkeys(range(9, 99), best)),
        )

        def judge(a, b):
            messages[1]["content"] = f"{a} or {b}"
            return a if scores[a] > scores[b] else b

        return judge

    winner(range(3), make("short", 1.0))
    for changed in (make("long", 1.0), make("short", 2.0)):
        with pytest.raises(tourney.InputError, match="judge has changed"):
            winner(range(3), changed)


@pytest.mark.parametrize("url", ["https://x.invalid/v1?api_key={}", "postgres://me:{}@db/x"])
def test_a_key_in_an_address_is_masked(url):
    def judge(a, b, url):
        raise RuntimeError(f"401 for {url}")

    key = "9f8e7d6c5b4a39281706f5e4d3c2b1a0"
    with pytest.raises(tourney.JudgeError) as caught:
        winner(range(3), functools.partial(judge, url=url.format(key)), retries=0)
    assert key not in str(caught.value) and key.encode() not in Path("run.db").read_bytes()


def test_a_new_key_finds_the_same_default_journal():
    for key in (KEY, KEY + "2"):
        Path("calls").write_text("")
        assert main(["winner", "bots.txt", "--command", f"./referee --api-key {key}"]) == 0
    assert calls() == 0


def test_judge_id_keeps_the_answers_and_another_id_is_refused():
    log = []
    winner(range(3), picking(1, log))
    paid = len(log)
    result = winner(range(3), picking(2, log), judge_id="mine")
    assert (len(log), any("judge_id says" in line for line in result.summary())) == (paid, True)
    with pytest.raises(tourney.InputError, match="judge_id='mine'"):
        winner(range(3), picking(2, log), judge_id="other")


def test_the_ways_on_work_with_the_default_journal(capsys):
    command = ["winner", "bots.txt", "--command", "./referee", "--epsilon", "0.2"]
    assert main(command) == 0
    write_referee("-gt", extra="# a comment")
    assert (main(command), main([*command, "--judge-id", "referee"]), calls()) == (2, 0, 0)
    write_referee("-lt")
    capsys.readouterr()
    assert main([*command, "--fresh"]) == 0
    assert "Certified winner: b/1" in capsys.readouterr().out


def test_an_edited_item_is_new_and_is_itself_again_when_the_edit_is_undone():
    bots, judge = ["b/1", "b/2", "b/3"], tourney.Command("./referee")
    assert winner(bots, judge).winner == "b/3"
    Path("b/1").write_text("9")
    assert winner(bots, judge).winner == "b/1"
    Path("b/1").write_text("1")
    paid = calls()
    assert (winner(bots, judge).winner, calls()) == ("b/3", paid)


def test_a_renamed_bot_and_one_that_keeps_a_log_resume():
    def judge(a, b):
        for bot in filter(Path.is_dir, map(Path, (a, b))):
            with (bot / "games.log").open("a") as log:
                log.write("played\n")
        return max(a, b, key=lambda bot: Path(bot).is_dir())

    Path("b/4").mkdir()
    Path("b/4/bot.py").write_text("pass")
    settings = {"algorithm": "round-robin", "deterministic": True, "cycles": 2}
    winner(tourney.read_items("b", as_paths=True), judge, **settings)
    Path("b/1").rename("b/5")
    assert winner(tourney.read_items("b", as_paths=True), judge, **settings).duels == 0


@pytest.mark.parametrize("edit", ["echo '# new' >> referee", "echo 0 > $1"], ids=["referee", "bot"])
def test_an_edit_during_the_run_stops_it_before_the_next_verdict(edit):
    write_referee("-gt", extra=f"[ $(wc -l < calls) = 5 ] && {edit}")
    with pytest.raises(ChangedError, match="changed during the run") as caught:
        winner(["b/1", "b/2", "b/3"], tourney.Command("./referee"), journal=None, epsilon=0.01)
    assert caught.value.partial.duels == 4


def test_a_performer_whose_data_changed_performs_again():
    def items(table):
        return [
            Item(name, perform=functools.partial(lambda row, case: row[case], row))
            for name, row in table.items()
        ]

    for table, best in (({"a": [2, 2], "b": [1, 1]}, "a"), ({"a": [2, 2], "b": [3, 3]}, "b")):
        assert (
            winner(items(table), lambda a, b, case: max(a, b), cases=[0, 1], deterministic=True).winner
            == best
        )


@pytest.mark.parametrize("settings", [{"epsilon": 0.1}, {"epsilon": None, "budget": 90}], ids=str)
@pytest.mark.parametrize("order", [(1, 8, 3), (8, 1, 2)], ids=str)
def test_another_concurrency_resumes_and_pays_for_nothing_twice(settings, order):
    class Seeded(Judge):
        async def __call__(self, question):
            seeds.append(question.seed)
            return Answer(
                tourney.FIRST if question.seed % 5 < 2 + question.first - question.second else tourney.SECOND
            )

    seeds = []
    for cap, concurrency in zip((20, 45, 10_000), order, strict=True):
        budget = Budget(settings.get("budget"), cost=cap)
        result = winner(
            range(6), Seeded(), **settings | {"budget": budget}, price=1, concurrency=concurrency, seed=1
        )
        assert result.cost == len(seeds) == len(set(seeds)) <= cap
    again = winner(range(6), Seeded(), **settings, price=1, concurrency=5, timeout=9, retries=1, rate=1e9)
    assert (edges(again), again.cost) == (edges(result), len(seeds))


def test_the_whole_journals_cost_is_shown():
    first, second = (winner(range(3), max, price=1, epsilon=each) for each in (0.1, 0.2))
    assert second.journal_cost == first.cost + second.cost
    assert "for the whole journal" in str(second)


def test_no_key_reaches_the_data_folder_or_a_message(data_folder, capsys, monkeypatch):
    write_referee("-gt", extra="[ $(wc -l < calls) -gt 3 ] && exit 1")
    monkeypatch.setattr(
        "sys.argv",
        ["tourney", "winner", "bots.txt", "--command", f"./referee --token {KEY}", "--retries", "0"],
    )
    assert main() == 1
    stored = [path for path in data_folder.rglob("*") if path.is_file() and path.stat().st_size]
    assert KEY not in "".join(capsys.readouterr())
    assert [(KEY.encode() in path.read_bytes(), path.stat().st_mode & 0o077) for path in stored] == [
        (False, 0)
    ]


def answers_in_a_copy():
    shutil.copy("run.db", "copy.db")
    with closing(sqlite3.connect("copy.db")) as database:
        return database.execute("SELECT count(*) FROM duels").fetchone()[0]


def test_a_slow_answer_is_in_the_file_alone_before_the_next_call():
    kept = []

    def judge(a, b):
        kept.append(answers_in_a_copy())
        time.sleep(0.06)
        return a

    winner(range(3), judge, epsilon=None, budget=4)
    assert kept == [0, 1, 2, 3]


def test_fast_answers_reach_the_file_even_while_the_judge_blocks_the_loop():
    asked = []

    async def judge(a, b):
        asked.append(a)
        while len(asked) == 6 and answers_in_a_copy() < 5:  # the suite's time-out ends a failure
            time.sleep(0.05)
        return a

    assert winner(range(3), judge, epsilon=None, budget=6).duels == 6


def test_a_network_drive_gets_no_write_ahead_log(monkeypatch):
    drive = SimpleNamespace(mountpoint=str(Path.cwd()), fstype="nfs4", opts="rw")
    monkeypatch.setattr("psutil.disk_partitions", lambda all: [drive])
    kept = []

    async def judge(a, b):
        kept.append((answers_in_a_copy(), Path("run.db-wal").exists()))
        return a

    winner(range(3), judge, epsilon=None, budget=3)
    assert kept == [(0, False), (1, False), (2, False)]


def test_a_format_1_journal_is_adopted_once_and_loses_its_key():
    """Never regenerate this fixture. It holds 12 games at 0.5 each, and a failed call that quotes the key."""
    shutil.copy(FIXTURES / "journal-format-1-command.db", "run.db")
    assert tourney.fit("run.db").duels == 12
    bots, judge = ["b/1", "b/2", "b/3"], tourney.Command(f"./referee --key {KEY}")
    with pytest.raises(tourney.InputError, match="judge has changed") as caught:
        winner(bots, tourney.Command(f"./referee --key {KEY} --strict"))
    assert KEY not in str(caught.value)
    assert Path("run.db").read_bytes() == (FIXTURES / "journal-format-1-command.db").read_bytes()
    results = [winner(bots, judge, epsilon=None, budget=2, price=0.5) for _ in range(2)]
    assert ["by name alone" in str(each) for each in results] == [True, False]
    assert (sum(row.wins for row in results[1].standings), results[1].journal_cost) == (14, 7)
    assert (calls(), KEY.encode() in Path("run.db").read_bytes()) == (2, False)
    write_referee("-lt")
    with pytest.raises(tourney.InputError, match="the program referee"):
        winner(bots, judge)
