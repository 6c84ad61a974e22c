"""The run screen under load. It draws in full to a pseudo-terminal, in a process of its own."""

import asyncio
import fcntl
import json
import os
import pty
import resource
import select
import struct
import subprocess
import sys
import termios
import time

import numpy as np

from benchmarks.common import header, row

SECONDS = 8
ITEMS = 1000
CLOSED = b"\x1b[?1049l"
FRAME_END = b"\x1b[?2026l"
CAN_SYNCHRONISE = b"\x1b[?2026;2$y"  # a terminal that says so gets each frame's end marked


def _tournament(algorithm):
    from tourney import Tournament
    from tourney.core.budget import Budget
    from tourney.models import BradleyTerry

    model = BradleyTerry(np.random.default_rng(0).normal(size=ITEMS).tolist())
    goal = "rank" if algorithm == "certified" else "winner"
    return Tournament(model, algorithm=algorithm, goal=goal, seed=0, budget=Budget(10**12))


async def _child(algorithm, seconds, duels):
    """Unwatched for so many seconds, or watched for so many duels."""
    tournament = _tournament(algorithm)
    if duels:
        from tourney.tui.app import TourneyApp
        from tourney.tui.screens.run import RunScreen
        from tourney.tui.sources import LiveSource

        source = LiveSource(lambda _: tournament, "benchmark")
        source.set_pace(None)
        app = TourneyApp(RunScreen(source))
        showing = asyncio.create_task(app.run_async())
        while (now := tournament.snapshot()).state != "ended" and now.duels < duels:
            await asyncio.sleep(0.05)
        app.exit()
        await showing
    else:
        asyncio.get_running_loop().call_later(seconds, tournament.stop)
        await tournament.run()
        now = tournament.snapshot()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(json.dumps({"duels": now.duels, "seconds": now.seconds, "peak": peak}))


class Terminal:
    def __init__(self, size, *arguments):
        self.screen, inside = pty.openpty()
        fcntl.ioctl(inside, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        settings = {"TERM": "xterm-256color", "COLUMNS": str(size[0]), "LINES": str(size[1])}
        self.process = subprocess.Popen(
            [sys.executable, *arguments],
            stdin=inside,
            stdout=subprocess.PIPE,
            stderr=inside,
            env=os.environ | settings,
        )
        self.frames = 0

    def read(self, seconds, until=None):
        """How long it took for `until` to be drawn, or `seconds`."""
        began, drawn = time.perf_counter(), bytearray()
        while (left := began + seconds - time.perf_counter()) > 0 and self.process.poll() is None:
            if select.select([self.screen], [], [], min(left, 0.05))[0]:
                drawn += os.read(self.screen, 1 << 16)
                if until and until in drawn[-(1 << 17) :]:
                    break
        self.frames += drawn.count(FRAME_END)
        return time.perf_counter() - began

    def press(self, key):
        os.write(self.screen, key)

    def finish(self):
        self.read(60)
        os.close(self.screen)
        return self.process.communicate()[0]


def _play(algorithm, seconds=0, duels=0, size=(80, 24)):
    arguments = ("-m", "benchmarks.tui", algorithm, str(seconds), str(duels))
    return Terminal(size, *arguments)


def flat_out(scale):
    """1,000 items with the engine flat out. A key's time runs from its byte to the redrawn header."""
    header(
        "Run",
        "Terminal",
        "Key, median",
        "Key, worst",
        "Redraws a second",
        "Speed",
        "Peak memory",
        "Unwatched",
    )
    seconds = SECONDS * scale
    for algorithm in "certified", "round-robin":
        alone = json.loads(_play(algorithm, seconds).finish())
        for size in (80, 24), (160, 48):
            terminal = _play(algorithm, duels=alone["duels"], size=size)
            terminal.read(20, until=b"RUNNING")
            terminal.press(CAN_SYNCHRONISE)
            took = terminal.read(60, until=CLOSED)
            watched = json.loads(terminal.finish())
            speed = (watched["duels"] / watched["seconds"]) / (alone["duels"] / alone["seconds"])
            keys = _key_times(algorithm, size)
            row(
                algorithm,
                "×".join(map(str, size)),
                f"{np.median(keys):.0f} ms",
                f"{max(keys):.0f} ms",
                f"{terminal.frames / took:.0f}",
                f"{speed:.0%}",
                f"{watched['peak']:.0f} MB",
                f"{alone['peak']:.0f} MB",
            )


def _key_times(algorithm, size):
    terminal, times = _play(algorithm, duels=10**12, size=size), []
    terminal.read(20, until=b"RUNNING")
    for _ in range(8):
        terminal.read(0.3)
        terminal.press(b"p")
        times.append(1000 * terminal.read(5, until=b"PAUSED"))
        terminal.press(b"p")
        terminal.read(5, until=b"RUNNING")
    terminal.process.terminate()
    terminal.finish()
    return times


def first_paint(scale):
    """From starting the process to the first screen: the median of five."""
    header("Command", "First paint")
    for arguments, words in (["watch", "cup"], b"RUNNING"), (["watch"], b"quickstart"):
        times = []
        for _ in range(5):
            terminal = Terminal((160, 48), "-m", "tourney", *arguments)
            times.append(terminal.read(20, until=words))
            terminal.process.kill()
            terminal.finish()
        row(f"`tourney {' '.join(arguments)}`", f"{np.median(times):.2f} s")


PARTS = [flat_out, first_paint]

if __name__ == "__main__":
    asyncio.run(_child(sys.argv[1], float(sys.argv[2]), int(sys.argv[3])))
