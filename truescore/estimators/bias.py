"""A judge's bias where every example has a label: a paired difference, under the mean's tests."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from truescore.core.arrays import Bools, Floats, Ints
from truescore.estimators.mean import MeanScore
from truescore.estimators.protocol import Part
from truescore.estimators.sampling import Sampling
from truescore.stats.design import Design
from truescore.stats.intervals import Estimates
from truescore.stats.run_errors import UNLIMITED, Errors
from truescore.stats.runs import measure_spread, pool_runs


@dataclass(frozen=True)
class Tested:
    """Some differences, with intervals and raw p-values. One with too little data is NaN, at 1."""

    value: Floats
    se: Floats
    low: Floats
    high: Floats
    p: Floats

    def over_runs(self, by_run: Floats, design: Design, alpha: float, *rows: Ints) -> "Tested":
        """Allow for the variation between runs.

        Args:
            by_run: (J, n, R) values whose weighted mean moves as a run's bias does.
            design: Of the examples.
            alpha: One minus the confidence level.
            *rows: The system of each bias; or the two systems of each difference in bias.

        Returns:
            The same values. No interval is narrower, and no p-value smaller.
        """
        variance = pool_runs(measure_spread(by_run, design))
        errors = Errors.of(self.se, design.df, alpha, variance, *rows)
        fixed = Estimates(self.value, self.se, self.low, self.high, 1 - alpha)
        wider = errors.widen(fixed, self.value, UNLIMITED)
        return replace(self, **wider, p=np.fmax(self.p, errors.p(self.value)))


@dataclass(frozen=True)
class PairedBias:
    """Each system's score by the judge minus its label, over the examples that the judge scored.

    Attributes:
        scores: (J, n) the judge's, and NaN where it gave none.
        labels: (J, n) with no blanks.
        limits: The lowest and highest possible score.
        sampling, test, alpha, repeated: As for `MeanScore`.
    """

    scores: Floats
    labels: Floats
    limits: tuple[float, float]
    sampling: Sampling
    test: str = "guarded"
    alpha: float = 0.05
    repeated: bool = False

    @cached_property
    def _scored(self) -> Bools:
        return ~np.isnan(self.scores)

    def each(self) -> Tested:
        """Every system's bias, tested as the gap between the judge and the labels."""
        both = np.vstack([np.where(self._scored, self.scores, self.labels), self.labels])
        mean = self._mean(both, bool(np.isin(both, (0, 0.5, 1)).all()), self.limits)
        rows = [(j, j + len(self.scores)) for j in range(len(self.scores))]
        return self._tested(mean, [self._part(mean, pair, self._scored[pair[0]]) for pair in rows])

    def between(self) -> Tested:
        """The difference in bias of each pair a < b, in row order."""
        span = self.limits[1] - self.limits[0]
        mean = self._mean(np.nan_to_num(self.scores - self.labels), False, (-span, span))
        if self._scored.all():
            return self._tested(mean, [mean.whole])
        pairs, scored = combinations(range(len(self.scores)), 2), self._scored
        return self._tested(
            mean, [self._part(mean, (a, b), scored[a] & scored[b]) for a, b in pairs]
        )

    def _mean(self, values: Floats, verdicts: bool, limits: tuple[float, float]) -> MeanScore:
        return MeanScore(
            values,
            verdicts,
            limits,
            repeated=self.repeated,
            sampling=self.sampling,
            test=self.test,
            alpha=self.alpha,
        )

    def _part(self, mean: MeanScore, rows: tuple[int, int], used: Bools) -> Part | None:
        if used.all():
            return replace(mean.whole, judges=np.array(rows))
        return mean.part(np.array(rows), np.flatnonzero(used), self.sampling.subset_weights)

    def _tested(self, mean: MeanScore, parts: list[Part | None]) -> Tested:
        found = iter(mean.compare_each(part.for_own_test() for part in parts if part))
        columns = [np.empty((5, 0))]
        for part in parts:
            if part:
                gaps = next(found)
                columns.append(
                    np.array([gaps.gap, gaps.se, gaps.low, gaps.high, gaps.p(self.test)])
                )
            else:
                columns.append(np.array([[np.nan]] * 4 + [[1.0]]))
        return Tested(*np.hstack(columns))
