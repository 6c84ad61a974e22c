import os
import signal
import subprocess
import sys

import pytest

pty = pytest.importorskip("pty")
termios = pytest.importorskip("termios")

# The command signals itself at a chosen step, so that no test depends on timing.
SCRIPT = """
import os, sys, threading
from tourney.cli import main

def send(*_, **__):
    os.kill(os.getpid(), {number})

{step}
sys.exit(main(sys.argv[1:]))
"""
IMPORTING = "sys.addaudithook(lambda event, details: event == 'import' and details[0] == {!r} and send())"
READING = """
import tourney.formats.columns

def endless(database, *_):
    threading.Timer(0.1, send).start()
    database.execute("SELECT sum(hash(i)) FROM range(1000000000000) AS numbers(i)")

tourney.formats.columns._load = endless
"""
WRITING = "import csv; csv.writer = send"
PREVIEWING = """
import asyncio, tourney.scenario

async def endless(_):
    threading.Timer(0.1, send).start()
    await asyncio.sleep(60)

tourney.scenario.Scenario.preview = endless
"""


@pytest.mark.parametrize(
    ("command", "step", "number"),
    [
        ("--help", IMPORTING.format("argparse"), signal.SIGINT),
        ("list", IMPORTING.format("numpy"), signal.SIGTERM),
        ("fit log.csv", READING, signal.SIGINT),
        ("export log.csv out.csv", WRITING, signal.SIGTERM),
        ("run quickstart --dry-run", PREVIEWING, signal.SIGTERM),
    ],
    ids=["help", "list", "fit", "export", "dry-run"],
)
def test_a_signal_ends_a_command_quietly_and_leaves_no_file(command, step, number, tmp_path):
    files = {"log.csv": "winner,loser\na,b\n", "out.csv": "an earlier export"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT.format(number=int(number), step=step), *command.split()],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        capture_output=True,
        timeout=30,
    )
    assert (done.returncode, done.stdout, done.stderr) == (130, b"", b"")
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_a_signal_restores_the_terminal():
    ours, theirs = pty.openpty()
    before = termios.tcgetattr(ours)
    command = [sys.executable, "-m", "tourney", "watch"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs) as process:
        try:
            shown = b""
            while b"quickstart" not in shown:
                shown += os.read(ours, 65536)
            assert termios.tcgetattr(ours) != before
            process.terminate()
            while b"\x1b[?1049l" not in shown:  # back from the alternate screen
                shown += os.read(ours, 65536)
            assert process.wait(30) == 130
            assert termios.tcgetattr(ours) == before
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
