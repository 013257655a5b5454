"""Intervals, tests and planning figures whose error comes from both examples and runs."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol

import numpy as np
import scipy

from truescore.core.arrays import Bools, Floats, Ints
from truescore.stats.design import Design, rounding_noise
from truescore.stats.power import POWER
from truescore.stats.runs import RunVariance

UNLIMITED = (-np.inf, np.inf)
_NORMAL_QUANTILES = np.geomspace(1e-3, 16, 1024)  # p-values from nearly 1 to 1e-57


class Interval(Protocol):
    """K estimates' errors and intervals."""

    @property
    def se(self) -> Floats:
        """(K,)."""

    @property
    def low(self) -> Floats:
        """(K,)."""

    @property
    def high(self) -> Floats:
        """(K,)."""

    @property
    def level(self) -> float:
        """One minus alpha."""


@dataclass(frozen=True)
class Errors:
    """The variance of K estimates, by source: the examples first, then each system's runs.

    Each source takes the t quantile of its own degrees of freedom (Banerjee 1961). That holds its
    level whatever the true variances, where Welch's approximation fails on two or three runs.

    Attributes:
        variance, df: (sources, K).
        lasting: (sources, K) the part of `variance` that more examples would not shrink.
        lent: (sources, K) degrees of freedom from other systems. One system may be unlike the
            rest, so they count only below `alpha`, where a correction for many tests looks.
        alpha: One minus the intervals' level.
    """

    variance: Floats
    df: Floats
    lasting: Floats
    lent: Floats | float = 0.0
    alpha: float = 0.0

    @classmethod
    def of(
        cls, se: Floats, df: Floats | float, alpha: float, runs: RunVariance, *systems: Ints
    ) -> "Errors":
        """Join the errors from examples and from runs.

        Args:
            se, df: (K,) as if the runs were fixed.
            alpha: One minus the intervals' level.
            runs: Of all systems.
            *systems: (K,) the rows of `runs`: one array for scores, and two for gaps.

        Returns:
            The errors.
        """
        rows = np.array(systems)
        total, noise = runs.total[rows], runs.noise[rows]
        examples = np.maximum(se**2 - noise.sum(axis=0), 0)
        return cls(
            np.vstack([examples, total]),
            np.vstack([np.broadcast_to(np.fmax(df, 1.0), se.shape), runs.df[rows]]),
            np.vstack([np.zeros_like(se), total - noise]),
            np.vstack([np.zeros_like(se), runs.lent[rows]]),
            alpha,
        )

    @property
    def vary(self) -> Bools:
        """(K,) whether runs add anything."""
        return np.asarray(self.variance[1:].any(axis=0))

    @property
    def se(self) -> Floats:
        """(K,) the standard error from all sources."""
        return np.asarray(np.sqrt(self.variance.sum(axis=0)))

    def margin(self, alpha: float) -> Floats:
        """Half the width of an interval.

        Args:
            alpha: One minus its level.

        Returns:
            (K,).
        """
        return np.asarray(np.sqrt((self._quantile(alpha / 2) ** 2 * self.variance).sum(axis=0)))

    def widen(self, fixed: Interval, value: Floats, limits: tuple[float, float]) -> dict[str, Any]:
        """Stretch intervals that took the runs as fixed.

        Args:
            fixed: Their errors, ends and level.
            value: (K,) the estimates.
            limits: The lowest and highest that is possible.

        Returns:
            The new `se`, `low` and `high`, unchanged where runs add nothing.
        """
        margin = np.where(self.vary, self.margin(1 - fixed.level), np.nan)
        return {
            "se": np.where(self.vary, self.se, fixed.se),
            "low": np.fmin(fixed.low, np.maximum(value - margin, limits[0])),
            "high": np.fmax(fixed.high, np.minimum(value + margin, limits[1])),
        }

    def p(self, value: Floats) -> Floats:
        """Test against zero.

        Args:
            value: (K,) the estimates.

        Returns:
            The alpha at which each interval just reaches zero; 0 where runs add nothing.
        """
        own = self._p(value, self.df)
        if not np.any(self.lent):
            return own
        return np.where(own > self.alpha, own, self._p(value, self.df + self.lent))

    def _p(self, value: Floats, df: Floats) -> Floats:
        distinct, which = np.unique(df, return_inverse=True)
        squares = np.array([_squared_quantiles(float(each)) for each in distinct], ndmin=2)
        which, target = which.reshape(df.shape), value**2

        def reach(step: Ints) -> Floats:
            return np.asarray((squares[which, step] * self.variance).sum(axis=0))

        below = np.zeros(len(value), dtype=np.intp)
        for stride in 2 ** np.arange(9, -1, -1):
            trial = np.minimum(below + stride, len(_NORMAL_QUANTILES) - 2)
            below = np.where(reach(trial) <= target, trial, below)
        with np.errstate(divide="ignore", invalid="ignore"):
            start = reach(below)
            between = np.log(target / start) / np.log(reach(below + 1) / start)
        step = _NORMAL_QUANTILES[1] / _NORMAL_QUANTILES[0]
        z = _NORMAL_QUANTILES[below] * step ** np.minimum(between, 1)
        return np.where(self.vary, np.nan_to_num(2 * scipy.special.ndtr(-z), nan=1.0), 0.0)

    def detectable(self, threshold: float) -> Floats:
        """The smallest gap that would be found with about 80% power.

        Args:
            threshold: The raw p-value to reach.

        Returns:
            (K,); 0 where runs add nothing.
        """
        return np.asarray(self.vary * np.sqrt((self._cost(threshold) * self.variance).sum(axis=0)))

    def growth(self, gap: Floats, threshold: float, power: float = POWER) -> Floats:
        """How many times more examples would find a gap, with no more runs.

        Args:
            gap: (K,).
            threshold: The raw p-value to reach.
            power: The chance of finding it.

        Returns:
            (K,); NaN where no number of examples would, and 0 where runs add nothing.
        """
        cost = self._cost(threshold, power)
        room = gap**2 - (cost * self.lasting).sum(axis=0)
        shrinking = (cost * (self.variance - self.lasting)).sum(axis=0)
        return np.where(self.vary, shrinking / np.where(room > 0, room, np.nan), 0.0)

    def _cost(self, threshold: float, power: float = POWER) -> Floats:
        return (self._quantile(threshold / 2) + self._quantile(1 - power)) ** 2

    def _quantile(self, tail: float) -> Floats:
        own = _t_quantile(self.df, max(tail, self.alpha / 2))
        return np.maximum(own, _t_quantile(self.df + self.lent, tail))


def _t_quantile(df: Floats, tail: float) -> Floats:
    distinct, which = np.unique(df, return_inverse=True)
    return np.asarray(-scipy.special.stdtrit(distinct, tail)[which].reshape(df.shape))


@lru_cache(maxsize=1024)
def _squared_quantiles(df: float) -> Floats:
    return np.asarray(scipy.special.stdtrit(df, scipy.special.ndtr(-_NORMAL_QUANTILES)) ** 2)


def sign_spread(table: Floats, design: Design, a: Ints, b: Ints) -> Floats:
    """How each pair's wins less losses vary with the runs, by the jackknife (Tukey 1958).

    Args:
        table: (J, n, R) with NaN where a run has no score.
        design: Wins are counted over its units.
        a, b: (K,) the rows of each pair.

    Returns:
        (2, K) the variance from the runs of a, and of b. One with a single run borrows the other's.
    """
    present, filled = ~np.isnan(table), np.nan_to_num(table)
    sums, counts = filled.sum(axis=2), present.sum(axis=2)
    means = sums / counts.clip(1)
    whole = design.by_unit(means * design.weights)
    rounding = 2 * rounding_noise(whole).max()
    runs = present.any(axis=1).sum(axis=1)
    spread = np.zeros((len(table), len(table)))
    for j in np.flatnonzero(runs > 1):
        own = np.flatnonzero(present[j].any(axis=0))
        left = counts[j] - present[j].T[own]
        without = np.where(left > 0, (sums[j] - filled[j].T[own]) / left.clip(1), means[j])
        leads = [
            np.count_nonzero(whole < row - rounding, axis=1)
            - np.count_nonzero(whole > row + rounding, axis=1)
            for row in design.by_unit(without * design.weights)
        ]
        spread[j] = np.var(leads, axis=0) * (runs[j] - 1)
    spread = np.where(runs[:, None] > 1, spread, spread.T * runs)
    return np.array([spread[a, b], spread[b, a]])
