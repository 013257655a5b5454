"""Do further metrics agree with the score about the leader?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from truescore.core.arrays import Floats, nan_as_none
from truescore.core.errors import InputError, nearest
from truescore.core.results import Record
from truescore.core.units import is_amount, is_cost, unit_of, unused_units
from truescore.inputs.direction import metric_is_lower, parse_metric
from truescore.inputs.request import metric_key
from truescore.ranking.order import rank_scores
from truescore.render.article import Display, Finding, show_table
from truescore.render.grammar import whole_span
from truescore.render.numbers import Scale
from truescore.render.tables.model import Table, fields_of, numbers, ranges
from truescore.render.terminal import as_text
from truescore.sections import Section
from truescore.sections.ranking.core import LeaderboardResults, Unseen, unseen_of
from truescore.sections.ranking.view import LeaderboardView
from truescore.stats.multiplicity import passes

if TYPE_CHECKING:
    from truescore.ranking.board import Board

_ESTIMATES = ("score", "se", "low", "high", "rank_low", "rank_high")


class Metric(Record):
    """Each list has a value for each judge, in the leaderboard's order."""

    name: str
    lower_is_better: bool
    unit: str | None  # "" for a cost or time of unknown unit
    are_fractions: bool
    examples: int  # on which every judge has a value
    score: list[float]
    se: list[float]
    low: list[float | None]
    high: list[float | None]
    rank: list[int]
    rank_low: list[int]
    rank_high: list[int]
    beats_leader: list[int]  # distinguishably better here than each judge that is first by score
    guard: Unseen | None


class Metrics(Record):
    further: list[Metric]


def compute(board: Board, results: LeaderboardResults) -> Metrics | None:
    metrics, cost = results.reading.metric, results.reading.cost
    named = ["score", results.data.score_name, cost, *(parse_metric(m)[0] for m in metrics)]
    columns = [column for column in named if column]
    if unused := unused_units(results.settings.unit, columns):
        raise InputError(
            f"--unit: {unused[0]!r} is not the score, the cost or a metric. "
            f"{nearest(unused[0], columns)}"
        )
    return Metrics(further=[_rank_by(board, given) for given in metrics]) if metrics else None


def _rank_by(board: Board, given: str) -> Metric:
    """On the examples where every judge has a value. Its pairs are a family of their own."""
    column, settings = parse_metric(given)[0], board.settings
    values = board.screened.observations.means[metric_key(column)][board.order]
    examples = np.flatnonzero(~np.isnan(values).any(axis=0))
    sampling = board.sampling.take(examples, board.screened.subset_weights)
    if not sampling.has_several_units:
        blanks = np.isnan(values).sum(axis=1)
        raise InputError(
            f"--metric {column}: too few examples have a value from every {board.verdicts.noun}; "
            f"{board.judges[blanks.argmax()]!r} lacks {blanks.max():,} of {board.examples:,}. "
            "Fill them in, or drop this --metric."
        )
    values, unit = values[:, examples], unit_of(column, settings.unit)
    are_fractions = bool(values.min() >= 0 and values.max() <= 1)
    are_verdicts = are_fractions and _average_verdicts(values, board)
    if are_verdicts and not unit:
        unit = None  # zeros and ones in a column such as `on_time` are verdicts
    by_run = board.runs_of(metric_key(column), examples)
    mean = board.mean_of_other(
        values, sampling, verdicts=are_verdicts, amounts=is_amount(unit), by_run=by_run
    )
    own, compared = mean.estimate(), mean.compare()
    from_logs = board.verdicts.origin.format.endswith(" logs")
    lower_is_better = metric_is_lower(given, are_verdicts=are_verdicts, from_logs=from_logs)
    direction = -1 if lower_is_better else 1

    decided = passes(compared.p(settings.test), settings.correction, settings.alpha)
    beats = np.zeros((len(values), len(values)), dtype=bool)
    beats[compared.a, compared.b] = decided & (direction * compared.gap > 0)
    beats[compared.b, compared.a] = decided & (direction * compared.gap < 0)
    return Metric(
        name=column,
        lower_is_better=lower_is_better,
        unit=unit,
        are_fractions=are_fractions,
        examples=len(examples),
        score=own.value.tolist(),
        se=own.se.tolist(),
        low=nan_as_none(own.low),
        high=nan_as_none(own.high),
        rank=rank_scores(direction * own.value).tolist(),
        rank_low=(1 + beats.sum(axis=0)).tolist(),
        rank_high=(len(values) - beats.sum(axis=1)).tolist(),
        beats_leader=np.flatnonzero(beats[:, board.ranks == 1].all(axis=1)).tolist(),
        guard=unseen_of(mean, np.arange(len(values))),
    )


def _average_verdicts(values: Floats, board: Board) -> bool:
    """Whether each value is the mean of some number of repeats that are 0, 1/2 or 1."""
    open_ = np.unique(values)
    for repeats in range(1, board.verdicts.most_repeats + 1):
        halves = 2 * repeats * open_
        open_ = open_[np.abs(halves - np.round(halves)) > 1e-9]
    return not len(open_)


@dataclass(frozen=True)
class MetricLeader:
    """Who is first by one metric, set against who is first by score."""

    case: Literal["same", "other", "beaten"]  # "beaten" only if distinguishably
    metric: Metric
    scale: Scale
    first: list[str]
    value: float
    leader: str
    places: tuple[int, int]  # of the first, and of the leader by score
    leader_value: float
    is_undirected: bool  # a plain cost that stored results of 0.1 ranked highest first


def show(view: LeaderboardView) -> Display | None:
    if not (found := view.results.find(Metrics)):
        return None
    leaders = [_metric_leader(view, metric) for metric in found.further]
    table = _table(view, leaders)
    means = [replace(each, title=each.group, group="") for each in table.columns[1::3]]
    undirected = [by.metric.name for by in leaders if by.is_undirected]
    with_blanks = [m for m in found.further if m.examples < view.results.data.examples]
    return Display(
        {"leaders": leaders, "undirected": undirected, "with_blanks": with_blanks},
        findings=[Finding("finding", 30)] if any(by.case == "beaten" for by in leaders) else [],
        argument=[show_table("metrics")],
        tables={"metrics": table},
        terminal=as_text(Table(table.data, [table.columns[0], *means], table.ranks)),
    )


def _metric_leader(view: LeaderboardView, metric: Metric) -> MetricLeader:
    by_score = [j for j, row in enumerate(view.results.leaderboard) if row.rank == 1]
    leader = min(by_score, key=lambda j: metric.rank[j])
    case: Literal["same", "other", "beaten"] = "same" if metric.rank[leader] == 1 else "other"
    first = [j for j, rank in enumerate(metric.rank) if rank == 1]
    if metric.beats_leader:
        # The best mean may be too noisy to beat the leader, while a steadier one does.
        case, first = "beaten", [min(metric.beats_leader, key=lambda j: metric.rank[j])]
    scale = Scale.fitting(
        metric.se, percent=metric.are_fractions, alpha=view.scale.alpha, unit=metric.unit
    )
    if not scale.percent:
        scale = scale.showing_each(metric.score, metric.se)
    is_a_cost = metric.unit is not None and is_cost(metric.name)
    was_given_none = metric.name in view.results.reading.metric
    is_undirected = is_a_cost and was_given_none and not metric.lower_is_better
    return MetricLeader(
        case,
        metric,
        scale,
        first=list(map(view.judge, first)),
        value=metric.score[first[0]],
        leader=view.judge(leader),
        places=(first[0], leader),
        leader_value=metric.score[leader],
        is_undirected=is_undirected,
    )


def _table(view: LeaderboardView, leaders: Sequence[MetricLeader]) -> Table:
    """The CSV has a row for each metric and judge, the score first. The page sets them abreast."""
    results, board = view.results, view.results.leaderboard
    names = [row.judge for row in board]
    groups = [
        (
            results.data.score_name or "score" if results.data.is_mean else view.terms.score_title,
            fields_of(board, *_ESTIMATES, "rank"),
            view.scale,
            results.settings.lower_is_better,
        ),
        *((by.metric.name, dict(by.metric), by.scale, by.metric.lower_is_better) for by in leaders),
    ]
    data: dict[str, list[Any]] = {key: [] for key in ("metric", "judge", *_ESTIMATES)}
    columns = []
    for at, (name, values, scale, lower_is_better) in enumerate(groups):
        for key, column in data.items():
            column += ({"metric": [name] * len(names), "judge": names} | values)[key]
        first = ["strong" if rank == 1 else "" for rank in values["rank"]]
        own = [
            replace(numbers("Value", values["score"], scale.number), marks=first),
            ranges(f"{scale.level} interval", values["low"], values["high"], scale.interval),
            ranges("Ranks", values["rank_low"], values["rank_high"], whole_span),
        ]
        title = name + scale.score_unit + (", lower is better" if lower_is_better else "")
        # A phone shows the further metrics first, since the leaderboard has the score.
        columns += [replace(column, group=title, deciding=at > 0) for column in own]
    return replace(view.table_of_judges({}, columns), data=data)


METRICS = Section("metrics", "tradeoffs/metrics.html.j2", show, compute, Metrics)
