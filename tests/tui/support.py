"""Reading a screen as text, waiting for it, and keeping it as a snapshot or a picture."""

import asyncio
import html
import os
import re
import subprocess
from pathlib import Path

from rich.cells import cell_len

SNAPSHOTS = Path(__file__).with_name("snapshots")
TEXT_RUN = re.compile(r'<text [^>]*\bx="([\d.]+)"[^>]*-line-(\d+)\)">([^<\n]*)</text>')
BRAILLE_RUN = re.compile(r'<text (class="[^"]*") x="([\d.]+)"([^>]*)>([^<]*[\u2800-\u28ff][^<]*)</text>')
CELL_WIDTH = 12.2


def text_of(app):
    """The screen's lines, read back from its screenshot. Runs of blanks are not in that, so x gives the column."""
    lines = [""] * app.size.height
    for x, y, text in TEXT_RUN.findall(app.export_screenshot(simplify=True)):
        line = lines[int(y)]
        blanks = " " * (round(float(x) / CELL_WIDTH) - cell_len(line))
        lines[int(y)] = line + blanks + html.unescape(text).replace("\xa0", " ")
    return "".join(line.rstrip() + "\n" for line in lines)


def place_of(app, words):
    """The cell at which the words first appear."""
    y, line = next((y, line) for y, line in enumerate(text_of(app).splitlines()) if words in line)
    return cell_len(line[: line.index(words)]), y


async def until(condition, seconds=30):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.02)


async def sees(app, *words):
    def all_shown():
        text = text_of(app)
        return all(word in text for word in words)

    try:
        await until(all_shown)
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


def _cell_by_cell(run):
    """The picture's font has wider braille than a terminal's, so a curve would overrun its chart."""
    style, x, rest, text = run.groups()
    rest = re.sub(r' textLength="[^"]*"', "", rest)
    return "".join(
        f'<text {style} x="{float(x) + CELL_WIDTH * cell:.1f}"{rest}>{html.escape(character)}</text>'
        for cell, character in enumerate(html.unescape(text))
    )


def save_png(app, path):
    """A picture to look at. It needs rsvg-convert."""
    svg = app.export_screenshot().replace("Fira Code", "DejaVu Sans Mono")
    svg = BRAILLE_RUN.sub(_cell_by_cell, svg)
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    subprocess.run(["rsvg-convert", "-o", str(path)], input=svg.encode(), check=True)
