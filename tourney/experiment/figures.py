"""An experiment's figures, each as PNG and PDF."""

import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from tourney.errors import InputError, suggest
from tourney.experiment.figures_cost import BESIDE, cost_bars, cost_lines, name_rows, swept_key
from tourney.experiment.figures_style import Theme, pages, panels, save, scale, spans_decades
from tourney.experiment.report_summary import Group, groups, labelled
from tourney.experiment.store import Results
from tourney.models import Model
from tourney.stats.bradley_terry import Z95
from tourney.stats.metrics import true_ranks

KINDS = ("cost", "curves", "box", "heatmap")
_HEAT_ITEMS = 300
_AXES = {
    "duels": "Duels",
    "recovery": "Recovery",
    "true_rank": "True rank of reported winner",
    "reported_rank": "Reported rank of true winner",
    "regret": "Cumulative regret",
    "inversions": "Share of pairs inverted",
}


def draw(
    results: Results,
    folder: Path,
    kinds: Sequence[str] | None = None,
    models: Mapping[str, Model] | None = None,
) -> list[Path]:
    """Draw `kinds`, or those that fit, and return the files. `models` maps titles to the heat map's models."""
    for kind in kinds or ():
        if kind not in KINDS:
            raise InputError(f"There is no figure {kind!r}. {suggest(kind, KINDS)}")
    found, models = groups(results, tested=False), models or {}
    if not found:
        return []
    if kinds is None:
        kinds = [kind for kind in KINDS if kind != "cost" or any(group.costs for group in found)]
    algorithms = [labelled(cell.algorithm, cell.algorithm_values) for cell in results.cells]
    names = [name for model in models.values() for name in (model.names or ())[:_HEAT_ITEMS]]
    theme = Theme(algorithms, "".join([*algorithms, *(group.title for group in found), *models, *names]))
    figures = {
        "cost": _costs(found, theme),
        "curves": _curves(results, found, theme),
        "box": (_boxes(results, page, theme) for page in pages(found)),
        "heatmap": (_heat_maps(page, theme) for page in pages(list(models.items()))),
    }
    paths = []
    with theme.applied():
        for kind in dict.fromkeys(kinds):
            for number, figure in enumerate(figures[kind], start=1):
                paths += save(figure, folder / (kind if number == 1 else f"{kind}-{number}"))
    return paths


def _costs(found: Sequence[Group], theme: Theme) -> Iterator[Figure]:
    if key := swept_key(found):
        yield from cost_lines(found, key, theme)
    else:
        yield from (cost_bars(page, theme) for page in pages(found))


def _curves(results: Results, found: Sequence[Group], theme: Theme) -> Iterator[Figure]:
    """One figure a model, at its largest budget."""
    by_budget = sorted(found, key=lambda group: group.budget or math.inf)
    largest = {labelled(group.model, group.summaries[0].model_values): group for group in by_budget}
    for group in largest.values():
        traced = {each.algorithm: c for each in group.summaries if (c := results.curves(each.cell))}
        if not traced:
            continue
        last = "inversions" if any(each.ranks for each in group.summaries) else "regret"
        figure, grid = panels(4, 2.1, sharex=True)
        log = spans_decades([curves["duel"][-1] for curves in traced.values()])
        for axes, name in zip(grid, ("recovery", "true_rank", "reported_rank", last), strict=True):
            for algorithm, curves in traced.items():
                line, reach = theme.line(algorithm, marked=False), Z95 * curves[f"{name}_se"]
                axes.plot(curves["duel"], curves[name], **line)
                band = curves[name] - reach, curves[name] + reach
                axes.fill_between(curves["duel"], *band, color=line["color"], alpha=0.16, lw=0)
            scale(axes, "x", log=log)
            top = axes.get_ylim()[1]
            axes.set_ylim(1 if name.endswith("rank") else 0, min(top, 1.02) if name == "recovery" else top)
            axes.set(ylabel=_AXES[name], xmargin=0)
            axes.grid(axis="y")
            axes.locator_params(axis="y", integer=name.endswith("rank"), nbins=6, steps=[1, 2, 5, 10])
        for axes in grid[2:]:
            axes.set_xlabel("Duels")
        figure.align_ylabels()
        figure.suptitle(f"{theme.name(group.title)}: means with 95% bands", size=8.5)
        theme.legend(figure)
        yield figure


def _boxes(results: Results, page: Sequence[Group], theme: Theme) -> Figure:
    headlines = {group.headline for group in page}
    name = headlines.pop() if len(headlines) == 1 and "recovery" not in headlines else "true_rank"
    rows = {tuple(each.algorithm for each in group.summaries) for group in page}
    alike = len(rows) == 1
    height = 0.5 + 0.22 * max(map(len, rows))
    figure, grid = panels(len(page), height, across=3 if alike else 2, sharex=True, sharey=alike)
    means = [each.measures[name].mean for group in page for each in group.summaries]
    for axes, group in zip(grid, page, strict=True):
        for place, each in enumerate(group.summaries):
            values, colour = results.column(each.cell, name), theme.colour(each.algorithm)
            edge = {"color": colour, "lw": 0.9}
            axes.boxplot(
                values[~np.isnan(values)],
                positions=[place],
                orientation="horizontal",
                widths=0.62,
                whis=(5, 95),
                showfliers=False,
                showmeans=True,
                patch_artist=True,
                manage_ticks=False,
                boxprops={"fc": (colour, 0.35), "ec": colour, "lw": 0.9},
                whiskerprops=edge,
                capprops=edge,
                medianprops={"color": colour, "lw": 1.8, "solid_capstyle": "butt"},
                meanprops={"marker": "o", "mfc": "white", "mec": "0.15", "ms": 2.8, "mew": 0.6},
            )
            if each.capped and name == "duels":
                axes.annotate("capped", (values.max(), place), (5, 0), **BESIDE)
        name_rows(axes, group, theme)
        scale(axes, "x", log=name == "duels" and spans_decades(means))
        if name == "true_rank":
            axes.locator_params(axis="x", integer=True, min_n_ticks=1)
    figure.supxlabel(f"{_AXES[name]}\nBox: quartiles. Whiskers: 5% to 95%. Circle: mean.", size=8)
    return figure


def _heat_maps(page: Sequence[tuple[str, Model]], theme: Theme) -> Figure:
    figure, grid = panels(len(page), {1: 3.3, 2: 2.7, 4: 2.7}.get(len(page), 1.9))
    figure.set_layout_engine("compressed")
    images = []
    for axes, (title, model) in zip(grid, page, strict=True):
        order = np.argsort(true_ranks(model.margin, model.n, model.order), kind="stable")
        shown = order[np.linspace(0, model.n - 1, min(model.n, _HEAT_ITEMS)).round().astype(int)]
        extent = (0.5, model.n + 0.5, model.n + 0.5, 0.5)
        chances = 0.5 + np.asarray(model.margin(shown[:, None], shown))
        images.append(axes.imshow(chances, cmap="RdBu", extent=extent, interpolation="nearest"))
        if model.names and model.n <= 25 // min(len(page), 3):
            ticks, names = range(1, model.n + 1), [theme.name(model.names[item]) for item in order]
            axes.set_xticks(ticks, names, rotation=45, ha="right", rotation_mode="anchor")
            axes.set_yticks(ticks, names)
        else:
            ranks = sorted({1, *np.linspace(0, model.n, 6)[1:].round().astype(int).tolist()} - {0})
            axes.set(xticks=ranks, yticks=ranks, xlabel="True rank")
            if axes.get_subplotspec().is_first_col():  # type: ignore[union-attr]
                axes.set_ylabel("True rank")
        theme.title(axes, title)
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)
    reach = max(0.01, *(float(np.abs(np.asarray(image.get_array()) - 0.5).max()) for image in images))
    for image in images:
        image.set_norm(Normalize(0.5 - reach, 0.5 + reach))
    bar = figure.colorbar(images[0], ax=grid, label="P(row beats column)", aspect=25)
    bar.outline.set_linewidth(0)
    return figure
