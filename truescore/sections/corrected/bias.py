"""What the labels show of the judge: its bias, whom it favours, and how much it is worth."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from statistics import median
from typing import TYPE_CHECKING

import numpy as np

from truescore.core.arrays import Floats
from truescore.core.results import FloatOrNone, Record
from truescore.estimators.bias import Tested
from truescore.estimators.corrected import CorrectedScore
from truescore.estimators.runs import filled_in
from truescore.render.article import Display, Finding, show_figure, show_table
from truescore.render.figures.layers import Mark
from truescore.render.figures.palette import BLUE, INK, ORANGE
from truescore.render.figures.plot import Plot
from truescore.render.figures.rows import Point, row_plot
from truescore.render.labels import labels_in
from truescore.render.numbers import whole
from truescore.render.tables.model import Table, fields_of, numbers, ranges
from truescore.render.terminal import as_text
from truescore.sections import Section
from truescore.sections.corrected.favours import Favours, favoured_table, find_favours, paired_bias
from truescore.sections.corrected.labelled import (
    in_each_run_by_rank,
    in_rank_order,
    mean_where_given,
)
from truescore.sections.corrected.rehearsal import Rehearsal
from truescore.sections.corrected.sample import LABELLED_SAMPLE, LabelledSample
from truescore.sections.ranking.core import LeaderboardResults
from truescore.sections.ranking.view import LABELLED, LeaderboardView
from truescore.stats.crossed import over_crossed
from truescore.stats.design import Design
from truescore.stats.multiplicity import holm
from truescore.stats.prediction_powered.estimates import CorrectedMeans, judge_bias

if TYPE_CHECKING:
    from truescore.ranking.board import Board

_LITTLE_GAIN = 1.1


class SystemBias(Record):
    """How the judge scores one system. `bias` is its own score minus the leaderboard's."""

    uncorrected: float
    uncorrected_rank: int
    bias: float
    bias_low: float
    bias_high: float
    is_biased: bool  # under Holm's correction over the systems
    labels_worth: float
    slope: FloatOrNone  # None where every example has a label


class JudgeBias(Record):
    systems: list[SystemBias]  # in the leaderboard's order
    favours: Favours


def _from_a_sample(
    board: Board, corrected: CorrectedScore, scores: Floats
) -> tuple[Tested, Tested]:
    """Each system's bias, and each pair's difference in bias."""
    alpha, span = board.settings.alpha, corrected.limits[1] - corrected.limits[0]
    known: dict[int, CorrectedMeans] = {}  # the board holds every design, so ids stay their own

    def bias(design: Design) -> CorrectedMeans:
        if id(design) not in known:
            means = corrected.means(replace(board.whole, design=design))
            known[id(design)] = judge_bias(scores, means, design)
        return known[id(design)]

    def each(design: Design) -> Tested:
        own = (found := bias(design)).estimates(alpha)
        return Tested(own.value, own.se, own.low, own.high, found.p_against_zero())

    def between(design: Design) -> Tested:
        gaps = bias(design).comparisons(alpha)
        return Tested(gaps.gap, gaps.se, gaps.low, gaps.high, gaps.p("t"))

    return (
        over_crossed(board.design, each, alpha, (-span, span)),
        over_crossed(board.design, between, alpha, (-2 * span, 2 * span)),
    )


def compute(board: Board, results: LeaderboardResults) -> JudgeBias | None:
    if not (sample := results.find(LabelledSample)):
        return None
    data, alpha = in_rank_order(board), board.settings.alpha
    slopes, worth = None, np.array(sample.labelled, dtype=float)
    if isinstance(corrected := board.estimator, CorrectedScore):
        slopes = corrected.slopes[board.order]
        alone = replace(corrected, scores=np.zeros_like(corrected.scores)).estimate(board.whole)
        widths = (np.ptp([x.low, x.high], axis=0) for x in (alone, board.estimates))
        worth = np.minimum(worth * np.divide(*widths) ** 2, board.examples)
        ends, between = _from_a_sample(board, corrected, data.scores)
    else:
        paired = paired_bias(board, data.scores, data.labels, data.limits)
        ends, between = paired.each(), paired.between()
        # The bootstrap gives no interval to a difference that never varies.
        ends = replace(ends, low=np.fmin(ends.low, ends.value), high=np.fmax(ends.high, ends.value))
    if (by_run := in_each_run_by_rank(board)) is not None:
        judged, labels = by_run
        errors = filled_in(judged - labels)
        ends = ends.over_runs(errors, board.design, alpha, np.arange(len(errors)))
        between = between.over_runs(errors, board.design, alpha, *np.triu_indices(len(errors), 1))
    uncorrected = mean_where_given(board, data.scores)
    ranks, is_biased = board.ranks_under(uncorrected), holm(ends.p) <= alpha
    systems = [
        SystemBias(
            uncorrected=uncorrected[j],
            uncorrected_rank=int(ranks[j]),
            bias=ends.value[j],
            bias_low=ends.low[j],
            bias_high=ends.high[j],
            is_biased=bool(is_biased[j]),
            labels_worth=worth[j],
            slope=None if slopes is None else slopes[j],
        )
        for j in range(len(ranks))
    ]
    return JudgeBias(systems=systems, favours=find_favours(board, between))


def show(view: LeaderboardView) -> Display | None:
    if not (found := view.results.find(JudgeBias)):
        return None
    board, systems, sample = view.results.leaderboard, found.systems, view.results[LabelledSample]
    places = range(len(board))
    biased = sorted(
        (j for j in places if systems[j].is_biased), key=lambda j: -abs(systems[j].bias)
    )
    moves = {j: abs(board[j].rank - systems[j].uncorrected_rank) for j in places}
    firsts = [j for j in places if systems[j].uncorrected_rank == 1]
    labelled, worth = median(sample.labelled), median(own.labels_worth for own in systems)
    rehearsal = view.results.find(Rehearsal)

    is_news = bool(found.favours.a or biased)
    findings = [Finding("finding", 15 if is_news else 55, figure="correction")]
    displaced = None  # the judge's own first, if it is first no longer
    if len(firsts) == 1 and board[firsts[0]].rank > 1:
        pair = view.results.pairs.between(0, firsts[0])
        displaced = {
            "row": board[firsts[0]],
            "standing": view.standing(pair.p, pair.distinguishable),
        }
        findings.append(Finding("displaced_leader", 30))
    tables = {"correction": _table(view, found, sample)}
    if found.favours.a:
        tables["favoured"] = favoured_table(view, found.favours)
    heading = labels_in("corrected")["terminal"]["heading"]
    return Display(
        {
            "systems": systems,
            "favours": found.favours,
            "favoured_over": list(map(view.judge, found.favours.favoured_over)),
            "is_complete": sample.is_complete,
            "labels_of": sample.labelled,
            "bias_by_all": rehearsal
            and [rehearsal.judge_alone[j] - rehearsal.scores[j] for j in places],
            "biased": biased,  # the largest bias first
            "largest_compatible": max(max(-own.bias_low, own.bias_high) for own in systems),
            "moved": sorted(filter(moves.get, places), key=lambda j: -moves[j]),
            "judge_ties_all": len(firsts) == len(board),
            "displaced": displaced,
            "labelled": labelled,
            "worth": worth,
            "adds_little": worth < _LITTLE_GAIN * labelled,
            "unused": [view.judge(j) for j in places if systems[j].slope == 0],
            "plotted": min(len(board), LABELLED),
        },
        findings=findings,
        argument=[show_figure("correction"), show_table("correction")],
        evidence=[show_table("favoured")] if found.favours.a else [],
        tables=tables,
        figures={"correction": partial(_before_and_after, view, found)},
        values=_quotable_values(view, found),
        terminal=f"{heading}\n{as_text(tables['correction'])}",
    )


def _quotable_values(view: LeaderboardView, found: JudgeBias) -> dict[str, str]:
    values, scale = {}, view.scale.for_prose
    for j, own in enumerate(found.systems):
        values[f"uncorrected:{view.judge(j)}"] = scale.score(own.uncorrected)
        values[f"uncorrected_rank:{view.judge(j)}"] = whole(own.uncorrected_rank)
        values[f"bias:{view.judge(j)}"] = scale.gap(own.bias)
    return values


def _table(view: LeaderboardView, found: JudgeBias, sample: LabelledSample) -> Table:
    scale, rows = view.scale, found.systems
    data = {
        **fields_of(rows, "uncorrected"),
        "corrected": [row.score for row in view.results.leaderboard],
        **fields_of(rows, "bias", "bias_low", "bias_high"),
        "labelled": sample.labelled,
        **fields_of(rows, "labels_worth"),
    }
    bias = numbers(f"Bias{scale.gap_unit}", data["bias"], scale.gap)
    after = "Labels" if sample.is_complete else "Corrected"
    columns = [
        numbers(f"Judge{scale.score_unit}", data["uncorrected"], scale.number),
        numbers("Its rank", [row.uncorrected_rank for row in rows], whole),
        numbers(after + scale.score_unit, data["corrected"], scale.number),
        replace(bias, marks=["strong" if row.is_biased else "" for row in rows]),
        ranges(f"{scale.level} interval", data["bias_low"], data["bias_high"], scale.gap_interval),
    ]
    if not sample.is_complete:
        if len(set(sample.labelled)) > 1:
            columns.append(numbers("Labels", sample.labelled, whole))
        columns.append(numbers("Worth", data["labels_worth"], whole))
    return view.table_of_judges(data, columns)


def _before_and_after(view: LeaderboardView, found: JudgeBias, width: int) -> Plot:
    said, factor = labels_in("corrected")["figure"], view.scale.factor
    board, rehearsal = view.results.leaderboard[:LABELLED], view.results.find(Rehearsal)
    is_complete = view.results[LabelledSample].is_complete
    after = Mark(BLUE, label=said["labels" if is_complete else "corrected"])
    before = Mark(ORANGE, "D", filled=False, label=said["judge"], dashes="")
    all_labels = Mark(INK, "s", label=said["all_labels"], dashes="")
    points = []
    for j, row in enumerate(board):
        low, high = (None if end is None else factor * end for end in (row.low, row.high))
        points.append(Point(j, factor * found.systems[j].uncorrected, before))
        if rehearsal:
            points.append(Point(j, factor * rehearsal.scores[j], all_labels))
        # Drawn last: a disc leaves the corners of the other marks in view.
        points.append(Point(j, factor * row.score, after, low, high))
    axis = said["axis"] + view.scale.score_unit
    return row_plot(width, [row.judge for row in board], points, axis)


# Its name, and that of its table and figure, are those that users' studies and scripts know.
JUDGE_BIAS = Section(
    "correction",
    "corrected/bias.html.j2",
    show,
    compute,
    JudgeBias,
    key="judge_bias",
    needs=(LABELLED_SAMPLE,),
)
