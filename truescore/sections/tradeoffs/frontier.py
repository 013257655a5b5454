"""The frontier of score against cost, and its figure."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product

import numpy as np

from truescore.core.arrays import Floats
from truescore.core.results import FloatOrNone, Record
from truescore.render.figures.axis import Axis
from truescore.render.figures.layers import Align, Dots, Label, Layer, Line, Mark, level, upright
from truescore.render.figures.names import FONT_SIZE, shortened, text_width
from truescore.render.figures.palette import BLUE, INK, MUTED, ORANGE
from truescore.render.figures.plot import WIDE, Panel, Plot, plot
from truescore.render.numbers import Scale
from truescore.sections.ranking.core import Unseen
from truescore.sections.ranking.view import LeaderboardView

_MOST_LABELS = 12
_ON = Mark(BLUE, label="On the frontier", dashes="")
_OFF = Mark(MUTED, filled=False, label="Off the frontier", dashes="")
_BARGAIN = Mark(ORANGE, "D", label="Cheapest that may be as good", dashes="")


class Bargain(Record):
    """The cheapest judge that is not distinguishably worse than the leader, if it costs less."""

    judge: int
    largest_loss: FloatOrNone  # the losing end of the pair's interval
    is_worse_alone: bool  # by the pair's own test, before the correction for all pairs
    saving: float  # the leader's cost minus this judge's
    saving_low: FloatOrNone
    saving_high: FloatOrNone
    saving_is_distinguishable: bool


class Frontier(Record):
    """Each list has a value for each judge, in the leaderboard's order."""

    column: str
    unit: str
    cost: list[float]
    se: list[float]
    low: list[float]
    high: list[float]
    beaten_by: list[int | None]  # the best judge that costs no more; None on the frontier
    leader: int  # the cheapest of those that are first
    is_cheapest: bool  # no judge costs less than the leader
    bargain: Bargain | None
    guard: Unseen | None

    @property
    def unbeaten(self) -> list[int]:
        """The judges on the frontier, the cheapest first."""
        unbeaten = (j for j, better in enumerate(self.beaten_by) if better is None)
        return sorted(unbeaten, key=lambda j: self.cost[j])

    @property
    def spans_decades(self) -> bool:
        """Whether the costs need a logarithmic axis, and can have one."""
        return min(self.low) > 0 and max(self.cost) > 20 * min(self.cost)


def paid_for(view: LeaderboardView) -> str:
    """Repeats' costs are averaged, though pass@k needs k of them."""
    reading = view.results.reading
    return "sample" if reading.passes and not reading.out_of else view.terms.example


def frontier_plot(view: LeaderboardView, frontier: Frontier, costs: Scale, width: int) -> Plot:
    board, scale, unbeaten = view.results.leaderboard, view.scale, frontier.unbeaten
    marks = [_ON if better is None else _OFF for better in frontier.beaten_by]
    bargain = [frontier.bargain.judge] if frontier.bargain else []
    for judge in bargain:
        marks[judge] = _BARGAIN
    key = [mark for mark in (_ON, _OFF, _BARGAIN) if mark in marks]
    cost, cheapest, dearest = np.array([frontier.cost, frontier.low, frontier.high], float)
    score, low, high = scale.factor * np.array([(r.score, r.low, r.high) for r in board], float).T

    steps = cost[unbeaten].repeat(2)[1:], score[unbeaten].repeat(2)[:-1]
    layers: list[Layer] = [Line(*steps, BLUE, 1, "--")]
    for mark in sorted(key, key=lambda mark: mark.filled):
        own = [j for j in range(len(board)) if marks[j] == mark]
        for bars in (
            level(score[own], cheapest[own], dearest[own]),
            upright(cost[own], low[own], high[own]),
        ):
            layers.append(Line(*bars, mark.colour, 1.1, opacity=0.45 if mark == _OFF else 1))
        layers.append(Dots(cost[own], score[own], mark))
    y = Axis(view.terms.score_title + scale.score_unit, grid=True, margin=0.08)
    x = replace(y, title=f"Cost per {paid_for(view)}{costs.score_unit}", log=frontier.spans_decades)
    drawn = plot(width, 320 if width >= WIDE else 260, layers, x, y, key)

    first = [frontier.leader, *bargain, *reversed(unbeaten), *range(len(board))]
    names = {
        j: [f"{board[j].rank}. {shortened(board[j].judge, 46)}", str(board[j].rank)]
        for j in list(dict.fromkeys(first))[:_MOST_LABELS]
    }
    (panel,) = drawn.panels
    labels = _labels(panel, cost, score, names, unbeaten)
    return replace(drawn, panels=[replace(panel, layers=[*layers, *labels])])


def _labels(
    panel: Panel, cost: Floats, score: Floats, names: Mapping[int, list[str]], unbeaten: list[int]
) -> Iterator[Label]:
    """Each point gets the first of its names that fits beside it without covering anything."""
    spots, size = np.column_stack([panel.across(cost), panel.down(score)]), FONT_SIZE - 1
    corner = np.array([panel.left, panel.top])
    opposite = corner + np.array([panel.width, panel.height])
    starts, ends = spots - 4, spots + 4  # of the boxes that are taken
    for at, texts in names.items():
        sides = (-1, 1) if at in unbeaten else (1, -1)  # away from the frontier's line
        for text, down, across in product(texts, (-1, 1), sides):
            reach = np.array([(5, 5), (5 + text_width(text, size), 5 + size)]) * (across, down)
            start, end = np.sort(spots[at] + reach, axis=0)
            is_inside = (start >= corner).all() and (end <= opposite).all()
            if is_inside and not ((start < ends) & (end > starts)).all(axis=1).any():
                starts, ends = np.vstack([starts, start]), np.vstack([ends, end])
                align: Align = "left" if across > 0 else "right"
                shift = 5 * across, (5 + size / 2) * down
                yield Label(cost[at], score[at], text, align, INK, size, shift, cleared=True)
                break
