"""Which models have no finite rating, and what can still be said of them?"""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

import numpy as np

from truescore.core.arrays import Floats, Ints
from truescore.core.results import FloatOrNone, Record
from truescore.estimators.ratings import MEAN_RATING, POINTS
from truescore.render.article import Display, Finding, show_table
from truescore.render.labels import labels_in
from truescore.render.numbers import whole
from truescore.render.tables.model import Table, deciding, fields_of, numbers, text
from truescore.render.terminal import as_text
from truescore.sections import Section
from truescore.stats.bradley_terry.inference import unbeaten_lower_bound

if TYPE_CHECKING:
    from truescore.ranking.ratings import Ratings
    from truescore.sections.battles.core import BattleResults
    from truescore.sections.ranking.view import RankingView


class UnratedModel(Record):
    """A model with no finite rating beside the rated ones, since its results all lean one way."""

    model: str
    case: Literal["never_lost", "never_won", "unlinked"]  # against rated models
    votes: int  # against rated models
    bound: FloatOrNone  # the least rating if it never lost, and the most if it never won


class Unrated(Record):
    models: list[UnratedModel]


def bound_unrated(ratings: Ratings, results: BattleResults) -> Unrated | None:
    models = list(_bounds(ratings))
    return Unrated(models=models) if models else None


def _least_strength(beaten: Floats, units: Ints, alpha: float) -> float:
    unit = np.unique(units, return_inverse=True)[1]
    hardest = np.full(unit.max() + 1, np.nan)
    np.fmax.at(hardest, unit, beaten)
    hardest = hardest[np.isfinite(hardest)]
    return unbeaten_lower_bound(hardest, alpha) if len(hardest) else np.nan


def _bounds(ratings: Ratings) -> Iterator[UnratedModel]:
    votes, estimates = ratings.votes, ratings.estimates
    place = np.full(votes.models, -1)
    place[ratings.order] = np.arange(len(ratings.order))
    for model in np.flatnonzero(place < 0).tolist():
        opponent = place[np.where(votes.a == model, votes.b, votes.a)]
        rows = np.flatnonzero(((votes.a == model) | (votes.b == model)) & (opponent >= 0))
        if not len(rows):
            yield UnratedModel(model=ratings.names[model], case="unlinked", votes=0, bound=None)
            continue
        won = bool(votes.points[model, ratings.order].any())
        # Opponents stand at the ends of their intervals that claim least. A cluster's votes may
        # be copies, so each cluster counts once, by its hardest opponent.
        side, ends = (1, estimates.low) if won else (-1, estimates.high)
        strength = side * (ends[opponent[rows]] - MEAN_RATING) / POINTS
        units = [groups[rows] for groups in votes.groupings] or [rows]
        bounds = [_least_strength(strength, each, ratings.settings.alpha) for each in units]
        bound = None if np.isnan(bounds[0]) else MEAN_RATING + side * POINTS * min(bounds)
        yield UnratedModel(
            model=ratings.names[model],
            case="never_lost" if won else "never_won",
            votes=len(rows),
            bound=bound,
        )


def show(view: RankingView) -> Display | None:
    if not (unrated := view.results.find(Unrated)):
        return None
    # A short run of wins bounds a rating too loosely to challenge the leader.
    leader = view.results.leaderboard[0]
    rivals = [
        model
        for model in unrated.models
        if model.case == "never_lost" and (model.bound or -math.inf) >= (leader.low or leader.score)
    ]
    table = _table(view, unrated.models)
    return Display(
        {"rival": max(rivals, key=lambda model: model.bound or 0, default=None)},
        findings=[Finding("finding", 5)] if rivals else [],
        argument=[show_table("unrated")],
        tables={"unrated": table},
        references=["ford"],
        terminal=as_text(table),
    )


def _table(view: RankingView, rows: list[UnratedModel]) -> Table:
    words = labels_in("battles")["unrated"]

    def bound(row: UnratedModel) -> str:
        phrase: str = words["no_bound" if row.bound is None else f"{row.case}_bound"]
        return phrase.format(view.scale.number(row.bound))

    data = fields_of(rows, *UnratedModel.model_fields)
    columns = [
        text("Model", data["model"]),
        deciding(text("Rating", map(bound, rows))),
        text("Against rated models", (words[row.case] for row in rows)),
        numbers("Votes", data["votes"], whole),
    ]
    return Table(data, columns)


UNRATED = Section("unrated", "battles/unrated.html.j2", show, compute=bound_unrated, record=Unrated)
