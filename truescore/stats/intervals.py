"""Standard errors and intervals for scores, gaps and mixes of subsets."""

from dataclasses import dataclass

import numpy as np
import scipy

from truescore.core.arrays import Bools, Floats, Ints
from truescore.stats.design import Design, group_means, group_sums, row_blocks


@dataclass(frozen=True)
class Estimates:
    """J scores with their standard errors and intervals, all (J,) in the scores' unit.

    `low` and `high` are NaN where no interval exists. `level` is 1 - alpha.
    """

    value: Floats
    se: Floats
    low: Floats
    high: Floats
    level: float


def wilson(share: Floats, examples: Floats | float, alpha: float) -> tuple[Floats, Floats]:
    """The score interval of a proportion (Wilson 1927).

    Args:
        share: Observed proportions, from 0 to 1.
        examples: The sample size behind each, which need not be whole.
        alpha: One minus the confidence level.

    Returns:
        The lower and upper ends, shaped like `share`.
    """
    z = scipy.special.ndtri(1 - alpha / 2)
    pull = z * z / examples
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    return np.where(share <= 0, 0.0, centre - half), np.where(share >= 1, 1.0, centre + half)


def wilson_effective(
    share: Floats, variance: Floats, most: Floats, t: Floats | float, alpha: float
) -> tuple[Floats, Floats]:
    """Wilson's (1927) interval at the sample size that weights and clusters leave.

    Args:
        share, variance: (J,) observed proportions, and the variances of those estimates.
        most: (J,) the largest effective sample size, which also serves at zero variance.
        t: Student's quantile at 1 - alpha/2. The size shrinks by (z/t)².
        alpha: One minus the confidence level.

    Returns:
        The lower and upper ends, each (J,).
    """
    implied = np.divide(share * (1 - share), variance, out=most.copy(), where=variance > 0)
    return wilson(
        share, np.minimum(implied, most) * (scipy.special.ndtri(1 - alpha / 2) / t) ** 2, alpha
    )


def effective_examples(design: Design, example_squares: Floats, unit_squares: Floats) -> Floats:
    """The effective sample size n0.

    Args:
        design: How the examples are weighed and grouped.
        example_squares, unit_squares: (J,) sums of squared contributions, by example and by unit.

    Returns:
        (J,) how many independent, equally weighted examples each row is worth.
    """
    varies = unit_squares > 0
    worth = example_squares / np.where(varies, unit_squares, 1.0) / np.sum(design.weights**2)
    return np.where(varies, np.minimum(worth, design.most_examples), design.effective_units)


def t_quantile(design: Design, alpha: float) -> float:
    """Student's critical value for a two-sided interval.

    Args:
        design: How the examples are weighed and grouped.
        alpha: One minus the confidence level.

    Returns:
        The quantile at 1 - alpha/2, on the design's degrees of freedom.
    """
    return float(scipy.special.stdtrit(design.df, 1 - alpha / 2))


def t_interval(value: Floats, se: Floats, t: float) -> tuple[Floats, Floats]:
    """The interval `value ± t se`.

    Args:
        value, se: Estimates and their standard errors, of one shape.
        t: The critical value (`t_quantile`).

    Returns:
        The lower and upper ends; NaN where `se` is zero.
    """
    half = np.where(se > 0, t * se, np.nan)
    return value - half, value + half


def bonett_price(gap: Floats, variance: Floats, n0: Floats, t: float) -> tuple[Floats, Floats]:
    """The interval of a paired gap in proportions, generalised from Bonett and Price (2012).

    Args:
        gap, variance: (pairs,) gaps from -1 to 1, and the variances of those estimates.
        n0: (pairs,) effective sample sizes.
        t: The critical value (`t_quantile`).

    Returns:
        The lower and upper ends, within -1 and 1.
    """
    centre = gap * n0 / (n0 + 2)
    half = t * np.sqrt(variance * n0**2 + 2) / (n0 + 2)
    return np.maximum(centre - half, -1.0), np.minimum(centre + half, 1.0)


def estimate_scores(scores: Floats, design: Design, *, verdicts: bool, alpha: float) -> Estimates:
    """Each row's weighted mean, with its cluster-robust error and its interval.

    Args:
        scores: (J, n) judges by examples.
        design: How the examples are weighed and grouped.
        verdicts: The scores are 0, 1/2, 1 or averages of them.
        alpha: One minus the confidence level.

    Returns:
        Wilson (1927) intervals for verdicts; else t intervals, extended for skew (Hall 1992).
    """
    value = design.means(scores)
    example_squares, unit_squares, variance, skew = np.zeros((4, len(scores)))
    for rows in row_blocks(scores):
        by_example = design.contributions(scores[rows])
        by_unit = design.by_unit(by_example)
        example_squares[rows] = np.einsum("jn,jn->j", by_example, by_example)
        unit_squares[rows] = np.einsum("jg,jg->j", by_unit, by_unit)
        variance[rows] = np.einsum("jg,jg,g->j", by_unit, by_unit, design.inflation)
        if not verdicts:
            skew[rows] = _skew_of(by_unit)
    cancelled = unit_squares <= 1e-24 * example_squares
    unit_squares[cancelled] = variance[cancelled] = 0.0
    se = np.sqrt(variance)

    t = t_quantile(design, alpha)
    if not verdicts:
        low, high = t_interval(value, se, t)
        hall = value + se * _hall_end(skew, design.units, t)
        low, high = np.minimum(low, hall), np.maximum(high, hall)
    elif design.plain:
        low, high = wilson(value, scores.shape[1], alpha)
    else:
        n0 = effective_examples(design, example_squares, unit_squares)
        low, high = wilson_effective(value, variance, n0, t, alpha)
    return Estimates(value, se, low, high, 1 - alpha)


def _hall_end(skew: Floats, units: int, t: float) -> Floats:
    """In standard errors, the end of Hall's interval on the long tail's side; 0 at mild skew."""
    size, root = np.maximum(np.abs(skew), 1.0), np.sqrt(units)
    end = 3 * root / size * (1 - np.cbrt(1 - size * (t / root + size / (6 * units))))
    # Cochran's rule asks for 25 units for each unit of squared skewness, which samples understate.
    return np.where((np.abs(skew) > 1) & (40 * skew**2 > units), np.sign(skew) * end, 0.0)


def _skew_of(by_unit: Floats) -> Floats:
    spread = np.sqrt(np.mean(by_unit**2, axis=1, keepdims=True))
    standard = by_unit / np.where(spread > 0, spread, 1.0)
    return np.asarray(np.mean(standard * standard * standard, axis=1))


@dataclass(frozen=True)
class SubsetCovariances:
    """A mix w has the variance sum_e w[first_e] w[second_e] terms[j, e]."""

    first: Ints
    second: Ints
    terms: Floats  # (J, entries); those off the diagonal are doubled
    unknown: Bools  # (S,) the subset lies in one unit, so its variance cannot be estimated

    def plus(self, first: Ints, second: Ints, terms: Floats) -> "SubsetCovariances":
        """Add another source of variance.

        Args:
            first, second, terms: Its entries, in the form of this one's.

        Returns:
            The entries of both.
        """
        first, second = np.append(self.first, first), np.append(self.second, second)
        return SubsetCovariances(first, second, np.hstack([self.terms, terms]), self.unknown)


def subset_covariances(scores: Floats, subset: Ints, unit: Ints) -> SubsetCovariances:
    """The covariances of each judge's subset scores, which give any mix its error.

    Args:
        scores: (J, n) judges by examples.
        subset, unit: (n,) each example's, numbered from 0 with none empty.

    Returns:
        The cluster-robust variances, and the covariances of subsets that share a unit.
    """
    sizes = np.bincount(subset)
    cells, cell, counts = np.unique(
        subset * (unit.max() + 1) + unit, return_inverse=True, return_counts=True
    )
    cell_subset, cell_unit = np.divmod(cells, unit.max() + 1)
    share = counts / sizes[cell_subset]
    leverage = np.zeros(unit.max() + 1)
    np.maximum.at(leverage, cell_unit, np.where(share < 1, share, 0.0))

    scale = sizes[cell_subset] * np.sqrt(1 - leverage[cell_unit])
    members = [np.flatnonzero(cell_subset == s) for s in range(len(sizes))]
    crossing = np.bincount(cell_unit)[cell_unit] > 1
    entries, shared = [], []
    for s, own in enumerate(members):
        entries.append((s, s))
        shared.append((own, own))
        for t in range(s + 1, len(sizes)) if crossing[own].any() else ():
            _, i, j = np.intersect1d(cell_unit[own], cell_unit[members[t]], return_indices=True)
            if len(i):
                entries.append((s, t))
                shared.append((own[i], members[t][j]))
    first, second = np.array(entries).T

    terms = np.empty((len(scores), len(entries)))
    for rows in row_blocks(scores):
        sums = scores[rows] - group_means(scores[rows], subset).take(subset, axis=1)
        sums = group_sums(sums, cell) / scale
        for at, (left, right) in enumerate(shared):
            terms[rows, at] = np.vecdot(sums.take(left, axis=1), sums.take(right, axis=1))
    terms *= np.where(first == second, 1, 2)
    return SubsetCovariances(first, second, terms, np.bincount(cell_subset) == 1)
