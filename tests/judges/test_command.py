import asyncio
import json
import os
import select
import shlex
import sys
import tracemalloc

import pytest

import tourney
from tourney.core.judge import CallError, Question, Verdict
from tourney.errors import InputError, JudgeError
from tourney.judges.command import Command

pytestmark = pytest.mark.asyncio
QUESTION = Question("a", "b", (), 7)


def shell(script, cwd=None):
    return Command(["sh", "-c", script, "referee"], cwd)


@pytest.fixture
def lifeline(tmp_path):
    """A named pipe that a referee's child holds open, so it reads as ended only once that child is dead."""
    os.mkfifo(tmp_path / "lifeline")
    descriptor = os.open(tmp_path / "lifeline", os.O_RDONLY | os.O_NONBLOCK)
    yield descriptor
    os.close(descriptor)


STUBBORN = "trap '' TERM; exec 3>lifeline; sleep 60 & echo up >&3; "


async def hear(lifeline):
    assert (await asyncio.to_thread(select.select, [lifeline], [], [], 20))[0]
    return os.read(lifeline, 100)


@pytest.mark.parametrize(
    ("printed", "verdict"),
    [("first", Verdict.FIRST), (r" SECOND\r\n\n", Verdict.SECOND), ("Tie", Verdict.TIE)],
)
async def test_the_last_line_is_the_verdict_and_the_rest_is_the_reason(printed, verdict):
    answer = await shell(rf"printf 'second\nmate \033in \377 3\n{printed}'")(QUESTION)
    assert (answer.value, answer.reason) == (verdict, "second mate \ufffdin \ufffd 3")


async def test_arguments_arrive_unchanged_with_the_seed_and_no_input(tmp_path):
    referee = tmp_path / "my games" / "the referee"
    referee.parent.mkdir()
    referee.write_text(
        f"#!{sys.executable}\nimport json, os, sys\n"
        "print(json.dumps([*sys.argv[1:], os.environ['TOURNEY_SEED'], sys.stdin.read()]))\nprint('tie')"
    )
    referee.chmod(0o755)
    judge = Command("'./the referee' --fast '|'", cwd=referee.parent)
    question = Question("-rf *", "$(touch x); 'é", ({"map": "a b"},), 7)
    expected = ["--fast", "|", "-rf *", "$(touch x); 'é", '{"map": "a b"}']
    assert json.loads((await judge(question)).reason) == [*expected, "7", ""]
    assert shlex.split(judge.describe(question)) == ["./the referee", *expected]
    assert list(referee.parent.iterdir()) == [referee]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("echo first; echo no board >&2; exit 3", "status 3. Its stderr: no board"),
        ("echo first; kill -9 $$", "signal 9"),
        ("echo first wins", "printed 'first wins'"),
        ("echo skip", "printed 'skip'"),
        ("true", "printed nothing"),
    ],
)
async def test_a_failure_is_no_verdict_and_may_be_retried(script, message):
    with pytest.raises(CallError, match=message) as failure:
        await shell(script)(QUESTION)
    assert not failure.value.final


@pytest.mark.parametrize(
    ("cmd", "message"),
    [
        ("", "empty"),
        ("./absent", "not found"),
        ("./referee", "chmod"),
        ("referee", "write ./referee"),
        ("sh 'x", "quotes"),
        ("sh x | tail", "without a shell"),
    ],
)
async def test_a_command_that_cannot_run_is_refused_at_once(tmp_path, cmd, message):
    (tmp_path / "referee").touch()
    with pytest.raises(InputError, match=message):
        Command(cmd, cwd=tmp_path)


@pytest.mark.parametrize(
    ("item", "message"), [("a\0", "null byte"), ("a" * 2**22, "in files")], ids=["nul", "long"]
)
async def test_an_item_that_cannot_be_an_argument_is_not_retried(item, message):
    with pytest.raises(CallError, match=message) as failure:
        await shell("echo tie")(Question(item, "b", (), 1))
    assert failure.value.final


async def test_a_flood_of_output_is_not_kept():
    judge = shell("head -c 30000000 /dev/zero >&2; head -c 30000000 /dev/zero; echo; echo first")
    tracemalloc.start()
    try:
        answer = await judge(QUESTION)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert answer.value is Verdict.FIRST
    assert len(answer.reason) < 500
    assert peak < 10_000_000


async def test_a_child_that_holds_the_pipes_is_gone_after_the_verdict(tmp_path, lifeline):
    answer = await asyncio.wait_for(shell(STUBBORN + "echo first", tmp_path)(QUESTION), 30)
    assert answer.value is Verdict.FIRST
    assert [await hear(lifeline), await hear(lifeline)] == [b"up\n", b""]


@pytest.mark.parametrize("cancellations", [1, 2])
async def test_a_child_that_ignores_sigterm_is_gone_after_cancelling(tmp_path, lifeline, cancellations):
    call = asyncio.create_task(shell(STUBBORN + "wait", tmp_path)(QUESTION))
    assert await hear(lifeline) == b"up\n"
    for _ in range(cancellations):
        call.cancel()
        await asyncio.sleep(0)
    with pytest.raises(asyncio.CancelledError):
        await call
    assert await hear(lifeline) == b""


async def test_a_run_whose_referee_hangs_fails_and_leaves_no_child(tmp_path, lifeline):
    with pytest.raises(JudgeError):
        await tourney.winner(["a", "b"], shell(STUBBORN + "wait", tmp_path), budget=1, timeout=0.3, retries=0)
    while heard := await hear(lifeline):
        assert heard.startswith(b"up")


async def test_a_referee_finds_the_winner():
    referee = shell('if [ "$1" -gt "$2" ]; then echo first; else echo second; fi')
    assert (await tourney.winner([3, 9, -4], referee, budget=20, seed=1, concurrency=2)).winner == 9


async def test_a_key_reaches_no_message(monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "from-the-environment")
    script = 'echo "$2 $MY_API_KEY"; echo "$2 $MY_API_KEY" >&2; [ "$3" = a ] && echo first'
    judge = Command(["/bin/sh", "-c", script, "referee", "--token", "hunter22"])
    assert judge.identity == "sh"
    assert (await judge(QUESTION)).reason == "*** ***"
    assert "hunter22" not in judge.describe(QUESTION)
    with pytest.raises(CallError) as failure:
        await judge(Question("b", "a", (), 7))
    assert str(failure.value) == "sh exited with status 1. Its stderr: *** ***"


@pytest.mark.parametrize("cmd", ["sh --token hunter22 'x", "API_KEY=hunter22 sh", ["sh --token hunter22"]])
async def test_a_key_is_not_shown_when_the_command_is_refused(cmd):
    with pytest.raises(InputError) as failure:
        Command(cmd)
    assert "hunter22" not in str(failure.value)


async def test_a_program_that_could_not_start_saw_no_duel(tmp_path):
    (tmp_path / "referee").touch(0o755)
    with pytest.raises(CallError, match="could not start") as failure:
        await Command("./referee", tmp_path)(QUESTION)
    assert failure.value.unseen
