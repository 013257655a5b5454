"""Does the judge rank the systems as the labels do?"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from truescore.core.arrays import Floats
from truescore.core.results import FloatOrNone, Record
from truescore.estimators.corrected import CorrectedScore
from truescore.estimators.mean import MeanScore
from truescore.estimators.runs import mean_over_runs
from truescore.render.article import Display, Finding, show_table
from truescore.render.numbers import fixed, whole
from truescore.render.tables.model import Table, deciding, fields_of, numbers, text
from truescore.sections import Section
from truescore.sections.corrected.labelled import (
    Labelled,
    in_each_run_by_rank,
    in_rank_order,
    mean_where_given,
)
from truescore.sections.corrected.sample import LABELLED_SAMPLE, LabelledSample
from truescore.sections.ranking.core import LeaderboardResults
from truescore.sections.ranking.view import LeaderboardView
from truescore.stats.concordance import concordance
from truescore.stats.multiplicity import passes

if TYPE_CHECKING:
    from truescore.ranking.board import Board

_MOST_PAIRS_SHOWN = 200


class OppositePair(Record):
    """The labels put `better` distinguishably ahead, and the judge distinguishably behind."""

    better: int
    worse: int
    gap: float  # the first's score minus the second's
    judge_gap: float


class RankAgreement(Record):
    tau: FloatOrNone  # None if the judge, or the labels, tie every system
    low: FloatOrNone
    high: FloatOrNone
    decided_by_both: int
    opposite: list[OppositePair]


def compute(board: Board, results: LeaderboardResults) -> RankAgreement | None:
    if not results.find(LabelledSample) or len(board.judges) < 3:
        return None
    data, design, pairs = in_rank_order(board), board.design, results.pairs

    def influence(values: Floats) -> Floats:
        """Crossed groupings stand side by side, which adds their variances."""
        return np.hstack(
            [
                by.by_unit(by.contributions(values)) * np.sqrt(by.inflation)
                for by in design.groupings
            ]
        )

    judged, scored = mean_where_given(board, data.scores), ~np.isnan(data.scores)
    deviations = np.nan_to_num(data.scores - judged[:, None]) / (scored @ design.weights)[:, None]
    if isinstance(board.estimator, CorrectedScore):
        parts = (replace(board.whole, design=by) for by in design.groupings)
        of_labels = np.hstack([board.estimator.means(part).influence for part in parts])
    else:
        of_labels = influence(data.labels)
    found = concordance(
        np.array([judged, board.estimates.value]),
        np.array([influence(deviations), of_labels]),
        board.settings.alpha,
    )

    gap, judge_gap = np.array(pairs.gap), _decided_gaps(board, data)
    both = np.array(pairs.distinguishable) & (judge_gap != 0)
    opposite = [
        OppositePair(better=pairs.a[at], worse=pairs.b[at], gap=gap[at], judge_gap=judge_gap[at])
        for at in np.flatnonzero(both & (gap * judge_gap < 0))
    ]
    opposite.sort(key=lambda pair: -min(abs(pair.gap), abs(pair.judge_gap)))
    return RankAgreement(**vars(found), decided_by_both=int(both.sum()), opposite=opposite)


def _decided_gaps(board: Board, data: Labelled) -> Floats:
    """Each gap on a leaderboard of the judge's scores alone; 0 unless it is distinguishable."""
    settings, scores = board.settings, np.nan_to_num(data.scores, nan=data.limits[0])
    mean = MeanScore(
        scores,
        bool(np.isin(scores, (0, 0.5, 1)).all()),
        data.limits,
        repeated=board.verdicts.most_repeats > 1,
        sampling=board.sampling,
        test=settings.test,
        alpha=settings.alpha,
    )
    by_run = in_each_run_by_rank(board)
    mean = mean_over_runs(mean, by_run[0] if by_run else None)
    common = np.flatnonzero(~np.isnan(data.scores).any(axis=0))
    if not (part := mean.part(np.arange(len(scores)), common, board.sampling.subset_weights)):
        return np.zeros(len(board.comparisons.gap))
    found = mean.compare(part.for_p_values())
    return np.where(
        passes(found.p(settings.test), settings.correction, settings.alpha), found.gap, 0.0
    )


def show(view: LeaderboardView) -> Display | None:
    if not (found := view.results.find(RankAgreement)):
        return None
    tables = {"rank_agreement": _summary(found)}
    if found.opposite:
        tables["opposite_pairs"] = _opposite(view, found.opposite)
    return Display(
        {"found": found, "is_complete": view.results[LabelledSample].is_complete},
        findings=[Finding("finding", 35)] if found.opposite else [],
        evidence=[show_table(name) for name in tables],
        tables=tables,
        values={} if found.tau is None else {"tau": fixed(found.tau, 2)},
    )


def _summary(found: RankAgreement) -> Table:
    data = fields_of([found], "tau", "low", "high", "decided_by_both")
    data["opposite"] = [len(found.opposite)]
    ends = (("Tau-b", "tau"), ("From", "low"), ("To", "high"))
    columns = [numbers(title, data[key], lambda x: fixed(x, 2)) for title, key in ends]
    columns.append(numbers("Decided by both", data["decided_by_both"], whole))
    columns.append(numbers("Opposite", data["opposite"], whole))
    return Table(data, [deciding(columns[0]), *columns[1:]])


def _opposite(view: LeaderboardView, pairs: list[OppositePair]) -> Table:
    scale, data = view.scale, fields_of(pairs, *OppositePair.model_fields)
    data |= {key: list(map(view.judge, data[key])) for key in ("better", "worse")}
    columns = [
        text("Better, by the labels", data["better"]),
        text("Better, by the judge", data["worse"]),
        deciding(numbers(f"Labels’ gap{scale.gap_unit}", data["gap"], scale.gap)),
        numbers(f"Judge’s gap{scale.gap_unit}", data["judge_gap"], scale.gap),
    ]
    return Table(data, columns).only(range(min(len(pairs), _MOST_PAIRS_SHOWN)))


RANK_AGREEMENT = Section(
    "rank-agreement",
    "corrected/rank_agreement.html.j2",
    show,
    compute,
    RankAgreement,
    needs=(LABELLED_SAMPLE,),
)
