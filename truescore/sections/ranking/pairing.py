"""Why does the pairing matter?"""

from functools import partial

import numpy as np

from truescore.core.arrays import Floats
from truescore.core.results import Record
from truescore.ranking.board import Board
from truescore.ranking.records import Pair
from truescore.render.article import Display, show_figure
from truescore.render.figures.layers import Mark
from truescore.render.figures.palette import BLUE, MUTED
from truescore.render.figures.plot import Plot
from truescore.render.figures.rows import row_plot
from truescore.sections import Section
from truescore.sections.ranking.core import RankingResults
from truescore.sections.ranking.exhibits import point
from truescore.sections.ranking.view import RankingView
from truescore.stats import intervals
from truescore.stats.guard import Guard
from truescore.stats.worst_case import worst_case_interval

_SAME_WIDTH = 0.01


class Pairing(Record):
    pair: Pair
    overlapping: bool  # the pair is distinguishable, and its scores' intervals overlap
    any_overlapping: bool
    unpaired_low: float
    unpaired_high: float
    narrower: float  # share of the unpaired interval's width that pairing removes
    median_se_ratio: float  # paired over unpaired, across all pairs


def _compute(board: Board, results: RankingResults) -> Pairing | None:
    """The best-ranked pair that overlapping intervals would hide, or else the first that varies."""
    # Runs are not paired, so where they vary the comparison would credit pairing wrongly.
    if not board.estimator.is_mean or board.comparisons.runs:
        return None
    compared, standings, pairs = board.comparisons, results.leaderboard, results.pairs
    a, b = compared.a, compared.b
    se, low, high = np.array([(s.se, s.low, s.high) for s in standings], dtype=float).T
    unpaired = np.hypot(se[a], se[b])
    usable = (unpaired > 0) & (compared.se > 0) & (compared.high > compared.low)
    if not usable.any():
        return None
    overlapping = np.array(pairs.distinguishable) & (low[a] <= high[b]) & (low[b] <= high[a])
    hidden = usable & overlapping
    candidates = np.flatnonzero(hidden if hidden.any() else usable)
    at = candidates[np.lexsort((-a[candidates], b[candidates]))[0]]

    t, gap = intervals.t_quantile(board.design, board.settings.alpha), compared.gap[[at]]
    if board.verdicts.are_verdicts and board.settings.test != "bootstrap":
        ends = intervals.bonett_price(
            gap, unpaired[[at]] ** 2, compared.effective_examples[[at]], t
        )
    else:
        ends = intervals.t_interval(gap, unpaired[[at]], t)
    if (guard := board.estimator.guard) and guard.applies(board.design):
        guarded = _guarded_ends(board, guard, [a[at], b[at]], unpaired[at] / compared.se[at])
        ends = np.fmin(ends[0], guarded[0]), np.fmax(ends[1], guarded[1])
    return Pairing(
        pair=pairs.between(int(a[at]), int(b[at])),
        overlapping=bool(hidden.any()),
        any_overlapping=bool(overlapping.any()),
        unpaired_low=ends[0][0],
        unpaired_high=ends[1][0],
        narrower=1 - (compared.high[at] - compared.low[at]) / (ends[1][0] - ends[0][0]),
        median_se_ratio=float(np.median(compared.se[unpaired > 0] / unpaired[unpaired > 0])),
    )


def _guarded_ends(
    board: Board, guard: Guard, pair: list[int], stretch: float
) -> tuple[Floats, Floats]:
    """The pair's worst-case interval at the unpaired error, so that the guard widens both alike."""
    design, (first, second) = board.design, board.scores_of(pair)
    units = design.by_unit((first - second)[None] * design.weights)
    centre = units.sum() * design.unit_weights
    return worst_case_interval(
        centre + stretch * (units - centre),
        np.ones_like(units),
        design.unit_weights,
        limits=guard.limits(board.order[pair[:1]], board.order[pair[1:]]),
        weight=guard.weight(design),
        alpha=board.settings.alpha,
    )


def _show(view: RankingView) -> Display | None:
    if not (pairing := view.results.find(Pairing)):
        return None
    same = abs(pairing.narrower) < _SAME_WIDTH
    return Display(
        facts={"width": "same" if same else "narrower" if pairing.narrower > 0 else "wider"},
        place="open" if pairing.overlapping else "folded",
        argument=[show_figure("pairing")],
        figures={"pairing": partial(_figure, view, pairing)},
    )


def _figure(view: RankingView, shown: Pairing, width: int) -> Plot:
    scale, pair = view.scale, shown.pair
    points = [
        point(scale, 0, Mark(MUTED, "s"), pair.gap, shown.unpaired_low, shown.unpaired_high),
        point(scale, 1, Mark(BLUE), pair.gap, pair.low, pair.high),
    ]
    return row_plot(width, ["Unpaired", "Paired"], points, f"Gap{scale.gap_unit}", reference=0)


PAIRING = Section("pairing", "ranking/pairing.html.j2", _show, _compute, record=Pairing)
