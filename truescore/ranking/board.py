"""A screened table in rank order, with the comparisons that several questions share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from truescore.core.arrays import Bools, Floats, Ints
from truescore.core.errors import InputError, nearest
from truescore.core.names import matching
from truescore.core.progress import progress
from truescore.core.units import is_amount, unit_of_score
from truescore.estimators.mean import MeanScore
from truescore.estimators.protocol import Part, TableEstimator
from truescore.estimators.runs import mean_over_runs
from truescore.estimators.sampling import Sampling
from truescore.inputs.screening import Screened, screen
from truescore.inputs.verdicts import Verdicts
from truescore.ranking.options import MeanSettings, ScoreSettings
from truescore.ranking.order import rank_order, rank_scores
from truescore.stats.design import Design
from truescore.stats.intervals import Estimates
from truescore.stats.pairs import Comparisons

# The third is the settings, of whichever type the board was made with.
MakeEstimator = Callable[[Verdicts, Screened, Any], TableEstimator]


@dataclass(frozen=True)
class Board:
    """A `Ranked` table of scores. Judges are referred to by their places, from 0."""

    verdicts: Verdicts
    settings: ScoreSettings
    screened: Screened
    estimator: TableEstimator
    make_estimator: MakeEstimator  # for the same data under other settings
    order: Ints  # each place's row in `screened`: best first, and equal scores by name
    ranks: Ints
    # A board that only rechecks findings names the judges whose p-values it must report.
    watched: frozenset[str] | None = None

    @cached_property
    def judges(self) -> list[str]:
        return [self.screened.judges[row] for row in self.order]

    @cached_property
    def scores(self) -> Floats:
        return self.screened.scores[self.order]

    def scores_of(self, places: slice | list[int]) -> Floats:
        """Some rows of `scores`, with no copy of the rest."""
        return self.screened.scores[self.order[places]]

    @property
    def examples(self) -> int:
        return len(self.screened.subset)

    @property
    def sampling(self) -> Sampling:
        return self.estimator.sampling

    @property
    def design(self) -> Design:
        return self.estimator.design

    @property
    def whole(self) -> Part:
        whole = Part(self.order, np.arange(self.examples), self.design)
        if self.watched is None:
            return whole
        watched = np.flatnonzero([name in self.watched for name in self.judges])
        return replace(whole, every_test=False, watched=watched)

    @cached_property
    def subset_scores(self) -> Floats:
        return self.estimator.by_subset()[self.order]

    @property
    def direction(self) -> int:
        return -1 if self.settings.lower_is_better else 1

    @property
    def has_ties(self) -> bool:
        ties = self.verdicts.tie_shares
        return ties is not None and bool(ties[self.screened.kept].any())

    @property
    def subsets(self) -> tuple[str, ...]:
        return self.screened.subsets

    @property
    def counts_verdicts(self) -> bool:
        return self.estimator.counts_verdicts

    @cached_property
    def estimates(self) -> Estimates:
        return self.estimator.estimate(self.whole)

    @cached_property
    def comparisons(self) -> Comparisons:
        pairs = len(self.judges) * (len(self.judges) - 1) // 2
        with progress("Comparing pairs", pairs, long=pairs * self.design.units > 5e7) as advance:
            return self.estimator.compare(self.whole, advance)

    def compare_within_each(self, places: list[int], every_test: bool) -> dict[int, Comparisons]:
        if known := self._compared_within.get(tuple(places)):
            return known
        parts = {
            s: replace(part, every_test=every_test) if self.watched is None else part.for_p_values()
            for s in range(len(self.subsets))
            if (part := self.estimator.within(s, self.order[places]))
        }
        by_size = sorted(parts, key=lambda s: parts[s].design.units)
        found = self.estimator.compare_each(parts[s] for s in by_size)
        compared = dict(zip(by_size, found, strict=True))
        if every_test:
            self._compared_within[tuple(places)] = compared
        return compared

    @cached_property
    def _compared_within(self) -> dict[tuple[int, ...], dict[int, Comparisons]]:
        """Several sections ask for the same judges."""
        return {}

    def agree_throughout(self, a: int, b: int) -> Bools:
        answers = self.estimator.answers[self.order[[a, b]]]
        return np.asarray(np.bincount(self.screened.subset, answers[0] != answers[1]) == 0)

    def part(
        self, places: Sequence[int], examples: Ints, subset_weights: Floats | None = None
    ) -> Part | None:
        """Some judges on some examples; None if those make a single unit."""
        return self.estimator.part(self.order[list(places)], examples, subset_weights)

    def ranks_under(self, scores: Floats) -> Ints:
        """The ranks that other scores of these judges would give."""
        return rank_scores(self.direction * scores, self.estimator.noise[self.order])

    def mean_of_other(
        self,
        values: Floats,
        sampling: Sampling | None = None,
        *,
        verdicts: bool,
        amounts: bool = False,
        by_run: Floats | None = None,
    ) -> MeanScore:
        """The board's own test, on values other than its scores, to which --range does not apply.

        Args:
            values: (rows, examples), such as costs.
            sampling: Of the examples, if they are only some of the board's.
            verdicts: The values are 0, 1/2 and 1, or averages of those.
            amounts: The values have a unit.
            by_run: (rows, examples, runs) each run's own values, if there are runs.

        Returns:
            The estimator of their means.
        """
        mean = MeanScore(
            values,
            verdicts,
            amounts=amounts,
            repeated=self.verdicts.most_repeats > 1,
            sampling=sampling or self.sampling,
            test=self.settings.test,
            alpha=self.settings.alpha,
        )
        return mean_over_runs(mean, by_run)

    def runs_of(self, key: str, examples: Ints | slice = slice(None)) -> Floats | None:
        """A further column, by place, example and run; None if there are no runs."""
        runs = self.screened.observations.runs
        return runs.numbers[key][self.order][:, examples] if runs else None

    def position(self, name: str) -> int:
        """Of the judge with this name, or with this last part of a name."""
        names = self.verdicts.judges
        matches = matching(name, names)
        if len(matches) != 1:
            raise InputError(f"--pair: no single judge is named {name!r}. {nearest(name, names)}")
        if matches[0] not in self.judges:
            raise InputError(
                f"--pair: {name!r} is excluded for its ties or coverage. Choose another, or "
                "change --max-tie-rate or --min-coverage."
            )
        return self.judges.index(matches[0])


def sampling_of(screened: Screened) -> Sampling:
    """How the examples of a screened table were drawn.

    Args:
        screened: The table.

    Returns:
        Its subsets, weights and clusters, as an estimator takes them.
    """
    return Sampling(screened.subset, screened.subset_weights, screened.clusters, screened.crossed)


def mean_of(verdicts: Verdicts, screened: Screened, settings: MeanSettings) -> MeanScore:
    """Set up the mean of scores that were read, for a leaderboard or for two runs.

    Args:
        verdicts: The scores as read, which say whether they are verdicts or amounts.
        screened: The complete table that is left of them.
        settings: The test, the error rate, the range and the unit.

    Returns:
        The estimator, with judges in the order of `screened`.
    """
    unit = unit_of_score(verdicts.score_name, settings.unit, are_verdicts=verdicts.are_verdicts)
    runs = screened.observations.runs
    mean = MeanScore(
        screened.scores,
        sampling=sampling_of(screened),
        verdicts=verdicts.are_verdicts,
        test=settings.test,
        alpha=settings.alpha,
        score_range=settings.range,
        amounts=is_amount(unit),
        repeated=verdicts.most_repeats > 1,
    )
    return mean_over_runs(mean, runs.scores if runs else None)


def make_board(
    verdicts: Verdicts, settings: ScoreSettings, make_estimator: MakeEstimator = mean_of
) -> Board:
    """Screen the scores, estimate from them, and put the judges in order.

    Args:
        verdicts: The scores as read.
        settings: How they are weighed, screened and tested.
        make_estimator: Says what is ranked; by default, the mean.

    Returns:
        The board. Its intervals and pairs are computed when first asked for.
    """
    screened = screen(verdicts, settings)
    estimator = make_estimator(verdicts, screened, settings)
    order, ranks = rank_order(estimator, settings.lower_is_better)
    return Board(verdicts, settings, screened, estimator, make_estimator, order, ranks)
