"""What answers cost: bars for each model, or lines over a parameter that the models vary."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tourney.experiment.figures_style import Theme, brief, pages, panels, scale, spans_decades
from tourney.experiment.report_summary import Group, Summary, labelled

BESIDE: dict[str, Any] = {"textcoords": "offset points", "va": "center", "size": 7}
_LABEL = "Mean duels"


def swept_key(groups: Sequence[Group]) -> str | None:
    """The numeric key that every model varies over the most values."""
    values = [group.summaries[0].model_values for group in groups]
    sizes = {
        key: len({each[key] for each in values})
        for key in values[0]
        if all(type(each.get(key)) in (int, float) for each in values)
    }
    return max((key for key in sizes if sizes[key] > 1), key=sizes.__getitem__, default=None)


def cost_bars(groups: Sequence[Group], theme: Theme) -> Figure:
    height = 0.5 + 0.22 * max(len(group.summaries) for group in groups)
    figure, grid = panels(len(groups), height, across=2, sharex=True)
    means = [each.measures["duels"].mean for group in groups for each in group.summaries]
    log = spans_decades(means)
    for axes, group in zip(grid, groups, strict=True):
        for place, each in enumerate(group.summaries):
            duels = each.measures["duels"]
            colour, end = theme.colour(each.algorithm), max(duels.mean, duels.high)
            filling = {"fc": "white", "hatch": "/////"} if each.capped else {"fc": colour}
            axes.barh(place, duels.mean, 0.68, ec=colour, lw=0.6, **filling)  # type: ignore[arg-type]
            axes.plot([max(duels.low, 0), duels.high], [place, place], color="0.15", lw=0.9)
            label = "≥" * bool(each.capped) + brief(duels.mean) + _failing(each, ", ")
            axes.annotate(label, (end, place), (3, 0), **BESIDE)
        name_rows(axes, group, theme)
        scale(axes, "x", log=log)
        axes.set_xmargin(0.14)
    if log:  # a bar has no zero to start from, so all start at a power of ten
        grid[0].set_xlim(left=10 ** math.floor(math.log10(min(means) / 2)))
    capped = any(each.capped for group in groups for each in group.summaries)
    caption = f"{_LABEL}, with 95% intervals" + " (hatched: cut short by a cap)" * capped
    figure.supxlabel(caption, size=8)
    return figure


def _failing(cell: Summary, before: str = "") -> str:
    """A cheap answer is no bargain if it is wrong more often than δ allows."""
    return f"{before}{cell.measures['failure'].mean:.0%} wrong" if cell.verdict == "above" else ""


def name_rows(axes: Axes, group: Group, theme: Theme) -> None:
    """One row an algorithm, the first on top."""
    names = [theme.name(each.algorithm) for each in group.summaries]
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x")
    theme.title(axes, group.title)


def cost_lines(groups: Sequence[Group], key: str, theme: Theme) -> Iterator[Figure]:
    families: dict[str, dict[str, list[Summary]]] = {}
    for group in groups:
        for each in group.summaries:
            rest = {name: value for name, value in each.model_values.items() if name != key}
            title = labelled(each.model, rest | ({"budget": each.budget} if each.budget else {}))
            families.setdefault(title, {}).setdefault(each.algorithm, []).append(each)
    return (_line_panels(dict(page), key, theme) for page in pages(list(families.items())))


def _line_panels(families: dict[str, dict[str, list[Summary]]], key: str, theme: Theme) -> Figure:
    everything = [each for lines in families.values() for points in lines.values() for each in points]
    log = spans_decades([each.measures["duels"].mean for each in everything])
    figure, grid = panels(len(families), 2.8, sharey=True)
    for axes, (title, lines) in zip(grid, families.items(), strict=True):
        for algorithm, points in lines.items():
            _line(axes, sorted(points, key=lambda each: each.model_values[key]), key, algorithm, theme)
        ticks = sorted({each.model_values[key] for points in lines.values() for each in points})
        scale(axes, "y", log=log)
        if ticks[0] > 0 and ticks[-1] >= 8 * ticks[0]:
            scale(axes, "x", log=True)
        ticks = ticks[:: math.ceil(len(ticks) / 8)]
        axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
        axes.tick_params(axis="x", which="minor", length=0)
        theme.title(axes, title)
        axes.set_xlabel(theme.name(key))
        axes.set_xmargin(0.1)
        axes.grid(axis="y")
    low, high = grid[0].get_ylim()
    grid[0].set_ylim(10 ** math.floor(math.log10(low)) if log else 0, high)
    figure.supylabel(_LABEL + " (hollow: capped)" * any(each.capped for each in everything), size=8)
    theme.legend(figure)
    return figure


def _line(axes: Axes, points: Sequence[Summary], key: str, algorithm: str, theme: Theme) -> None:
    line = theme.line(algorithm, marked=True)
    x, duels = [each.model_values[key] for each in points], [each.measures["duels"] for each in points]
    axes.plot(x, [each.mean for each in duels], **line)
    # On a log axis, a band that reached zero would have no end.
    lows = [max(each.low, each.mean / 10) for each in duels]
    axes.fill_between(x, lows, [each.high for each in duels], color=line["color"], alpha=0.18, lw=0)
    for at, each, point in zip(x, duels, points, strict=True):
        if label := _failing(point):
            axes.annotate(label, (at, each.mean), (0, -8), ha="center", color=line["color"], **BESIDE)
        if point.capped:
            axes.plot(at, each.mean, marker=line["marker"], color=line["color"], mfc="white", ms=4.5)
