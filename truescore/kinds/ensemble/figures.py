"""The ensemble audit's figures. Each takes the results and a width."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from truescore.kinds.ensemble.results import EnsembleResults
from truescore.kinds.ensemble.units import Units
from truescore.render.figures.canvas import FONT_SIZE, WIDE, Mark, frame, shortened
from truescore.render.figures.palette import BLUE, INK, MUTED, ORANGE
from truescore.render.figures.rows import Point, row_plot
from truescore.render.numbers import count, fixed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_NAMED = 24


def averaging(results: EnsembleResults, width: int) -> Figure:
    """What averaging leaves of one judge's error, and what it would leave if none were shared."""
    common, judges = results.geometry.common_mode, len(results.panel)
    left = common.value or 0
    one = left + (results.geometry.disagreement.value or 0)
    bars = {
        "One judge, on average": one,
        f"The mean of these {count(judges)}": left,
        "If their errors were independent": one / judges,
    }
    figure, axes = frame(width, 138, 14 if width < WIDE else 100, right=14 if width < WIDE else 100)
    axes.barh(range(3), list(bars.values()), height=0.34, color=[MUTED, BLUE, MUTED], alpha=0.6)
    if common.low is not None and common.high is not None:
        axes.hlines(1, common.low, common.high, color=INK, linewidth=1.8)
    for row, (name, value) in enumerate(bars.items()):
        axes.text(0, row - 0.27, f"{name}: {Units(results).variance(value)}")
    axes.set(ylim=(2.4, -0.7), yticks=[], xlabel="Error variance")
    axes.spines["left"].set_visible(False)
    return figure


def picking(results: EnsembleResults, width: int) -> Figure:
    rows = results.best_of_k
    k = [row.k for row in rows]
    quality = np.array([row.picked_quality for row in rows]) - rows[0].picked_quality
    excess = np.array([row.excess.value for row in rows], dtype=float)
    curves = {
        Mark(ORANGE, "", label="By its score", dashes="--"): quality + excess,
        Mark(BLUE, "", label="By the reference"): quality,
    }
    figure, axes = frame(width, 170, 60, list(curves))
    for mark, values in curves.items():
        axes.plot(k, values, linestyle=mark.dashes, **mark.style())
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    axes.set(xlabel="Candidates searched", ylabel="Gain from picking")
    axes.grid(axis="y")
    return figure


def best_of_k(results: EnsembleResults, width: int) -> Figure:
    rows = results.best_of_k
    k = [row.k for row in rows]
    curves = {
        Mark(BLUE, "o" if len(k) <= 32 else "", label="Observed excess"): [
            r.excess.value for r in rows
        ]
    }
    if rows[0].excess_bound is not None:
        curves[Mark(ORANGE, "", label="Plug-in √(2v log K)", dashes="--")] = [
            r.excess_bound for r in rows
        ]
        curves[Mark(MUTED, "", label="Plug-in variance only", dashes=":")] = [
            r.variance_bound for r in rows
        ]
    figure, axes = frame(width, 260, 60, list(curves))
    low, high = np.array([(row.excess.low, row.excess.high) for row in rows], dtype=float).T
    axes.fill_between(k, low, high, color=BLUE, alpha=0.18, linewidth=0)
    for mark, values in curves.items():
        axes.plot(k, np.array(values, dtype=float), linestyle=mark.dashes, **mark.style(5))
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    axes.set(xlabel="Candidates searched, K", ylabel="Excess")
    axes.grid(axis="y")
    return figure


def correlations(results: EnsembleResults, width: int) -> Figure:
    """The lower triangle. Columns go by the number beside each row's name."""
    from matplotlib.collections import PatchCollection
    from matplotlib.patches import Rectangle

    judges = len(results.panel)
    named = judges <= _MOST_NAMED
    most = 34 if width >= WIDE else 15
    names = [f"{shortened(name, most)} ({at})" for at, name in enumerate(results.panel, 1)]
    left = 14 + max(map(len, names)) * FONT_SIZE * 0.57 if named else 44
    cell = min(54, (width - left - 8) / judges)
    spare = width - left - cell * judges
    figure, axes = frame(
        width, min(cell, 36) * judges, left + spare / 2, bottom=26, right=spare / 2
    )
    squares, colours = [], []
    for i, row in enumerate(results.correlations):
        for j, value in enumerate(row[: i + 1]):
            if value is not None and i != j:
                squares.append(Rectangle((j + 0.53, i + 0.53), 0.94, 0.94))
                colours.append((BLUE if value >= 0 else ORANGE, 0.05 + 0.5 * min(abs(value), 1)))
            if cell >= 19:
                label = "·" if i == j else fixed(value, 2).replace("0.", ".", cell < 34)
                size = min(FONT_SIZE, cell * 0.42)
                axes.text(j + 1, i + 1, label, ha="center", va="center", color=INK, fontsize=size)
    axes.add_collection(PatchCollection(squares, facecolors=colours, linewidths=0))
    axes.set(xlim=(0.5, judges + 0.5), ylim=(judges + 0.5, 0.5))
    if named:
        axes.set_yticks(range(1, judges + 1), names, color=INK)
        axes.set_xticks(range(1, judges + 1, 1 if cell >= 19 else 3))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure


def panels(results: EnsembleResults, width: int) -> Figure:
    rows = results.panels
    groups = {
        Mark(MUTED, filled=False, label="Sub-panel", dashes=""): rows,
        Mark(BLUE, "s", label="Whole panel", dashes=""): rows[-1:],
        Mark(ORANGE, "*", label="Recommended", dashes=""): [rows[results.recommended or 0]],
    }
    figure, axes = frame(width, 280, 64, list(groups))
    for (mark, members), size in zip(groups.items(), (5, 9, 13), strict=True):
        x, y = [row.disagreement or 0 for row in members], [row.common_mode for row in members]
        axes.plot(x, y, linestyle="", **mark.style(size))
    axes.set(xlabel="Disagreement", ylabel="Common-mode error")
    axes.grid()
    return figure


def tail_check(results: EnsembleResults, width: int) -> Figure:
    marks = {
        True: Mark(ORANGE, "D", label="Heavier than the variance allows"),
        False: Mark(MUTED, filled=False, label="Not rejected"),
    }
    points = [
        Point(
            row, point.excess.value or 0, marks[point.rejects], point.excess.low, point.excess.high
        )
        for row, point in enumerate(results.tail)
    ]
    names = [f"λ = {fixed(point.lam, 2, signed=True)}" for point in results.tail]
    return row_plot(width, names, points, "G(λ): 0 for a Gaussian", reference=0)
