"""The report page, as a browser shows it."""

import os
import shutil
import time
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

import tourney
from tourney.api.reporting import report_html
from tourney.core.duel import ANSWERED, Duel
from tourney.core.log import MatchLog
from tourney.reports import page as pages
from tourney.results.entries import Entries
from tourney.results.standings import Standings
from tourney.storage.reading import read_journal

MARKUP = "</script><script>window.ran = 1</script><!-- <b>bold</b> $body &amp;"


@pytest.fixture(scope="module")
def chromium():
    path = shutil.which("chromium")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no chromium on the PATH.")
    return path


@pytest.fixture
def show(chromium, tmp_path):
    """Playwright holds the thread's event loop, so it lives for one test only."""
    with sync_playwright() as playwright:
        tab, problems = playwright.chromium.launch(executable_path=chromium).new_page(), []
        tab.on("pageerror", lambda error: problems.append(error))
        tab.on("console", lambda message: problems.append(message.text))

        def show(html):
            (tmp_path / "report.html").write_text(html, "utf-8")
            tab.goto((tmp_path / "report.html").as_uri())
            return tab

        yield show
        assert not problems


def page_of(duels, names, entries):
    log = MatchLog(len(names))
    for duel in duels:
        log.add_duels(duel.first, duel.second, [duel])
    rows = list(Standings(names, log.tally()))
    return pages.Page([names[0]], names, range(len(names)), rows, log.tally(), duels, entries)


def small():
    played = [(0, 1, 0, 1), (1, 0, 0, 1), (0, 1, 1, 1), (1, 0, 1, 0), (0, 1, 2, 0.5)]
    duels = [Duel(a, b, case, status=ANSWERED, score=score, reason=MARKUP) for a, b, case, score in played]
    cases = [{"topic": topic, "question": f"q({at})"} for at, topic in enumerate([MARKUP, MARKUP, "maths"])]
    outputs = {0: dict.fromkeys(range(3), MARKUP), 1: {0: "plain", 1: "a Needle", 2: "\ud800"}}
    return page_of(duels, [MARKUP, "b"], Entries(outputs=outputs, cases=cases))


def test_markup_stays_text_in_both_schemes_and_widths(show):
    tab = show(pages.page_html(small()))
    tab.locator("summary").first.click()
    assert tab.locator(".output").all_text_contents() == [MARKUP, "plain"]
    assert tab.locator("h1").text_content() == tab.locator("dd").last.text_content() == MARKUP
    assert tab.evaluate("window.ran") is None
    assert not tab.locator("b").count()
    colours = set()
    for scheme, width in (("light", 1280), ("dark", 360)):
        tab.emulate_media(color_scheme=scheme)
        tab.set_viewport_size({"width": width, "height": 800})
        assert tab.evaluate("document.documentElement.scrollWidth") <= width
        colours.add(tab.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(colours) == 2


def test_grid_filters_and_search(show):
    tab = show(pages.page_html(small()))
    assert tab.locator("#grid tbody td").all_text_contents() == ["", "70%3–1–1", "30%1–3–1", ""]
    for button, count in (("#losses", 1), ("#flips", 2), ("#all", 5)):
        tab.click(button)
        expect(tab.locator("details")).to_have_count(count)
    for query, count in (("needle", 2), ("q(2", 1), ("", 5)):
        tab.fill("#search", query)
        expect(tab.locator("details")).to_have_count(count)
    tab.get_by_label("topic").select_option("maths")
    expect(tab.locator("details")).to_have_count(1)


def test_twenty_thousand_duels_open_in_two_seconds(show):
    duels = [
        Duel(at % 8, (at + 1) % 8, at // 20, status=ANSWERED, score=at % 3 / 2, reason=f"reason {at} " * 10)
        for at in range(20_000)
    ]
    outputs = {item: {case: f"output {item} {case} " * 50 for case in range(1000)} for item in range(8)}
    tab = show(pages.page_html(page_of(duels, list("abcdefgh"), Entries(outputs=outputs))))
    expect(tab.locator("#count")).to_have_text("20,000 of 20,000 listed")

    def seconds():
        start = time.perf_counter()
        tab.reload()
        return time.perf_counter() - start

    assert any(seconds() < 2 for _ in range(5))  # other tests share the processor


def test_a_capped_list_says_so_and_keeps_the_flips(monkeypatch):
    monkeypatch.setattr(pages, "MOST_DUELS", 2)
    html = pages.page_html(replace(small(), duels=small().duels[::-1]))
    assert "lists 2 of 5 duels" in html
    assert '"duels":[[4,' in html
    assert "75% (4)" in html


def test_every_source_gives_a_page(tmp_path):
    journal = tmp_path / "run.db"
    result = tourney.best(["a", "bb", "<i>"], lambda a, b: max(a, b, key=len), budget=30, journal=journal)
    stored = read_journal(journal)
    for source in (result, stored, tourney.fit(journal), tourney.fit([("a", "<i>"), ("<i>", "c")])):
        html = report_html(source)
        assert "Head to head" in html
        assert "<i>" not in html
    assert "has not ended" in report_html(stored._replace(record=replace(stored.record, ending=None)))
    assert "&lt;i&gt;" in result._repr_html_()
    assert "<script" not in result._repr_html_()
