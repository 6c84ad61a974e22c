"""Reading a screen as text, waiting for it, and keeping it as a snapshot or a picture."""

import asyncio
import os
import subprocess
from pathlib import Path

SNAPSHOTS = Path(__file__).with_name("snapshots")


def text_of(app):
    return "\n".join(strip.text.rstrip() for strip in app.screen._compositor.render_strips()) + "\n"


async def until(condition, seconds=30):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.02)


async def sees(app, *words):
    try:
        await until(lambda: all(word in text_of(app) for word in words))
    except TimeoutError:
        raise AssertionError(f"Not all of {words} are on the screen:\n{text_of(app)}") from None


async def matches_snapshot(app, name):
    """Wait until the screen reads as snapshots/NAME.txt. TOURNEY_UPDATE_SNAPSHOTS=1 rewrites that file."""
    path = SNAPSHOTS / f"{name}.txt"
    if os.environ.get("TOURNEY_UPDATE_SNAPSHOTS") == "1":
        await asyncio.sleep(2)  # for fits and redraws to settle
        SNAPSHOTS.mkdir(exist_ok=True)
        path.write_text(text_of(app), encoding="utf-8")
    expected = path.read_text(encoding="utf-8")
    try:
        await until(lambda: text_of(app) == expected, seconds=15)
    except TimeoutError:
        assert text_of(app) == expected


def save_png(app, path):
    """A picture to look at. It needs rsvg-convert."""
    svg = app.export_screenshot().replace("Fira Code", "DejaVu Sans Mono")
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    subprocess.run(["rsvg-convert", "-o", str(path)], input=svg.encode(), check=True)
