"""Parts of tables and figures that several of a ranking's sections share."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from truescore.core.arrays import Ints, nan_as_none, pair_index
from truescore.core.results import Record
from truescore.ranking.ranked import Ranked
from truescore.ranking.subsets import BySubset
from truescore.render.figures.axis import Axis
from truescore.render.figures.layers import Cells, Mark
from truescore.render.figures.palette import BLUE, MUTED
from truescore.render.figures.plot import Plot, plot
from truescore.render.figures.rows import Point, row_plot
from truescore.render.labels import labels_in
from truescore.render.numbers import Scale
from truescore.render.tables.model import (
    Column,
    deciding,
    numbers,
    ranges,
    text,
)
from truescore.sections.ranking.view import PairStanding, RankingView
from truescore.stats.multiplicity import adjust

_MOST_PLOTTED_SUBSETS = 40


class Breakdown(Record):
    """One pair's comparison in each subset, by column."""

    a: int
    b: int
    gap: list[float | None]
    low: list[float | None]
    high: list[float | None]
    p: list[float]
    p_adjusted: list[float]
    distinguishable: list[bool]


def breakdown_of(board: Ranked, table: BySubset, row: int, a: int, b: int) -> Breakdown:
    p = table.p(board.settings.test)[row]
    adjusted = adjust(p, board.settings.correction)
    return Breakdown(
        a=a,
        b=b,
        gap=nan_as_none(table.gap[row]),
        low=nan_as_none(table.low[row]),
        high=nan_as_none(table.high[row]),
        p=p.tolist(),
        p_adjusted=adjusted.tolist(),
        distinguishable=(adjusted <= board.settings.alpha).tolist(),
    )


def pair_rows(judges: int, among: int) -> list[int]:
    """The positions of the pairs of the first `among`, in a list of all pairs of `judges`."""
    starts = [pair_index(a, a + 1, judges) for a in range(among)]
    return [start + at for a, start in enumerate(starts) for at in range(among - a - 1)]


def plotted_subsets(pair: Breakdown) -> list[int]:
    """Those with the smallest p-values, in order of their gaps."""
    defined = {s: gap for s, gap in enumerate(pair.gap) if gap is not None}
    clearest = sorted(defined, key=lambda s: pair.p[s])[:_MOST_PLOTTED_SUBSETS]
    return sorted(clearest, key=lambda s: (-round(defined[s], 12), s))


def comparison_columns(view: RankingView, data: Mapping[str, Sequence[Any]]) -> list[Column]:
    scale, words = view.scale, labels_in("ranking")["standings"]
    standings = list(map(view.standing, data["p"], data["distinguishable"]))
    interval = ranges(f"{scale.level} interval", data["low"], data["high"], scale.gap_interval)
    return [
        deciding(numbers(f"Gap{scale.gap_unit}", data["gap"], scale.gap)),
        replace(interval, deciding=False),
        numbers("p, alone", data["p"], scale.p),
        numbers("p, corrected", data["p_adjusted"], scale.p),
        text(
            "Standing",
            map(words.get, standings),
            ["strong" if each == "distinguishable" else "" for each in standings],
        ),
    ]


def standing_marks() -> dict[PairStanding, Mark]:
    """Full, half and empty circles, as in the matrix."""
    words = {key: word.capitalize() for key, word in labels_in("ranking")["standings"].items()}
    return {
        "distinguishable": Mark(BLUE, label=words["distinguishable"]),
        "ahead": Mark(BLUE, half=True, label=words["ahead"]),
        "undecided": Mark(MUTED, filled=False, label=words["undecided"]),
    }


def point(scale: Scale, row: float, mark: Mark, value: float, *ends: float | None) -> Point:
    low, high = (None if end is None else end * scale.factor for end in ends)
    return Point(row, value * scale.factor, mark, low, high)


def by_subset_figure(view: RankingView, pair: Breakdown, width: int) -> Plot:
    order, marks, scale = plotted_subsets(pair), standing_marks(), view.scale
    marked = {s: marks[view.standing(pair.p[s], pair.distinguishable[s])] for s in order}
    sides = view.judge(pair.b), view.judge(pair.a)
    return row_plot(
        width,
        [view.results.subsets.names[s] for s in order],
        [
            point(scale, row, marked[s], pair.gap[s] or 0, pair.low[s], pair.high[s])
            for row, s in enumerate(order)
        ],
        f"Gap{scale.gap_unit}",
        reference=0,
        sides=sides[::-1] if view.results.settings.lower_is_better else sides,
    )


def cells_by_place(width: int, cells: Ints, key: dict[str, str]) -> Plot:
    """A cell of 0 is left empty, and one of n has the n-th colour of the key."""
    marks = [Mark(colour, "s", label=label, dashes="") for colour, label in key.items()]
    side = min(width - 86, 440, 44 * len(cells))
    margin = (width - side - 86) / 2
    x = Axis("Place in the leaderboard", 0.5, len(cells) + 0.5, whole=True)
    y = replace(x, start=x.end, end=x.start)
    picture = [Cells(cells, list(key))]
    return plot(width, side, picture, x, y, marks, left=70 + margin, right=16 + margin)
