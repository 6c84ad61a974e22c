"""Curves in braille dots, two across and four down to a cell, with labelled axes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike

from tourney.tui.widgets.line_panel import Line

SHADED = " shaded"
_BLANK = 0x2800
_BITS = np.array([[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]])


@dataclass(frozen=True)
class Curve:
    x: ArrayLike
    y: ArrayLike
    ink: str
    dotted: bool = False
    unbroken: bool = False
    """Whether its dots stay in a cell that a later curve takes."""


def row_of(value: float, low: float, high: float, height: int) -> int:
    """Where a value lies in a plot of this range and height."""
    return round((high - value) * ((4 * (height - 1) - 1) / (high - low))) // 4


def plot(
    curves: Sequence[Curve],
    ticks: Mapping[float, str],
    duels: int,
    width: int,
    height: int,
    band: tuple[Curve, Curve] | None = None,
) -> list[Line]:
    """`ticks` label the y axis and give its range. Later curves lie on top.

    Cells between the lower and upper curve of `band` have SHADED added to the name of their ink.
    """
    margin = max(map(len, ticks.values()))
    columns, rows = width - margin - 1, height - 1
    if columns < 2 or rows < 1:
        return []
    low, high = min(ticks), max(ticks)
    dots_per_unit = (4 * rows - 1) / (high - low)
    across = np.arange(2 * columns)
    down = np.arange(4 * rows)[:, None]
    codes, owners = np.zeros((rows, columns), dtype=np.int64), np.zeros((rows, columns), dtype=np.int64)
    kept = np.zeros_like(codes)
    for number, curve in enumerate(curves):
        y = np.interp(across * duels / across[-1], np.asarray(curve.x, float), np.asarray(curve.y, float))
        depth = np.rint((high - y) * dots_per_unit)
        before = np.append(depth[0], depth[:-1])
        if curve.dotted:
            dots = (down == depth) & (across % 2 == 0)
        else:
            dots = (down >= np.minimum(before, depth)) & (down <= np.maximum(before, depth))
        cells = np.einsum("rycx,yx->rc", dots.reshape(rows, 4, columns, 2), _BITS)
        if curve.unbroken:
            kept |= cells
        codes, owners = np.where(cells, cells | kept, codes), np.where(cells, number, owners)
    inks = [curve.ink + shade for shade in ("", SHADED) for curve in curves]
    if band:
        x = (np.arange(columns) + 0.5) * duels / columns
        y = high - (4 * np.arange(rows)[:, None] + 1.5) / dots_per_unit
        bottom, top = (np.interp(x, np.asarray(edge.x, float), np.asarray(edge.y, float)) for edge in band)
        owners += len(curves) * ((bottom <= y) & (y <= top))
    labels = {row_of(value, low, high, height): label for value, label in ticks.items()}
    lines = []
    for row in range(rows):
        line = [(labels.get(row, "").rjust(margin), "muted"), ("┤" if row in labels else "│", "faint")]
        text, start = "".join([chr(_BLANK + code) if code else " " for code in codes[row].tolist()]), 0
        for owner, run in groupby(owners[row].tolist()):
            end = start + len(list(run))
            line.append((text[start:end], inks[owner]))
            start = end
        lines.append(line)
    end_label = f" duel {duels:,}"
    axis = "└" + "─" * (columns - len(end_label))
    return [*lines, [(" " * margin + axis, "faint"), (end_label, "muted")]]
