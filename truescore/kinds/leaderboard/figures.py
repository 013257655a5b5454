"""The leaderboard article's figures. Each takes a view and a width."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from truescore.kinds.leaderboard.shown import LABELLED, moved_judges, plotted_subsets
from truescore.kinds.leaderboard.view import View
from truescore.render.article import Drawing
from truescore.render.figures.canvas import WIDE, Mark, frame
from truescore.render.figures.palette import BLUE, MUTED, ORANGE
from truescore.render.figures.rows import Point, row_plot
from truescore.render.labels import labels_in
from truescore.render.numbers import Scale

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Mid-tones, which read on both themes: an image cannot follow the page's colours.
_DECIDED, _UNDECIDED = "#2f6fb3", "#f0c987"


def drawings(view: View) -> dict[str, Drawing]:
    """The figures that these results can give."""
    results = view.results
    applies = {
        leaderboard: True,
        rank_ranges: results.featured,
        matrix: results.featured,
        subsets: results.featured and plotted_subsets(results),
        pairing: results.pairing,
        rank_shift: results.rank_shift,
    }
    return {draw.__name__: partial(draw, view) for draw, possible in applies.items() if possible}


def _point(scale: Scale, row: float, mark: Mark, value: float, *ends: float | None) -> Point:
    low, high = (None if end is None else end * scale.factor for end in ends)
    return Point(row, value * scale.factor, mark, low, high)


def leaderboard(view: View, width: int) -> Figure:
    results = view.results
    scale, top = view.scale, results.leaderboard[:LABELLED]
    return row_plot(
        width,
        [f"{row.rank}. {row.judge}" for row in top],
        [_point(scale, at, Mark(BLUE), row.score, row.low, row.high) for at, row in enumerate(top)],
        f"{view.terms.score_title}{scale.score_unit}",
        breaks=[at for at in range(1, len(top)) if top[at].tier != top[at - 1].tier],
    )


def rank_ranges(view: View, width: int) -> Figure:
    results = view.results
    board = results.leaderboard
    figure, axes = frame(width, 300 if width >= WIDE else 240, 56)
    places = np.arange(1, len(board) + 1)
    edges = np.arange(len(board) + 1) + 0.5
    low, high = np.array([(row.rank_low, row.rank_high) for row in board]).T
    axes.stairs(high + 0.5, edges, baseline=low - 0.5, fill=True, color=BLUE, alpha=0.35)
    axes.plot(places, [row.rank for row in board], color=BLUE, linewidth=1.5)
    axes.set(xlim=(0.5, len(board) + 0.5), ylim=(len(board) + 0.5, 0.5))
    axes.set(xlabel="Place in the leaderboard", ylabel="Plausible ranks")
    axes.grid()
    return figure


def matrix(view: View, width: int) -> Figure:
    from matplotlib.colors import to_rgba_array

    results = view.results
    judges, pairs = len(results.leaderboard), results.pairs
    cells = np.zeros((judges, judges), dtype=int)
    cells[pairs.a, pairs.b] = cells[pairs.b, pairs.a] = np.where(pairs.distinguishable, 1, 2)
    key = [
        Mark(_DECIDED, "s", label="Dark: distinguishable", dashes=""),
        Mark(_UNDECIDED, "s", label="Light: not distinguishable", dashes=""),
    ]
    side = min(width - 72, 440)
    margin = (width - side - 72) / 2
    figure, axes = frame(width, side, 56 + margin, key, right=16 + margin)
    colours = to_rgba_array(["none", _DECIDED, _UNDECIDED])
    extent = (0.5, judges + 0.5, judges + 0.5, 0.5)
    axes.imshow(colours[cells], interpolation="none", extent=extent)
    for axis in (axes.xaxis, axes.yaxis):
        axis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    axes.set(xlabel="Place in the leaderboard", ylabel="Place in the leaderboard")
    return figure


def subsets(view: View, width: int) -> Figure:
    results = view.results
    assert results.featured
    scale, pair, order = view.scale, results.featured.by_subset, plotted_subsets(results)
    marks = dict.fromkeys(results.featured.won_by_a, Mark(BLUE, label="A is better"))
    marks |= dict.fromkeys(results.featured.won_by_b, Mark(ORANGE, "D", label="B is better"))
    undecided = Mark(MUTED, filled=False, label="Not distinguishable")
    return row_plot(
        width,
        [results.subsets.names[s] for s in order],
        [
            _point(scale, row, marks.get(s, undecided), pair.gap[s] or 0, pair.low[s], pair.high[s])
            for row, s in enumerate(order)
        ],
        f"A minus B{scale.gap_unit}",
        reference=0,
    )


def pairing(view: View, width: int) -> Figure:
    results = view.results
    assert results.pairing
    scale, shown, pair = view.scale, results.pairing, results.pairing.pair
    points = [
        _point(
            scale, 0, Mark(MUTED, filled=False), pair.gap, shown.unpaired_low, shown.unpaired_high
        ),
        _point(scale, 1, Mark(BLUE), pair.gap, pair.low, pair.high),
    ]
    return row_plot(width, ["Unpaired", "Paired"], points, f"Gap{scale.gap_unit}", reference=0)


def rank_shift(view: View, width: int) -> Figure:
    results = view.results
    assert results.rank_shift
    shift, judges = results.rank_shift, moved_judges(results)
    before = Mark(MUTED, filled=False, label="Pooled", dashes="")
    after = Mark(
        BLUE, "D", label=labels_in("leaderboard")["weightings"][shift.weighting], dashes=""
    )
    pooled, weighted = shift.pooled_ranks, shift.weighted_ranks
    points = [Point(row, pooled[j], before, pooled[j], weighted[j]) for row, j in enumerate(judges)]
    points += [Point(row, weighted[j], after) for row, j in enumerate(judges)]
    names = [results.leaderboard[j].judge for j in judges]
    breaks = [LABELLED] if len(judges) > LABELLED else []
    return row_plot(width, names, points, "Rank", breaks=breaks, ranks=True)
