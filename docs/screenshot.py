"""Make the README's picture: `python docs/screenshot.py` rewrites screenshot.svg beside this file."""

import asyncio
import html
import re
from pathlib import Path

from tourney.scenario import load
from tourney.tui.app import TourneyApp
from tourney.tui.screens.run import RunScreen
from tourney.tui.sources import LiveSource

SCENARIO, STEPS, SIZE = "cup", 10, (160, 48)
CELL = 12.2
BRAILLE_RUN = r'<text (class="[^"]*") x="([\d.]+)" (y="[\d.]+")[^>]*>([^<]*[\u2800-\u28ff][^<]*)</text>'


def _dot_by_dot(run: re.Match[str]) -> str:
    """Braille comes from a wider font, so each character gets a place of its own."""
    style, x, y, text = run.groups()
    return "".join(
        f'<text {style} x="{float(x) + CELL * index:.1f}" {y}>{html.escape(character)}</text>'
        for index, character in enumerate(html.unescape(text))
        if not character.isspace()
    )


async def main() -> None:
    source = LiveSource(lambda _: load(SCENARIO).tournament(paused=True), SCENARIO)
    app = TourneyApp(RunScreen(source))
    async with app.run_test(size=SIZE) as pilot:
        await pilot.press(*"s" * STEPS)
        await pilot.pause(2)  # for the standings to be fitted
        svg = app.export_screenshot(title=f"tourney watch {SCENARIO}", simplify=True)
    # The picture must stand alone, so it uses the reader's own fonts and fetches none.
    svg = re.sub(r"@font-face \{.*?\}|<!--.*?-->", "", svg, flags=re.DOTALL)
    svg = svg.replace("Fira Code, monospace", "'DejaVu Sans Mono', Menlo, Consolas, monospace")
    svg = svg.replace("font-size: 20px", "font-size: 20.26px")  # those fonts then fill a cell exactly
    svg = re.sub(BRAILLE_RUN, _dot_by_dot, svg)
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1)
    Path(__file__).with_name("screenshot.svg").write_text(svg, encoding="utf-8")


asyncio.run(main())
