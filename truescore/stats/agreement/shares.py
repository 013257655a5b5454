"""A share among some of the verdicts, such as the passes among those that gold passes."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import scipy

from truescore.core.arrays import Floats
from truescore.stats import intervals
from truescore.stats.crossed import over_crossed
from truescore.stats.design import Design
from truescore.stats.intervals import Estimates
from truescore.stats.worst_case import worst_case_interval, worst_case_p


@dataclass(frozen=True)
class Shares:
    """Each judge's share, and what its error needs. `value` is NaN where no verdict counts."""

    value: Floats  # (J,)
    influence: Floats  # (J, n)
    weights: Floats  # (J, n) of the examples within the share, summing to one
    examples: Floats  # (J,) how many equally weighted examples those are worth


def shares_among(hits: Floats, counted: Floats, design: Design) -> Shares:
    """The weighted share of hits among the verdicts that count.

    Args:
        hits, counted: (J, n) the shares of each example's verdicts that hit, and that count.
        design: How the examples are weighed and grouped.

    Returns:
        The shares, from 0 to 1, with each example's influence and weight.
    """
    total = (counted * design.weights).sum(axis=1)
    some = total > 0
    safe = np.where(some, total, 1.0)
    value = (hits * design.weights).sum(axis=1) / safe
    influence = (hits - value[:, None] * counted) / safe[:, None]
    weights = counted * design.weights / safe[:, None]
    return Shares(np.where(some, value, np.nan), influence, weights, kish_size(weights))


def kish_size(weights: Floats) -> Floats:
    """Kish's effective sample size.

    Args:
        weights: (J, n), each row summing to one or all zero.

    Returns:
        (J,) how many equal weights each row is worth; 1 for a row of zeros.
    """
    squares = (weights**2).sum(axis=1)
    return np.asarray(1 / np.where(squares > 0, squares, 1.0))


def variance_of(influence: Floats, design: Design) -> Floats:
    """The cluster-robust variance of estimates, from their influence functions.

    Args:
        influence: (J, n) each example's.
        design: How the examples are weighed and grouped.

    Returns:
        (J,) in the estimates' unit squared.
    """
    return np.asarray(design.by_unit(design.contributions(influence)) ** 2 @ design.inflation)


def degrees_of_freedom(weights: Floats, design: Design) -> Floats:
    """Satterthwaite's degrees of freedom, for the units that carry some weights.

    Args:
        weights: (J, n) each example's.
        design: How the examples are weighed and grouped.

    Returns:
        (J,) from 1 to the design's own.
    """
    squares = design.by_unit(weights) ** 2
    units = squares.sum(axis=1) ** 2 / np.maximum((squares**2).sum(axis=1), 1e-300)
    return np.asarray(np.clip(units - 1, 1.0, design.df))


def allow_for_unseen(
    found: Estimates,
    influence: Floats,
    weights: Floats,
    design: Design,
    limits: tuple[float, float],
) -> tuple[Estimates, Floats]:
    """Allow for one more cluster, whose own value lies at a limit (Gaffke 2005).

    Args:
        found: The estimates of shares, or of sums of them.
        influence, weights: (J, n) each example's. A row of weights sums to one.
        design: How the examples are weighed and grouped.
        limits: The least and the most that a cluster's value could be.

    Returns:
        The estimates with intervals that are no narrower, and the p-values for a value of zero.
        Without clusters or weights, the estimates as they are, and p-values of 0.
    """
    if design.plain:
        return found, np.zeros(len(weights))
    held = design.by_unit(weights)
    values = np.nan_to_num(found.value)[:, None] * held + design.by_unit(influence * design.weights)
    counts = (held > 0).astype(float)
    weight, ends = design.unseen_weights(weights), np.outer(limits, np.ones(len(held)))
    low, high = worst_case_interval(
        values, counts, held, limits=(ends[0], ends[1]), weight=weight, alpha=1 - found.level
    )
    widened = replace(
        found,
        low=np.where(low < found.low, low.clip(limits[0]), found.low),
        high=np.where(high > found.high, np.minimum(high, limits[1]), found.high),
    )
    return widened, worst_case_p(values, counts, *(ends * weight))


def estimate_shares(hits: Floats, counted: Floats, design: Design, alpha: float) -> Estimates:
    """Estimate the share of hits among the verdicts that count.

    Args:
        hits, counted: (J, n) the shares of each example's verdicts that hit, and that count.
        design: How the examples are weighed and grouped.
        alpha: One minus the confidence level.

    Returns:
        The shares, with Wilson (1927) intervals at the effective sample size, widened for an
        unseen cluster.
    """
    return over_crossed(design, partial(_shares, hits, counted, alpha), alpha, (0, 1))


def _shares(hits: Floats, counted: Floats, alpha: float, design: Design) -> Estimates:
    shares = shares_among(hits, counted, design)
    value, variance = shares.value, variance_of(shares.influence, design)
    if design.plain:
        low, high = intervals.wilson(value, shares.examples, alpha)
    else:
        # Where the hits never vary, only the units are known to count.
        varies, units = variance > 1e-24, kish_size(design.by_unit(shares.weights))
        most = np.where(varies, shares.examples, np.minimum(units, shares.examples))
        df = degrees_of_freedom(shares.weights, design)
        t = np.asarray(scipy.special.stdtrit(df, 1 - alpha / 2), dtype=float)
        low, high = intervals.wilson_effective(value, variance * varies, most, t, alpha)
    found = Estimates(value, np.sqrt(variance), low, high, 1 - alpha)
    return allow_for_unseen(found, shares.influence, shares.weights, design, (0, 1))[0]


def estimate_difference(
    differences: Floats, counted: Floats, design: Design, alpha: float
) -> Estimates:
    """Estimate a paired difference of two shares of the same verdicts.

    Args:
        differences: (J, n) each example's first share of hits less its second.
        counted: (J, n) each example's share of verdicts that count.
        design: How the examples are weighed and grouped.
        alpha: One minus the confidence level.

    Returns:
        The differences, from -1 to 1, with the intervals of Bonett and Price (2012), widened for
        an unseen cluster.
    """
    return over_crossed(design, partial(_difference, differences, counted, alpha), alpha, (-1, 1))


def _difference(differences: Floats, counted: Floats, alpha: float, design: Design) -> Estimates:
    halves = shares_among((differences + counted) / 2, counted, design)
    value, influence = 2 * halves.value - 1, 2 * halves.influence
    value[np.abs(value) < 1e-13] = 0.0
    influence[np.abs(influence) < 1e-12] = 0.0
    by_example = design.contributions(influence)
    worth = intervals.effective_examples(
        design, (by_example**2).sum(axis=1), (design.by_unit(by_example) ** 2).sum(axis=1)
    )
    variance, t = variance_of(influence, design), intervals.t_quantile(design, alpha)
    low, high = intervals.bonett_price(value, variance, np.minimum(worth, halves.examples), t)
    found = Estimates(value, np.sqrt(variance), low, high, 1 - alpha)
    return allow_for_unseen(found, influence, halves.weights, design, (-1, 1))[0]


def mean_over_repeats(values: Floats, present: Floats) -> Floats:
    """Average each example's repeats, which share its weight.

    Args:
        values: (J, n, R) judges by examples by repeats, all finite.
        present: (J, n, R) 1 where the repeat exists, else 0.

    Returns:
        (J, n); 0 where an example has none.
    """
    return np.asarray((values * present).sum(axis=-1) / np.maximum(present.sum(axis=-1), 1))
