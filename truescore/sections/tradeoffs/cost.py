"""Is the leader worth its cost?"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from truescore.core.arrays import Floats, Ints
from truescore.core.errors import InputError
from truescore.core.units import unit_of
from truescore.estimators.mean import MeanScore
from truescore.inputs.request import COST
from truescore.ranking.order import rank_scores
from truescore.ranking.records import Pairs
from truescore.render.article import Display, Finding, show_figure, show_table
from truescore.render.numbers import Scale
from truescore.render.tables.model import Table, deciding, numbers, ranges, text
from truescore.render.terminal import as_text
from truescore.sections import Section
from truescore.sections.ranking.core import LeaderboardResults, unseen_of
from truescore.sections.ranking.view import LeaderboardView
from truescore.sections.tradeoffs.frontier import Bargain, Frontier, frontier_plot, paid_for

if TYPE_CHECKING:
    from truescore.ranking.board import Board


def compute(board: Board, results: LeaderboardResults) -> Frontier | None:
    if not (column := results.reading.cost):
        return None
    pairs = results.pairs
    costs = board.screened.observations.means[COST][board.order]
    _refuse_gaps(board, costs, column)
    estimator = board.mean_of_other(costs, verdicts=False, amounts=True, by_run=board.runs_of(COST))
    mean = estimator.estimate()
    # Ranks, in which values that differ only by rounding are equal.
    cheapness = rank_scores(-mean.value)
    leaders = np.flatnonzero(board.ranks == 1).tolist()
    leader = min(leaders, key=lambda j: cheapness[j])
    as_good = [
        j for j in range(len(costs)) if j == leader or not pairs.between(leader, j).distinguishable
    ]
    cheapest = min(as_good, key=lambda j: cheapness[j])
    return Frontier(
        column=column,
        unit=unit_of(column, board.settings.unit) or "",
        cost=mean.value.tolist(),
        se=mean.se.tolist(),
        # A flat price is known exactly.
        low=np.maximum(np.fmin(mean.low, mean.value), 0).tolist(),
        high=np.fmax(mean.high, mean.value).tolist(),
        beaten_by=_beaten_by(board.ranks, cheapness),
        leader=leader,
        is_cheapest=bool(cheapness[leader] == 1),
        bargain=None if cheapest == leader else _bargain(board, pairs, estimator, leader, cheapest),
        guard=unseen_of(estimator, np.arange(len(costs))),
    )


def _beaten_by(score_ranks: Ints, cost_ranks: Ints) -> list[int | None]:
    """For each judge, the best one that is no worse on either rank and better on one."""
    score, cost = score_ranks[:, None] - score_ranks, cost_ranks[:, None] - cost_ranks
    beaten = (score >= 0) & (cost >= 0) & (score + cost > 0)
    best_first = np.lexsort((cost_ranks, score_ranks))
    return [int(best_first[row.argmax()]) if row.any() else None for row in beaten[:, best_first]]


def _bargain(board: Board, pairs: Pairs, costs: MeanScore, leader: int, judge: int) -> Bargain:
    pair, settings = pairs.between(leader, judge), board.settings
    losses = sorted(board.direction * end for end in (pair.low, pair.high) if end is not None)
    saving = costs.compare(replace(costs.whole, judges=np.array([leader, judge])))
    return Bargain(
        judge=judge,
        largest_loss=losses[-1] if losses and losses[-1] > losses[0] else None,
        is_worse_alone=pair.p <= settings.alpha,
        saving=saving.gap[0],
        saving_low=saving.low[0],
        saving_high=saving.high[0],
        saving_is_distinguishable=bool(saving.p(settings.test)[0] <= settings.alpha),
    )


def _refuse_gaps(board: Board, costs: Floats, column: str) -> None:
    """Under --missing zero, an example counts although the data has no row for it."""
    gaps = np.isnan(costs).sum(axis=1)
    if gaps.any():
        judge = int(gaps.argmax())
        raise InputError(
            f"--cost {column}: {board.judges[judge]!r} has no cost for {gaps[judge]:,} of the "
            "examples on which its missing score counts as zero. Give each a row with its cost, "
            "or pass --missing common."
        )


def show(view: LeaderboardView) -> Display | None:
    if not (frontier := view.results.find(Frontier)):
        return None
    board, leader, bargain = view.results.leaderboard, frontier.leader, frontier.bargain
    costs = Scale(False, 0, view.scale.alpha, frontier.unit).showing_each(
        frontier.cost, frontier.se
    )
    # The judge that the leader is set against: the bargain, or else the best that costs less.
    cheaper = (j for j in frontier.unbeaten[::-1] if board[j].rank > 1)
    rival = bargain.judge if bargain else next(cheaper, None)
    table = _table(view, frontier, costs)
    values = {f"cost:{view.judge(j)}": costs.score(cost) for j, cost in enumerate(frontier.cost)}
    return Display(
        {
            "frontier": frontier,
            "unbeaten": list(map(view.judge, frontier.unbeaten)),
            "price": costs.briefly,
            "paid_for": paid_for(view),
            "rival": rival,
            "saved_share": bargain and bargain.saving / frontier.cost[leader],
            "gap": None if rival is None else view.results.pairs.between(leader, rival).gap,
        },
        findings=[Finding("finding", 10, figure="frontier")],
        argument=[show_figure("frontier"), show_table("frontier")],
        tables={"frontier": table},
        figures={"frontier": partial(frontier_plot, view, frontier, costs)},
        values={"cheapest_as_good": view.judge(bargain.judge if bargain else leader), **values},
        references=["hall", *(["gaffke"] if frontier.guard else [])],
        terminal=as_text(table),
    )


def _table(view: LeaderboardView, frontier: Frontier, costs: Scale) -> Table:
    scale = view.scale
    data: dict[str, list[Any]] = {
        "score": [row.score for row in view.results.leaderboard],
        "cost": frontier.cost,
        "cost_low": frontier.low,
        "cost_high": frontier.high,
        "on_frontier": [better is None for better in frontier.beaten_by],
    }
    standing = [
        "yes" if j is None else f"no, beaten by {view.judge(j)}" for j in frontier.beaten_by
    ]
    interval = ranges(f"Cost’s {scale.level} interval", frontier.low, frontier.high, costs.interval)
    columns = [
        deciding(numbers(view.terms.score_title + scale.score_unit, data["score"], scale.number)),
        deciding(numbers(f"Cost{costs.score_unit}", frontier.cost, costs.number)),
        replace(interval, deciding=False),
        text("On the frontier", standing, ["strong" if on else "" for on in data["on_frontier"]]),
    ]
    return view.table_of_judges(data, columns)


WORTH_ITS_COST = Section("cost", "tradeoffs/cost.html.j2", show, compute, Frontier)
