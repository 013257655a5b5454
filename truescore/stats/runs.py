"""Variation between runs: how much there is, and how well it is known."""

from dataclasses import dataclass

import numpy as np
import scipy

from truescore.core.arrays import Floats, Ints
from truescore.stats.design import Design, rounding_noise

_USUAL = 0.4  # the chance of so large a largest variance, below which a prior is too narrow


@dataclass(frozen=True)
class Spread:
    """How the runs of J systems differ. Variances are of a single run's score.

    Attributes:
        offsets: (J, R) each run's score, less any constant of its system; NaN where there is none.
        noise: (J,) the part of their variance that noise within examples explains.
        weight: (J,) the variance of the system's score over that of one run: 1/R for whole runs.
    """

    offsets: Floats
    noise: Floats
    weight: Floats

    @classmethod
    def of_scores(cls, scores: Floats) -> "Spread":
        """From the runs' scores alone, so that none of their variance is put down to noise.

        Args:
            scores: (J, R) NaN where there is no run.

        Returns:
            Their spread.
        """
        runs = np.count_nonzero(~np.isnan(scores), axis=1)
        return cls(scores, np.zeros(len(scores)), 1 / np.maximum(runs, 1))

    @property
    def df(self) -> Ints:
        """(J,) the number of runs less one."""
        return np.asarray(np.maximum(np.count_nonzero(~np.isnan(self.offsets), axis=1) - 1, 0))

    @property
    def variance(self) -> Floats:
        """(J,) between runs; zero for a single one."""
        centre = np.nansum(self.offsets, axis=1) / (self.df + 1)
        return np.asarray(np.nansum((self.offsets.T - centre) ** 2, axis=0) / self.df.clip(1))


def from_example_means(table: Floats) -> tuple[Floats, Ints]:
    """Centre each example's repeats on their mean.

    Args:
        table: (J, n, R) with NaN where a repeat has no score.

    Returns:
        The deviations, zero where there is no score or only rounding; and (J, n) counts of scores.
    """
    absent = np.isnan(table)
    counts = table.shape[2] - absent.sum(axis=2)
    deviations = np.where(absent, 0.0, table)
    rounding = rounding_noise(deviations.reshape(len(table), -1))[:, None, None]
    deviations -= (deviations.sum(axis=2) / counts.clip(1))[:, :, None]
    deviations[absent | (np.abs(deviations) <= rounding)] = 0.0
    return deviations, counts


def measure_spread(table: Floats, design: Design) -> Spread:
    """The two-way analysis of variance of each system's examples by runs.

    Args:
        table: (J, n, R) with NaN where a run has no score.
        design: Of the n examples.

    Returns:
        The spread. A run is measured on the examples that it shares with another.
    """
    deviations, counts = from_example_means(table)
    present = np.moveaxis(~np.isnan(table), 2, 1)
    shares = np.einsum("jrn,jn->jr", present, design.weights / counts.clip(1))
    weights = (present & (counts > 1)[:, None]) * design.weights
    covered = weights.sum(axis=2)
    weights /= np.where(covered > 0, covered, 1)[:, :, None]
    residuals = np.moveaxis(deviations, 2, 1) * weights
    offsets = residuals.sum(axis=2)
    residuals -= offsets[:, :, None] * weights
    by_unit = design.by_unit(residuals.reshape(-1, table.shape[1]))
    squares = (by_unit**2 @ design.inflation).reshape(offsets.shape).sum(axis=1)
    df = (np.count_nonzero(covered, axis=1) - 1).clip(1)
    weight = (shares**2).sum(axis=1) / np.maximum(shares.sum(axis=1) ** 2, 1e-300)
    return Spread(np.where(covered > 0, offsets, np.nan), squares / df, weight)


def sample_variance(table: Floats, design: Design) -> Floats:
    """What independent samples of each example add to the variance of a mean.

    Args:
        table: (J, n, K) with NaN where there is no sample.
        design: Of the n examples.

    Returns:
        (J,). An example with one sample is taken to vary as the system's others do.
    """
    deviations, counts = from_example_means(table)
    return variance_within((deviations**2).sum(axis=2), counts, design)


def variance_within(squares: Floats, counts: Ints, design: Design) -> Floats:
    """`sample_variance`, from each example's sums alone.

    Args:
        squares: (J, n) the samples' squared deviations from their mean, summed.
        counts: (J, n) the number of samples.
        design: Of the n examples.

    Returns:
        (J,).
    """
    df = (counts - 1).clip(0)
    pooled = squares.sum(axis=1, keepdims=True) / df.sum(axis=1, keepdims=True).clip(1)
    within = np.where(df > 0, squares / df.clip(1), pooled)
    return np.asarray(within / counts.clip(1) @ design.weights**2)


def differ_beyond_chance(spread: Spread, units: int, level: float = 0.001) -> bool:
    """Whether repeats differ by more than noise within examples explains.

    Args:
        spread: Of the repeats, taken as runs.
        units: The number of independent units.
        level: Of the test.

    Returns:
        True if one system's F test says so, or all of them together (Fisher 1925).
    """
    variance = spread.variance
    if not (measured := variance + spread.noise > 0).any():
        return False
    df, ratio = spread.df[measured], variance[measured] / spread.noise[measured].clip(1e-200)
    p = scipy.special.fdtrc(df, df * (units - 1), ratio).clip(1e-300)
    together = scipy.special.chdtrc(2 * len(p), -2 * np.log(p).sum())
    return bool(2 * min(len(p) * p.min(), together) < level)


@dataclass(frozen=True)
class RunVariance:
    """What runs add to the scores of J systems. Each array is (J,).

    Attributes:
        total: The variance of a score over new runs on the same examples.
        noise: The part of it that the variance over examples holds already.
        df: Of `total`, from the system's own runs.
        lent: The further degrees of freedom that the other systems lend it.
    """

    total: Floats
    noise: Floats
    df: Floats
    lent: Floats


def pool_runs(spread: Spread, scale: Floats | float = 1.0) -> RunVariance:
    """Let systems lend each other evidence on their variance (Smyth 2004), but never lower it.

    Args:
        spread: Of every system. One with a single run borrows the others' mean variance.
        scale: (J,) the size in proportion to which each system varies, as costs do.

    Returns:
        The variances; all zero if no system has two runs.
    """
    df, size = spread.df, np.broadcast_to(np.square(scale), spread.noise.shape)
    own, noise = (v / np.where(size > 0, size, 1) for v in (spread.variance, spread.noise))
    own = np.maximum(own, noise)
    if not (varying := (df > 0) & (own > 0)).any():
        none = np.zeros(len(df))
        return RunVariance(none, none, none + 1, none)
    prior, prior_df = _prior(own[varying], df[varying])
    moderated = np.maximum(own, (prior_df * prior + df * own) / (prior_df + df).clip(1))
    several, fewest = df > 0, df[varying].min()
    own_df = np.where(several, df, fewest)
    return RunVariance(
        total=np.where(several, moderated, own[varying].mean()) * size * spread.weight,
        noise=np.where(several, noise, noise[varying].mean()) * size * spread.weight,
        df=1.0 * own_df,
        # Two runs of an unstable system agree by luck too often to take it as like the rest.
        lent=np.where(own_df > 1, prior_df, 0.0),
    )


def _prior(variances: Floats, df: Ints) -> tuple[float, float]:
    """The common variance, and its degrees of freedom: at most half of the other systems'.

    Smyth's moments of the logarithms overlook a few unstable systems, one of which may have had
    runs that agree by luck. So the largest variance must also be no surprise under the prior.
    """
    most = min((len(df) - 2) * df.mean() / 2, 100)
    if most <= 0:
        return 0.0, 0.0
    logs = np.log(variances) - scipy.special.digamma(df / 2) + np.log(df / 2)
    excess = logs.var(ddof=1) - scipy.special.zeta(2, df / 2).mean()
    steps = np.arange(0.25, most + 0.01, 0.25)
    priors = np.exp(logs.mean() + scipy.special.digamma(steps / 2) - np.log(steps / 2))
    top = variances.argmax()
    surprise = len(df) * scipy.special.fdtrc(df[top], steps, variances[top] / priors)
    fits = np.flatnonzero((scipy.special.zeta(2, steps / 2) >= excess) & (surprise >= _USUAL))
    return (float(priors[fits[-1]]), float(steps[fits[-1]])) if len(fits) else (0.0, 0.0)
