"""Any estimator, with the variation between runs added to its intervals and tests."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

import numpy as np
import scipy

from truescore.core.arrays import Floats, Ints
from truescore.estimators.agreement import COEFFICIENTS, Coefficient
from truescore.estimators.corrected import CorrectedScore
from truescore.estimators.mean import MeanScore
from truescore.estimators.protocol import Advance, Part, TableEstimator
from truescore.estimators.sampling import Sampling
from truescore.stats.agreement.influence import rows_of
from truescore.stats.design import Design
from truescore.stats.intervals import Estimates
from truescore.stats.pairs import Comparisons
from truescore.stats.run_errors import UNLIMITED, Errors, sign_spread
from truescore.stats.runs import RunVariance, Spread, from_example_means, measure_spread, pool_runs


@dataclass(frozen=True, eq=False)
class Runs:
    """What each run gave, and what follows for errors that were computed as if runs were fixed.

    Attributes:
        table: (J, n, R) values whose weighted mean moves as a run's score does; NaN where none.
        limits: The lowest and highest possible score.
        proportional: A judge varies in proportion to its score, as costs do.
    """

    table: Floats
    limits: tuple[float, float] = UNLIMITED
    proportional: bool = False
    _known: dict[int, tuple[Design, RunVariance]] = field(default_factory=dict, repr=False)

    def variance(self, part: Part) -> RunVariance:
        """Fitted to all judges, so that a pair's verdict does not depend on who else is asked for.

        Args:
            part: Only its examples matter.

        Returns:
            For every row of the table.
        """
        if id(part.design) not in self._known:  # which holds the design, so its id stays its own
            table = replace(part, judges=np.arange(len(self.table))).of(self.table)
            scale = np.abs(np.nan_to_num(table)).mean(axis=(1, 2)) if self.proportional else 1.0
            pooled = pool_runs(measure_spread(table, part.design), scale)
            self._known[id(part.design)] = part.design, pooled
        return self._known[id(part.design)][1]

    def scores(self, found: Estimates, part: Part) -> Estimates:
        """Widen scores' intervals.

        Args:
            found: As if the runs were fixed.
            part: Whose they are.

        Returns:
            The same scores. No interval is narrower.
        """
        errors = Errors.of(
            found.se, part.design.df, 1 - found.level, self.variance(part), part.judges
        )
        return replace(found, **errors.widen(found, found.value, self.limits))

    def gaps(self, found: Comparisons, part: Part) -> Comparisons:
        """Widen gaps' intervals, and hold every test to that of the runs as well.

        Args:
            found: As if the runs were fixed.
            part: Whose they are.

        Returns:
            The same gaps. No interval is narrower, and no p-value smaller.
        """
        variance, pair = self.variance(part), (part.judges[found.a], part.judges[found.b])
        errors = Errors.of(found.se, part.design.df, 1 - found.level, variance, *pair)
        if not errors.vary.any():
            return found
        span, p = self.limits[1] - self.limits[0], errors.p(found.gap)
        return replace(
            found,
            **errors.widen(found, found.gap, (-span, span)),
            **self._signs(found, part, errors),
            p_values={test: np.maximum(own, p) for test, own in found.p_values.items()},
            runs=errors,
        )

    def in_mixes(self, sampling: Sampling, whole: Part, alpha: float) -> Floats:
        """What runs add to the variance of any mix of subsets, for use with a normal quantile.

        Args:
            sampling: It names the subsets.
            whole: All examples.
            alpha: The variance is stretched so that it gives the runs' t interval at this level.

        Returns:
            (J, S, S) covariances of the subsets' scores.
        """
        deviations, _ = from_example_means(self.table)
        offsets = np.stack([deviations[:, own].mean(axis=1) for own, _ in sampling.by_subset], 1)
        runs = (~np.isnan(self.table)).any(axis=1).sum(axis=1)[:, None, None]
        seen = offsets @ offsets.transpose(0, 2, 1) / (runs * (runs - 1)).clip(1)
        shares, pooled = np.bincount(sampling.subset, whole.design.weights), self.variance(whole)
        borrowed = np.maximum(pooled.total - seen @ shares @ shares, 0)
        stretch = scipy.special.stdtrit(pooled.df, alpha / 2) / scipy.special.ndtri(alpha / 2)
        return np.asarray((seen + borrowed[:, None, None]) * stretch[:, None, None] ** 2)

    def _signs(self, found: Comparisons, part: Part, errors: Errors) -> dict[str, Any]:
        """A lucky run wins most units too, so the lead in wins must outlast a change of runs.

        A jackknife over runs tests that. It is blind where every run of one judge wins every unit,
        so the gap must also exceed the error from runs alone.
        """
        wins, losses = found.wins, found.losses
        if wins is None or losses is None or found.p_sign is None or not part.every_test:
            return dict.fromkeys(("wins", "losses", "p_sign"))
        gap_alone = replace(errors, variance=errors.variance * [[0], [1], [1]]).p(found.gap)
        by_run = sign_spread(part.of(self.table), part.design, found.a, found.b)
        in_wins = replace(errors, variance=np.vstack([wins + losses, by_run])).p(wins - losses)
        return {"p_sign": np.maximum.reduce([found.p_sign, gap_alone, in_wins])}


@dataclass(frozen=True, kw_only=True)
class OverRuns(TableEstimator):
    """Put before an estimator among the bases of a class, it makes that one allow for runs.

    Attributes:
        runs: Of the same judges and examples.
    """

    runs: Runs

    def estimate(self, part: Part | None = None) -> Estimates:
        found = super().estimate(part)  # type: ignore[safe-super]
        return self.runs.scores(found, part or self.whole)

    def compare(self, part: Part | None = None, advance: Advance | None = None) -> Comparisons:
        found = super().compare(part, advance)  # type: ignore[safe-super]
        return found if found.runs else self.runs.gaps(found, part or self.whole)

    @classmethod
    def together(
        cls, estimators: Sequence[Self], parts: Sequence[Part]
    ) -> list[tuple[Estimates, Comparisons]]:
        if not issubclass(cls, MeanScore | Coefficient) or parts[0].design.crossed:
            return super().together(estimators, parts)
        fixed = super().together(estimators, parts)
        return [
            (each.runs.scores(scores, part), each.runs.gaps(gaps, part))
            for each, part, (scores, gaps) in zip(estimators, parts, fixed, strict=True)
        ]


@dataclass(frozen=True)
class MeanOverRuns(OverRuns, MeanScore):
    """The mean, on new examples and new runs."""

    def compare_each(
        self, parts: Iterable[Part], advance: Advance | None = None
    ) -> list[Comparisons]:
        parts = list(parts)
        return list(map(self.runs.gaps, super().compare_each(parts, advance), parts))


@dataclass(frozen=True)
class CoefficientOverRuns(OverRuns, Coefficient):
    """Agreement with gold, on new examples and new runs."""


@dataclass(frozen=True)
class CorrectedOverRuns(OverRuns, CorrectedScore):
    """Corrected scores, on new examples and new runs."""


def mean_over_runs(mean: MeanScore, by_run: Floats | None) -> MeanScore:
    """Allow for runs in a mean.

    Args:
        mean: Of the scores averaged over runs.
        by_run: (J, n, R) each run's scores, or None if there are no runs.

    Returns:
        The estimator; `mean` itself without runs.
    """
    if by_run is None:
        return mean
    return MeanOverRuns(**_fields(mean), runs=Runs(by_run, mean.limits, mean.amounts))


def coefficient_over_runs(fixed: Coefficient, run: Ints | None) -> Coefficient:
    """Allow for runs in a coefficient, through each verdict's influence on it.

    Args:
        fixed: Of all verdicts.
        run: (J, n, repeats) each verdict's run, or None if there are none.

    Returns:
        The estimator; `fixed` itself without runs.
    """
    if run is None:
        return fixed
    influence = np.full(fixed.said.shape, np.nan)
    for j, rows in enumerate(rows_of(fixed.said, fixed.gold)):
        fit = COEFFICIENTS[fixed.name](rows.verdict, rows.gold, rows.weights(fixed.design.weights))
        influence[j][~np.isnan(fixed.said[j] + fixed.gold[j])] = fit.influence
    return CoefficientOverRuns(**_fields(fixed), runs=Runs(mean_by_run(influence, run), (-1, 1)))


def corrected_over_runs(fixed: CorrectedScore, scores: Floats, labels: Floats) -> CorrectedScore:
    """Allow for runs in corrected scores.

    Args:
        fixed: Of the scores and labels averaged over runs.
        scores, labels: (J, n, R) each run's own, with NaN where there is none.

    Returns:
        The estimator. Where some run has no labels, the judge's scores say how runs differ.
    """
    predicted = fixed.slopes[:, None, None] * scores
    table = predicted + filled_in(labels - predicted)
    unlabelled = np.asarray(np.isnan(table).all(axis=1) & ~np.isnan(scores).all(axis=1))
    table = np.where(np.any(unlabelled, axis=1).reshape(-1, 1, 1), scores, table)
    return CorrectedOverRuns(**_fields(fixed), runs=Runs(table, fixed.limits))


def across_runs(
    found: Estimates, spread: Spread, df: Floats | float, limits: tuple[float, float]
) -> tuple[Estimates, Floats]:
    """Allow for runs in any other statistic, such as a judge's lean.

    Args:
        found: K estimates, as if the runs were fixed.
        spread: Of the same statistic, from each run alone.
        df: Of the errors in `found`.
        limits: The lowest and highest that is possible.

    Returns:
        The estimates with wider intervals, and the least p-value that each may have against zero.
    """
    rows = np.arange(len(found.value))
    errors = Errors.of(found.se, df, 1 - found.level, pool_runs(spread), rows)
    return replace(found, **errors.widen(found, found.value, limits)), errors.p(found.value)


def filled_in(values: Floats) -> Floats:
    """Let a sample of each run's examples stand for all of them.

    Args:
        values: (J, n, R), NaN outside the sample.

    Returns:
        Values on all examples with the sample's mean and its error; NaN for a run with no sample.
    """
    counts = np.count_nonzero(~np.isnan(values), axis=1, keepdims=True)
    sampled = np.where(counts > 0, counts, np.nan)
    mean = np.nansum(values, axis=1, keepdims=True) / sampled
    return np.asarray(mean + np.nan_to_num(values - mean) * values.shape[1] / sampled)


def mean_by_run(values: Floats, run: Ints) -> Floats:
    """Average the repeats of each run.

    Args:
        values, run: (J, n, repeats), with NaN where there is no value.

    Returns:
        (J, n, R); NaN where a run has no value.
    """
    table = np.full((*values.shape[:2], run.max() + 1), np.nan)
    for r in range(table.shape[2]):
        own = (run == r) & ~np.isnan(values)
        counts = own.sum(axis=2)
        np.divide(values.sum(axis=2, where=own), counts, out=table[:, :, r], where=counts > 0)
    return table


def _fields(estimator: TableEstimator) -> dict[str, Any]:
    return {each.name: getattr(estimator, each.name) for each in fields(estimator)}
