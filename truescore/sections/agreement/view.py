"""The words, scales, tables and figure that an audit's sections share."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any

from truescore.render.figures.layers import Mark
from truescore.render.figures.palette import BLUE, MUTED, ORANGE
from truescore.render.figures.plot import Plot
from truescore.render.figures.rows import Point, row_plot
from truescore.render.labels import labels_in
from truescore.render.numbers import Scale
from truescore.render.tables.model import Column, Table, text
from truescore.render.terminal import as_text
from truescore.sections.agreement.core import COEFFICIENTS, AgreementResults, Estimate, Lean
from truescore.sections.ranking.core import LeaderboardResults
from truescore.sections.ranking.view import LABELLED, RankingView, Terms

_STRIKING, _LEADERS = 10, 3  # the rows of a figure that has no room for every judge


def labels() -> dict[str, Any]:
    return labels_in("agreement")


def audit_terms(results: LeaderboardResults, terms: Terms) -> Terms:
    """What the leaderboard's own sections call the score, if that is agreement with gold."""
    if not (audit := results.find(AgreementResults)):
        return terms
    said, settings = labels(), results.settings
    weighting = settings.weighting if len(results.subsets.names) > 1 else "pooled"
    terms = replace(
        terms,
        score=f"{said['score'][audit.measure]}, {said['weighting'][weighting]}",
        score_title=said["titles"][audit.measure],
    )
    if audit.measure == "accuracy":
        return terms
    errors = (row.se for row in results.leaderboard)
    scale = Scale.fitting(errors, percent=False, alpha=settings.alpha)
    gaps = "percentile" if settings.test == "bootstrap" else "gaps"
    scores, gaps = ("guarded_scores", "guarded_gaps") if results.data.guard else ("scores", gaps)
    return replace(
        terms,
        scale=replace(scale, digits=max(scale.digits, 2)),
        score_intervals=said["intervals"][scores].format(scale.level),
        gap_intervals=said["intervals"][gaps].format(scale.level),
    )


def scale_for(view: RankingView, measure: str = "accuracy") -> Scale:
    """All but the coefficients are percentages and points, whatever the leaderboard ranks by."""
    if measure in COEFFICIENTS:
        return Scale(percent=False, digits=3, alpha=view.scale.alpha)
    return Scale(percent=True, digits=1, alpha=view.scale.alpha)


def judges_on_show(view: RankingView, judges: Sequence[int], named: Collection[int]) -> list[int]:
    """A very long table shows its top, and the judges that the text names."""
    return [j for j in judges if j < view.shown or j in named]


def table_of_judges(
    view: RankingView,
    data: dict[str, list[Any]],
    judges: list[int],
    columns: list[Column],
    named: Collection[int] = (),
) -> Table:
    names = text(view.terms.noun.capitalize(), map(view.judge, judges))
    table = Table(data, [names, *columns], [view.results.leaderboard[j].rank for j in judges])
    return table.only(list(map(judges.index, judges_on_show(view, judges, named))))


def with_interval(
    group: str,
    estimates: Sequence[Estimate | Lean | None],
    scale: Scale,
    *,
    decided: Sequence[bool] | None = None,
    deciding: bool = True,
) -> list[Column]:
    """Differences, which have a sign, say which of them are `decided`."""
    values, low, high = ends_of(estimates, "value").values()
    show, span = (
        (scale.number, scale.interval) if decided is None else (scale.gap, scale.gap_interval)
    )
    group += scale.score_unit if decided is None else scale.gap_unit
    marks = ["strong" if each else "" for each in decided or ()]
    return [
        Column("Value", list(map(show, values)), order=values, marks=marks or None, group=group),
        Column("Interval", list(map(span, low, high)), order=low, group=group, deciding=deciding),
    ]


def ends_of(
    estimates: Sequence[Estimate | Lean | None], name: str, prefix: str = ""
) -> dict[str, list[Any]]:
    """The CSV columns of some estimates."""
    keys = {name: "value", f"{prefix}low": "low", f"{prefix}high": "high"}
    return {key: [e and getattr(e, end) for e in estimates] for key, end in keys.items()}


def for_terminal(name: str, table: Table) -> str:
    """The top judges' values alone, with a star on those that are distinguishable."""
    columns = [table.columns[0]]
    for column in table.columns:
        if column.title == "Value":
            stars = ["*" if mark else " " for mark in column.marks or ()] or [""] * len(table)
            cells = [cell + star for cell, star in zip(column.cells, stars, strict=True)]
            columns.append(Column(column.group, cells))
    top = replace(table, columns=columns).only(range(len(table))[:LABELLED])
    cut = f"; the top {len(top)}" if len(top) < len(table) else ""
    return f"{labels()['terminal'][name]}{cut}\n{as_text(top)}"


@dataclass(frozen=True)
class Against:
    """A judge's estimate, and whether it is distinguishable from a reference."""

    judge: int
    estimate: Estimate | Lean
    distinguishable: bool


@dataclass(frozen=True)
class JudgeRows:
    """Named judges against a reference: all of them, or the most striking and then the leaders."""

    view: RankingView
    name: str
    rows: Sequence[Against]  # the most striking first
    reference: float = 0.0

    @property
    def is_cut(self) -> bool:
        return len(self.rows) > LABELLED

    @property
    def striking(self) -> list[Against]:
        if self.is_cut:
            return list(self.rows[:_STRIKING])
        return sorted(self.rows, key=lambda row: (-row.estimate.value, row.judge))

    @property
    def leaders(self) -> list[Against]:
        rest = self.rows[len(self.striking) :]
        return sorted(rest, key=lambda row: row.judge)[:_LEADERS]

    def __call__(self, width: int) -> Plot:
        axis, above, below = labels()["figures"][self.name]
        marks = {True: Mark(BLUE, label=above), False: Mark(ORANGE, "D", label=below)}
        undecided = Mark(MUTED, filled=False, label=labels()["figures"]["undecided"])
        rows = [*self.striking, *self.leaders]
        points = [
            Point(
                at,
                100 * row.estimate.value,
                marks[row.estimate.value > self.reference] if row.distinguishable else undecided,
                100 * row.estimate.low,
                100 * row.estimate.high,
            )
            for at, row in enumerate(rows)
        ]
        names = [self.view.judge(row.judge) for row in rows]
        breaks = [_STRIKING] if self.is_cut else []
        return row_plot(width, names, points, axis, reference=100 * self.reference, breaks=breaks)
