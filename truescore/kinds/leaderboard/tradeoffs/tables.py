"""The tables of further metrics and of cost."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from truescore.kinds.leaderboard.shown import shown_judges
from truescore.kinds.leaderboard.tradeoffs.results import Frontier, Metric
from truescore.kinds.leaderboard.tradeoffs.scales import cost_scale, metric_scale
from truescore.kinds.leaderboard.view import View
from truescore.render.grammar import whole_span
from truescore.render.tables.model import Column, Table, fields_of, numbers, ranges, text

_ESTIMATES = ("score", "se", "low", "high", "rank_low", "rank_high")


def metrics_table(view: View, metrics: Sequence[Metric]) -> Table:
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
        *((m.name, dict(m), metric_scale(m, view.scale.alpha), m.lower_is_better) for m in metrics),
    ]
    data: dict[str, list[Any]] = {key: [] for key in ("metric", "judge", *_ESTIMATES)}
    columns = [text(view.terms.noun.capitalize(), names)]
    for name, values, scale, lower_is_better in groups:
        for key, column in data.items():
            column += ({"metric": [name] * len(names), "judge": names} | values)[key]
        first = ["strong" if rank == 1 else "" for rank in values["rank"]]
        own: list[Column] = [
            replace(numbers("Value", values["score"], scale.number), marks=first),
            ranges(f"{scale.level} interval", values["low"], values["high"], scale.interval),
            ranges("Ranks", values["rank_low"], values["rank_high"], whole_span),
        ]
        title = name + scale.score_unit + (", lower is better" if lower_is_better else "")
        columns += [replace(column, group=title) for column in own]
    return Table(data, columns, [row.rank for row in board]).only(range(shown_judges(results)))


def frontier_table(view: View, frontier: Frontier) -> Table:
    board, scale = view.results.leaderboard, view.scale
    costs, own = cost_scale(frontier, scale.alpha), fields_of(board, "judge", "score", "rank")
    data: dict[str, list[Any]] = {
        "judge": own["judge"],
        "score": own["score"],
        "cost": frontier.cost,
        "cost_low": frontier.low,
        "cost_high": frontier.high,
        "on_frontier": [better is None for better in frontier.beaten_by],
    }
    standing = ["yes" if j is None else f"no: {view.judge(j)}" for j in frontier.beaten_by]
    columns = [
        text(view.terms.noun.capitalize(), data["judge"]),
        numbers(view.terms.score_title + scale.score_unit, data["score"], scale.number),
        numbers(f"Cost{costs.score_unit}", frontier.cost, costs.number),
        ranges(f"Cost’s {scale.level} interval", frontier.low, frontier.high, costs.interval),
        text("On the frontier", standing, ["strong" if on else "" for on in data["on_frontier"]]),
    ]
    return Table(data, columns, own["rank"]).only(range(shown_judges(view.results)))
