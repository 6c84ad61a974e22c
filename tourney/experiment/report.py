"""An experiment's findings: on the terminal, as JSON, and as files beside its runs."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from tourney.experiment.report_summary import Group, Summary, groups
from tourney.experiment.report_tables import Sheet, facts, further_sheets, legend, main_sheets, notes
from tourney.experiment.store import Results
from tourney.formats.writers import markdown_text, replacing, write_csv
from tourney.stats.comparison import Estimate
from tourney.text import printable

_IN_FULL, _MOST_ROWS = 12, 72  # the terminal shows every table up to the first, and no rows past the second
_TEST_COLUMNS = ["model", "budget", "measure", "algorithm", "baseline", *Estimate._fields, "t", "p"]


def report(results: Results) -> "Report":
    return Report(groups(results))


@dataclass(frozen=True)
class Report:
    groups: Sequence[Group]

    def print(self, console: Console) -> None:
        if not self.groups:
            console.print("No run has finished.")
            return
        in_full = sum(len(group.summaries) for group in self.groups) <= _IN_FULL
        rows = 0
        for shown, group in enumerate(self.groups):
            if rows >= _MOST_ROWS:
                console.print(Text(f"These are the first {shown} of {len(self.groups):,} tables."))
                break
            rows += len(group.summaries)
            console.print(Text.assemble((printable(group.title), "bold"), f": {facts(group)}"))
            for sheet in (*main_sheets(group), *(further_sheets(group) if in_full else ())):
                if sheet.title:
                    console.print(Text(f"\n{sheet.title}", style="italic"))
                console.print(_table(sheet, ruled=in_full))
            for note in notes(group):
                console.print(Text(printable(note)))
            console.print()
        console.print(Text(legend(self.groups)))
        if not in_full:
            console.print(Text("report.md has every table, with the error analysis and the paired t-tests."))

    def to_json(self) -> dict[str, Any]:
        """What the runs cannot give is None."""
        cells = [
            _identity(each)
            | {"model_values": each.model_values, "algorithm_values": each.algorithm_values}
            | {"measures": {name: _known(value._asdict()) for name, value in each.measures.items()}}
            for each in self._summaries()
        ]
        return {"cells": cells, "tests": list(self._tests())}

    def write(self, folder: Path) -> list[Path]:
        """Write summary.csv, tests.csv and report.md, and return their paths."""
        paths = [folder / name for name in ("summary.csv", "tests.csv", "report.md")]
        rows = list(self._measures())
        header = list(dict.fromkeys(key for row in rows for key in row))
        with replacing(paths[0]) as draft:
            write_csv(header, ([row.get(key) for key in header] for row in rows), draft)
        with replacing(paths[1]) as draft:
            write_csv(_TEST_COLUMNS, (list(test.values()) for test in self._tests()), draft)
        with replacing(paths[2]) as draft:
            draft.write_text("\n\n".join(self._markdown()) + "\n", encoding="utf-8", newline="\n")
        return paths

    def _summaries(self) -> Iterator[Summary]:
        return (each for group in self.groups for each in group.summaries)

    def _measures(self) -> Iterator[dict[str, Any]]:
        for each in self._summaries():
            varied = {f"model.{key}": value for key, value in each.model_values.items()}
            varied |= {f"algorithm.{key}": value for key, value in each.algorithm_values.items()}
            for name, estimate in each.measures.items():
                if estimate.runs:
                    yield _identity(each) | {"measure": name} | _known(estimate._asdict()) | varied

    def _tests(self) -> Iterator[dict[str, Any]]:
        for group in self.groups:
            for test in group.tests:
                place = (group.model, group.budget, test.measure, test.algorithm, test.baseline)
                yield _known(
                    dict(zip(_TEST_COLUMNS, (*place, *test.difference, test.t, test.p), strict=True))
                )

    def _markdown(self) -> Iterator[str]:
        yield "# Results"
        yield legend(self.groups)
        for group in self.groups:
            yield f"## {markdown_text(group.title)}"
            yield f"{facts(group)}."
            yield from map(_markdown_table, main_sheets(group))
            yield from map(markdown_text, notes(group))
            for sheet in further_sheets(group):
                yield f"### {sheet.title}"
                yield _markdown_table(sheet)


def _identity(summary: Summary) -> dict[str, Any]:
    names = ("model", "algorithm", "budget", "delta", "verdict", "capped", "runs")
    return {name: getattr(summary, name) for name in names}


def _known(values: dict[str, Any]) -> dict[str, Any]:
    return {key: None if isinstance(v, float) and math.isnan(v) else v for key, v in values.items()}


def _table(sheet: Sheet, *, ruled: bool) -> Table:
    table = Table(
        box=box.SIMPLE_HEAD if ruled else None,
        show_edge=False,
        pad_edge=False,
        padding=(0, 1 if ruled else 2, 0, 0),
        header_style="" if ruled else "underline",
    )
    table.add_column(sheet.header[0], overflow="fold")
    for title in sheet.header[1:]:
        table.add_column(title, justify="right", no_wrap=True)
    for row in sheet.rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table


def _markdown_table(sheet: Sheet) -> str:
    header, *rows = (f"| {' | '.join(map(markdown_text, row))} |" for row in (sheet.header, *sheet.rows))
    return "\n".join([header, "|:---|" + "---:|" * (len(sheet.header) - 1), *rows])
