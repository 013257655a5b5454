"""The comparison's figures. Each takes the results and a width."""

from __future__ import annotations

from typing import TYPE_CHECKING

from truescore.kinds.comparison.results import ComparisonResults, SubsetGap
from truescore.kinds.comparison.scales import scale_of
from truescore.render.figures.canvas import WIDE, Mark, frame
from truescore.render.figures.palette import BLUE, MUTED, ORANGE
from truescore.render.figures.rows import Point, row_plot

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_SUBSETS = 30
_MARKS = {
    "better": Mark(BLUE, label="Better"),
    "within-margin": Mark(BLUE, filled=False, label="Within the margin"),
    "worse": Mark(ORANGE, "D", label="Worse"),
    "undecided": Mark(MUTED, filled=False, label="Not distinguishable"),
}


def gap(results: ComparisonResults, width: int) -> Figure:
    """The gap and its interval, against no change and the margin."""
    scale, gate, mark = scale_of(results), results.settings, _MARKS[results.decision]
    figure, axes = frame(width, 84, 16)
    centre = results.gap * scale.factor
    limit = -gate.direction * (gate.margin or 0) * scale.factor
    ends = [end * scale.factor for end in (results.low, results.high) if end is not None]
    left, right = min(0, centre, limit, *ends), max(0, centre, limit, *ends)
    room = (right - left or 1) * (0.2 if width >= WIDE else 0.36)
    axes.set(xlim=(left - room, right + room), ylim=(0, 1), yticks=[])
    axes.set_xlabel(f"Candidate minus baseline{scale.gap_unit}")
    axes.spines["left"].set_visible(False)

    def label(x: float, y: float, text: str, side: int, colour: str) -> None:
        align = "left" if side > 0 else "right"
        place = {"xytext": (6 * side, 0), "textcoords": "offset points"}
        axes.annotate(text, (x, y), **place, ha=align, va="center", color=colour)  # type: ignore[arg-type]

    axes.axvline(0, color=MUTED, linewidth=1)
    label(0, 0.9, "better →" if gate.direction > 0 else "← better", gate.direction, MUTED)
    if gate.margin:
        axes.axvline(limit, color=ORANGE, linewidth=1.2, linestyle=(0, (4, 3)))
        label(limit, 0.9, "margin", -gate.direction, ORANGE)
    else:
        label(0, 0.9, "← worse" if gate.direction > 0 else "worse →", -gate.direction, MUTED)
    if ends[1:]:
        axes.hlines(0.42, ends[0], ends[1], color=mark.colour, linewidth=2.5)
    axes.plot([centre], [0.42], linestyle="", **mark.style(10))
    return figure


def plotted_subsets(results: ComparisonResults) -> list[SubsetGap]:
    """Those with the smallest p-values, in the order of their gaps."""
    clearest = {row.subset for row in sorted(results.subsets, key=lambda r: r.p)[:_MOST_SUBSETS]}
    return [row for row in results.subsets if row.subset in clearest]


def subsets(results: ComparisonResults, width: int) -> Figure:
    scale, rows = scale_of(results), plotted_subsets(results)

    def point(at: int, row: SubsetGap) -> Point:
        low, high = (None if end is None else end * scale.factor for end in (row.low, row.high))
        return Point(at, row.gap * scale.factor, _MARKS[row.decision], low, high)

    points = [point(at, row) for at, row in enumerate(rows)]
    axis = f"Candidate minus baseline{scale.gap_unit}"
    return row_plot(width, [row.subset for row in rows], points, axis, reference=0)
