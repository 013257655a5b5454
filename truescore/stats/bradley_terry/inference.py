"""Intervals and Wald tests for strengths, with more care where units are few."""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np
import scipy

from truescore.core.arrays import Bools, Floats, Ints
from truescore.stats.bradley_terry.few_clusters import of_contrasts
from truescore.stats.bradley_terry.fit import Fit
from truescore.stats.bradley_terry.unseen import Fall
from truescore.stats.crossed import joint_errors, jointly
from truescore.stats.intervals import Estimates
from truescore.stats.pairs import Comparisons
from truescore.stats.run_errors import UNLIMITED

_Found = TypeVar("_Found", Estimates, Comparisons)
FEW_UNITS = 20
# A few votes can all lie on the fitted line, and so give the sandwich nothing to measure.
_LEAST_OF_NAIVE_VARIANCE = 2 / 3


def estimate_parameters(fit: Fit, alpha: float, *, plain: bool = False) -> Estimates:
    """Each strength, measured from the mean of all, and then each covariate's effect.

    Args:
        fit: From `fit_strengths`.
        alpha: One minus the confidence level.
        plain: Leave out the care for few or unequal units.

    Returns:
        Values in log odds, with sandwich errors and t intervals; none for a model in one unit.
        They are widened for an unseen cluster.
    """
    each = np.arange(len(fit.covariance))
    return _over_crossed(fit, lambda by: _estimate(by, alpha, plain), (each, each), alpha, plain)


def _estimate(fit: Fit, alpha: float, plain: bool) -> Estimates:
    each = np.arange(len(fit.covariance))
    se, se_used, df = _errors(fit, each, each, plain)
    half = scipy.special.stdtrit(df, 1 - alpha / 2) * se_used
    value = np.append(fit.strengths, fit.effects)
    below = above = half
    if (own := fit.exposure) and not plain:
        falls = (Fall(slope, own.clusters, se / own.moved) for slope in (own.wins, own.losses))
        below, above = (np.maximum(half, own.moved * fall.reach(alpha / 2)) for fall in falls)
    return Estimates(value, se, value - below, value + above, 1 - alpha)


def compare_strengths(fit: Fit, models: Ints, alpha: float, *, plain: bool = False) -> Comparisons:
    """Test every pair of models by Wald's test, on the t distribution.

    On clustered votes a gap must also outlast one unseen cluster in which the leader loses every
    vote, and one in which the other wins every vote (Gaffke 2005).

    Args:
        fit: From `fit_strengths`.
        models: Positions in the fit, in the order wanted. -1 is not rated, and its pairs get p = 1.
        alpha: One minus the confidence level.
        plain: Leave out the care for few or unequal units.

    Returns:
        Gaps in log odds, with their intervals and raw p-values.
    """
    a, b = (models[at].clip(0) for at in np.triu_indices(len(models), 1))
    return _over_crossed(fit, lambda by: _compare(by, models, alpha, plain), (a, b), alpha, plain)


def _compare(fit: Fit, models: Ints, alpha: float, plain: bool) -> Comparisons:
    first, second = np.triu_indices(len(models), 1)
    a, b = models[first], models[second]
    rated = np.where((a >= 0) & (b >= 0), 1.0, np.nan)
    se, se_used, df = _errors(fit, a.clip(0), b.clip(0), plain)
    se_used *= rated
    gap = (fit.strengths[a] - fit.strengths[b]) * rated
    gap[np.abs(gap) < 1e-9] = 0.0
    half = scipy.special.stdtrit(fit.units - 1, 1 - alpha / 2) * se_used
    own = df != fit.units - 1  # a quantile is slow, and most pairs share one
    half[own] = scipy.special.stdtrit(df[own], 1 - alpha / 2) * se_used[own]
    statistic = np.divide(np.abs(gap), se_used, out=np.zeros(len(a)), where=se_used > 0)
    wald = 2 * scipy.special.stdtr(df, -statistic)
    below, above, guarded, unseen = half, half, np.zeros(len(a)), np.zeros(len(a))
    if fit.exposure and not plain:
        wins, losses, clusters = fit.exposure.wins, fit.exposure.losses, fit.exposure.clusters
        for model, down, up in ((a, wins, losses), (b, losses, wins)):
            fall, rise, erasure = (
                Fall(slope, clusters[model], se)
                for slope in (down[model], up[model], np.where(gap > 0, down[model], up[model]))
            )
            below = np.maximum(below, fall.reach(alpha / 2))
            above = np.maximum(above, rise.reach(alpha / 2))
            guarded = np.fmax(guarded, np.minimum(2 * erasure.p(np.abs(gap)), 1.0))
            unseen = np.fmax(unseen, erasure.slope / erasure.clusters)
    return Comparisons(
        p_values={"wald": wald, "gaffke": guarded},
        a=first,
        b=second,
        gap=gap,
        se=se * rated,
        low=gap - below,
        high=gap + above,
        unseen=unseen,
        effective_examples=df + 1,
        df=float(np.median(df)) if len(df) else fit.units - 1.0,
        level=1 - alpha,
    )


def unbeaten_lower_bound(opponents: Floats, alpha: float) -> float:
    """The lower confidence bound on a model that won every unit.

    Args:
        opponents: (units,) the strength that it beat in each, in log odds.
        alpha: One minus the one-sided confidence level.

    Returns:
        The strength, in log odds, that beats them all with probability alpha.
    """
    low, high = opponents.min() - 40.0, opponents.max() + 40.0
    for _ in range(60):
        middle = (low + high) / 2
        too_weak = scipy.special.log_expit(middle - opponents).sum() < np.log(alpha)
        low, high = (middle, high) if too_weak else (low, middle)
    return float(low)


def has_few_units(fit: Fit) -> Bools:
    """Find the models whose votes are worth few equal units.

    Args:
        fit: From `fit_strengths`.

    Returns:
        (J,) true where a model's degrees of freedom are under `FEW_UNITS`.
    """
    return fit.df < FEW_UNITS


def _over_crossed(
    fit: Fit,
    measure: Callable[[Fit], _Found],
    contrasts: tuple[Ints, Ints],
    alpha: float,
    plain: bool,
) -> _Found:
    if plain or not fit.crossed:
        return measure(fit)
    fits = [fit, *(other for other, _ in fit.crossed)]
    each = list(map(measure, fits))
    rated = np.where(np.isnan(each[0].se), np.nan, 1.0)
    own = [_errors(by, *contrasts, plain) for by in fits]
    by_cells = [_errors(cells, *contrasts, plain)[0] for _, cells in fit.crossed]
    errors = joint_errors([(se_used * rated, df) for _, se_used, df in own], by_cells)
    sandwich = joint_errors([(se * rated, df) for se, _, df in own], by_cells).se
    return replace(jointly(each, errors, alpha, UNLIMITED), se=np.fmax(sandwich, each[0].se))


def _errors(fit: Fit, a: Ints, b: Ints, plain: bool) -> tuple[Floats, Floats, Floats]:
    """Of each contrast a - b, or of a alone where b is a: `se`, the error to test by, and df."""
    sandwich = np.maximum(of_contrasts(fit.covariance)[a, b], 0)
    variance, df = sandwich, np.full(len(a), fit.units - 1.0)
    if not plain:
        own_df, inflation = _by_model(fit)
        if fit.by_cluster:
            variance, df = (table[a, b] for table in fit.by_cluster.terms)
            variance = np.where(np.isnan(inflation[a]), np.nan, variance)
        elif (thin := np.flatnonzero((inflation[a] != 1) | (inflation[b] != 1))).size:
            first, second, own = a[thin], b[thin], np.diag(fit.naive_covariance)
            share = own[first] / (own[first] + own[second])
            # Satterthwaite's, where the two models' errors lie in the same units: the least it is.
            df[thin] = (share / own_df[first] ** 0.5 + (1 - share) / own_df[second] ** 0.5) ** -2
            variance = sandwich.copy()
            variance[thin] *= share * inflation[first] + (1 - share) * inflation[second]
    floor = _LEAST_OF_NAIVE_VARIANCE * of_contrasts(fit.naive_covariance)[a, b]
    return np.sqrt(sandwich), np.sqrt(np.maximum(variance, floor)), df


def _by_model(fit: Fit) -> tuple[Floats, Floats]:
    """Each parameter's degrees of freedom, and what its variance is multiplied by.

    With many units, and for a covariate, these are G - 1 and 1. A model in one unit gets NaN.
    """
    usual, thin = fit.units - 1.0, np.flatnonzero(has_few_units(fit))
    df, inflation = np.full(len(fit.covariance), usual), np.ones(len(fit.covariance))
    unexplained = np.where(fit.concentration < 1 - 1e-9, 1 - fit.concentration, np.nan)
    df[thin], inflation[thin] = fit.df[thin].clip(1, usual), usual / fit.units / unexplained[thin]
    return df, inflation
