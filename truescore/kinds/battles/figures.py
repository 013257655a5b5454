"""The figures that only a leaderboard of battles has. Each takes a view and a width."""

from __future__ import annotations

from typing import TYPE_CHECKING

from truescore.kinds.battles.findings import pair_counts
from truescore.kinds.battles.view import BattleView
from truescore.render.figures.canvas import Mark, frame
from truescore.render.figures.palette import BLUE, MUTED
from truescore.render.figures.rows import Point, row_plot

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SMALLEST_MARK, _LARGEST_MARK = 3, 16


def findings_by_unit(view: BattleView, width: int) -> Figure:
    counts = sorted(pair_counts(view).items(), key=lambda item: -item[1])
    own, other = Mark(BLUE, label="This page"), Mark(MUTED, filled=False, label="Otherwise")
    names = [f"{view.units(c) if c else view.terms.examples}: {n:,} pairs" for c, n in counts]
    points = [
        Point(row, found, own if column == (view.results.cluster or "") else other, 0, found)
        for row, (column, found) in enumerate(counts)
    ]
    return row_plot(width, names, points, "Pairs that can be told apart", ranks=True)


def calibration(view: BattleView, width: int) -> Figure:
    bins = view.results.calibration
    figure, axes = frame(width, 260, 60 if width < 500 else 190, right=16 if width < 500 else 150)
    lowest = min(45, *(100 * each.observed - 5 for each in bins))
    axes.plot([50, 100], [50, 100], color=MUTED, linewidth=1)
    most = max(each.votes for each in bins)
    for each in bins:
        size = max(_SMALLEST_MARK, _LARGEST_MARK * (each.votes / most) ** 0.5)
        axes.plot(100 * each.predicted, 100 * each.observed, **Mark(BLUE).style(size))
    axes.set(xlim=(48, 102), ylim=(lowest, 103))
    axes.set(xlabel="Favourite’s predicted share (%)", ylabel="Observed share (%)")
    axes.grid()
    return figure
