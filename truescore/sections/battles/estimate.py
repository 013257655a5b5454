"""From votes to ratings, and to the results that every section reads."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from truescore.core.arrays import Floats, Ints, nan_as_none
from truescore.core.errors import InputError, listing
from truescore.core.groups import unit_noun
from truescore.estimators.ratings import fit_ratings
from truescore.ranking.ratings import Ratings, rate
from truescore.sections.battles.core import BattleResults, BattleSettings, Grouping
from truescore.sections.crossed import crossed_groups
from truescore.sections.ranking.core import Sample, Subsets, ranking_fields
from truescore.stats.bradley_terry.inference import has_few_units
from truescore.stats.bradley_terry.votes import Votes, meeting_groups

if TYPE_CHECKING:
    from truescore.inputs.battles import Battles

Covariate = Literal["position", "length"]
_MOST_GROUPS_NAMED = 6


@dataclass(frozen=True, kw_only=True)
class RatedBattles(Ratings):
    """Ratings, with the further columns under which their votes can be fitted again."""

    battles: Battles

    def refit(self, **changes: Any) -> Ratings | None:
        votes = replace(self.votes, **changes)
        return rate(votes, self.names, self.subsets, self.category, self.settings)

    @cached_property
    def regrouped(self) -> dict[str, Ratings]:
        """The ratings under each other grouping, and under "" with votes as independent."""
        others: dict[str, Ints | None] = {"": None, **self.battles.groupings}
        del others[self.battles.cluster or ""]
        fits = {column: self.refit(cluster=by, crossed=()) for column, by in others.items()}
        return {column: ratings for column, ratings in fits.items() if ratings}

    @cached_property
    def uncontrolled(self) -> Ratings | None:
        """None if there are no controls to drop."""
        return self.refit(covariates=None) if self.battles.controls else None

    @cached_property
    def held_equal(self) -> dict[Covariate, Ratings]:
        """The ratings with one more covariate, which is their last."""
        columns: dict[Covariate, Floats] = {"position": np.ones(len(self.votes))}
        if self.battles.longer is not None and "length" not in self.battles.controls:
            columns["length"] = self.battles.longer
        controls = self.battles.controls.values()
        fits = {
            name: self.refit(covariates=np.column_stack([*controls, column]))
            for name, column in columns.items()
        }
        return {name: ratings for name, ratings in fits.items() if ratings}


def rate_battles(battles: Battles, settings: BattleSettings) -> tuple[RatedBattles, BattleResults]:
    ratings = _rate(battles, settings)
    votes, ranking = ratings.rated_votes, ranking_fields(ratings)
    ranking["leaderboard"] = [
        row.model_copy(update={"n": int(n)})
        for row, n in zip(ranking["leaderboard"], votes.counts, strict=True)
    ]
    return ratings, BattleResults(
        provenance=battles.provenance,
        reading=battles.reading,
        settings=settings,
        data=_describe(ratings),
        subsets=_categories(ratings),
        cluster=battles.cluster,
        groupings=[
            Grouping(column=column, units=int(codes.max()) + 1)
            for column, codes in battles.groupings.items()
        ],
        tie_share=float(np.mean(votes.share == 0.5)),
        has_shares=bool(np.any(votes.share % 0.5)),
        thinly_measured=np.flatnonzero(has_few_units(ratings.overall.fit)[ratings.rows]).tolist(),
        **ranking,
    )


def _rate(battles: Battles, settings: BattleSettings) -> RatedBattles:
    where = listing(battles.origin.files, 3)
    cluster = battles.groupings[battles.cluster] if battles.cluster else None
    controls = np.column_stack([*battles.controls.values()]) if battles.controls else None
    crossed = tuple(battles.groupings[column] for column in battles.crossed)
    sides = len(battles.models), battles.a, battles.b
    votes = Votes(*sides, battles.share, cluster, controls, crossed)
    _refuse_separate_groups(votes, battles.models, where)
    if ratings := rate(votes, battles.models, battles.categories, battles.category, settings):
        return RatedBattles(
            **{each.name: getattr(ratings, each.name) for each in fields(ratings)}, battles=battles
        )
    if controls is not None and fit_ratings(replace(votes, covariates=None)):
        raise _unfit_control(votes, list(battles.controls), where)
    unbeaten = [
        name for name, lost in zip(battles.models, votes.points.T, strict=True) if not lost.any()
    ]
    cause = f"{listing(unbeaten)} never lost or tied, and " if unbeaten else ""
    raise InputError(
        f"{where}: {cause}no two models took points from each other in two or more independent "
        "votes, so none has a finite rating with an error. Add votes."
    )


def _unfit_control(votes: Votes, names: list[str], where: str) -> InputError:
    """Names the first control that cannot be fitted beside those before it."""
    assert votes.covariates is not None
    upto = (replace(votes, covariates=votes.covariates[:, : k + 1]) for k in range(len(names)))
    at = next(k for k, each in enumerate(upto) if not fit_ratings(each))
    cause = "is the same for both answers of every vote"
    if votes.covariates[:, at].any():
        others = f" and by {listing(names[:at])}" if at else ""
        cause = f"is fixed by which models met{others}, or else foretells every winner"
    return InputError(
        f"{where}: the control {names[at]!r} {cause}, so its effect cannot be estimated. Drop it "
        "from --control."
    )


def _refuse_separate_groups(votes: Votes, names: Sequence[str], where: str) -> None:
    group = meeting_groups(votes)
    if group.max() == 0:
        return
    by_size = np.argsort(np.bincount(group), kind="stable")[:_MOST_GROUPS_NAMED]
    named = (
        listing(names[model] for model in np.flatnonzero(group == each).tolist())
        for each in by_size
    )
    raise InputError(
        f"{where}: the models fall into {group.max() + 1} groups that never meet, so no one scale "
        f"can hold them: {'; and '.join(named)}. Rank each group by itself, or add votes "
        "between them."
    )


def _categories(ratings: Ratings) -> Subsets:
    counts = np.bincount(ratings.category[ratings.between_rated], minlength=len(ratings.subsets))
    return Subsets(
        names=list(ratings.subsets),
        n=counts.tolist(),
        weights=(counts / counts.sum()).tolist(),
        scores=[nan_as_none(row) for row in ratings.subset_scores],
    )


def _describe(ratings: RatedBattles) -> Sample:
    votes, units = ratings.rated_votes, ratings.overall.fit.units
    shares = None if votes.cluster is None else np.bincount(votes.cluster) / len(votes)
    crossed = zip(ratings.battles.crossed, votes.crossed, strict=True)
    return Sample(
        noun="model",
        examples=len(votes),
        units=units,
        effective_units=units if shares is None else 1 / np.sum(shares**2),
        df=units - 1,
        clustering="none" if shares is None else "column",
        cluster_noun=ratings.battles.cluster and unit_noun(ratings.battles.cluster),
        crossed=crossed_groups({"": units} | {by: len(np.unique(own)) for by, own in crossed}),
    )
