"""What a ranking saves whatever its sections. Judges are referred to by their place, from 0."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from truescore.core import rewardbench
from truescore.core.arrays import Ints, nan_as_none
from truescore.core.errors import InputError
from truescore.core.results import Record, ResultsOfData
from truescore.estimators.mean import MeanScore
from truescore.inputs.options import LeaderboardReading
from truescore.inputs.request import GOLD
from truescore.ranking.leader import find_leader
from truescore.ranking.options import RankingSettings, ScoreSettings
from truescore.ranking.records import Leader, Pairs, Standing, Summary
from truescore.ranking.standings import rank_judges
from truescore.sections.crossed import Crossed, crossed_groups
from truescore.stats.guard import LimitSource

if TYPE_CHECKING:
    from truescore.estimators.protocol import TableEstimator
    from truescore.ranking.board import Board
    from truescore.ranking.ranked import Ranked

# The options that apply with --sample-size. Every other one is about examples.
FOR_SCORES_ALONE = {"sample_size", "judge", "score", "include", "ignore", "sheet", "range", "unit"}
FOR_SCORES_ALONE |= {"correction", "alpha", "pair", "top", "lower_is_better", "higher_is_better"}


class Sample(Record):
    noun: str  # what the data calls the things that it ranks
    examples: int
    units: int  # that are taken as independent
    effective_units: float
    df: float
    clustering: Literal["none", "column", "rewardbench"]
    cluster_noun: str | None  # "question", if there are clusters
    crossed: list[Crossed] = []  # further groups, which cut across the clusters


class Subsets(Record):
    names: list[str]
    n: list[int]
    weights: list[float]
    scores: list[list[float | None]]  # by judge, then subset; None where it is undefined


class RankingResults(ResultsOfData):
    if TYPE_CHECKING:  # each kind has a field of its own type

        @property
        def settings(self) -> RankingSettings: ...

    data: Sample
    leaderboard: list[Standing]
    summary: Summary
    leader: Leader | None
    subsets: Subsets
    pairs: Pairs


class Unseen(Record):
    """Gaffke's test had to agree with every finding, and intervals were widened to match."""

    source: LimitSource
    # Each judge's limits, within which the findings hold. Older results did not keep them.
    lowest: list[float]
    highest: list[float]

    @property
    def is_guessed(self) -> bool:
        """Whether a claim must name these limits as its condition."""
        return self.source == "guessed" and bool(self.lowest)


class ScoredSample(Sample):
    most_repeats: int
    are_verdicts: bool
    are_fractions: bool  # every score lies in [0, 1]
    has_ties: bool
    rewardbench: int | None  # its version
    chance: float | None
    guard: Unseen | None
    some_pass_fail: bool  # some judges score only 0 or 1, beside others that do not
    score_name: str | None  # the column or metric
    is_mean: bool  # a score is the weighted mean of the examples' scores


class Exclusion(Record):
    judge: str
    cause: Literal["ties", "coverage"]
    share: float


class Gaps(Record):
    """The scores that were blank or missing."""

    dropped: int
    dropped_by_subset: dict[str, int]
    blank_by_judge: dict[str, int]
    blank_repeats: int
    unweighted_subsets: list[str]


class LeaderboardResults(RankingResults):
    kind: Literal["leaderboard"] = "leaderboard"
    data: ScoredSample
    reading: LeaderboardReading
    settings: ScoreSettings
    excluded: list[Exclusion]
    gaps: Gaps

    def uses(self, option: str) -> bool:
        return not self.reading.sample_size or option in FOR_SCORES_ALONE


def ranking_fields(ranked: Ranked) -> dict[str, Any]:
    """The fields of `RankingResults` that follow from the ranking alone."""
    standings, pairs, summary = rank_judges(ranked)
    leader = find_leader(ranked, np.array(pairs.p))
    return {"leaderboard": standings, "pairs": pairs, "summary": summary, "leader": leader}


def leaderboard_results(board: Board) -> LeaderboardResults:
    _check_range(board)
    subset = board.screened.subset
    return LeaderboardResults(
        provenance=board.verdicts.provenance,
        reading=LeaderboardReading(**dict(board.verdicts.reading)),
        settings=board.settings,
        data=_describe(board),
        excluded=[Exclusion(**vars(judge)) for judge in board.screened.excluded],
        gaps=_account_for_gaps(board),
        subsets=Subsets(
            names=list(board.subsets),
            n=np.bincount(subset).tolist(),
            weights=np.bincount(subset, board.design.weights).tolist(),
            scores=[nan_as_none(row) for row in board.subset_scores],
        ),
        **ranking_fields(board),
    )


def _check_range(board: Board) -> None:
    if not board.settings.range or GOLD in board.verdicts.observations.means:
        return
    (low, high), scores = board.settings.range, board.screened.scores
    if scores.min() < low or scores.max() > high:
        raise InputError(
            f"the scores run from {scores.min():g} to {scores.max():g}, outside --range {low:g} "
            f"{high:g}. Give the whole scale."
        )


def _describe(board: Board) -> ScoredSample:
    verdicts, design, chance = board.verdicts, board.design, board.settings.chance
    scores, measure = board.screened.scores, board.estimator
    if chance is None and board.estimator.is_mean:
        chance = rewardbench.chance(verdicts.subsets)
    return ScoredSample.model_validate(
        {
            "noun": verdicts.noun,
            "examples": board.examples,
            "units": design.units,
            "effective_units": design.effective_units,
            "df": design.df,
            "clustering": verdicts.clustering if design.clustered else "none",
            "cluster_noun": verdicts.unit_noun(board.screened.used) if design.clustered else None,
            "crossed": crossed_groups(verdicts.groupings(board.screened.used)),
            "most_repeats": verdicts.most_repeats,
            "are_verdicts": verdicts.are_verdicts,
            "are_fractions": bool(scores.min() >= 0 and scores.max() <= 1),
            "is_mean": board.estimator.is_mean,
            "has_ties": board.has_ties,
            "rewardbench": rewardbench.version(verdicts.subsets),
            "chance": chance,
            "guard": unseen_of(measure, board.order),
            "some_pass_fail": isinstance(measure, MeanScore) and bool(measure.pass_fail.any()),
            "score_name": verdicts.score_name,
        }
    )


def unseen_of(estimator: TableEstimator, rows: Ints) -> Unseen | None:
    """The limits of these rows' scores, if the estimator's test allows for an unseen unit."""
    if not (guard := estimator.guard) or not guard.applies(estimator.design):
        return None
    own = guard.among(rows)
    return Unseen(source=own.source, lowest=own.lowest.tolist(), highest=own.highest.tolist())


def _account_for_gaps(board: Board) -> Gaps:
    verdicts, screened = board.verdicts, board.screened
    dropped = np.bincount(verdicts.subset[screened.dropped], minlength=len(verdicts.subsets))
    return Gaps(
        dropped=int(dropped.sum()),
        dropped_by_subset={s: int(n) for s, n in zip(verdicts.subsets, dropped, strict=True) if n},
        blank_by_judge={
            j: int(n) for j, n in zip(screened.judges, screened.gaps, strict=True) if n
        },
        blank_repeats=verdicts.blank_repeats,
        unweighted_subsets=[
            verdicts.subsets[s] for s in np.unique(verdicts.subset[screened.unweighted])
        ],
    )
