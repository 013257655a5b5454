"""Standard errors and intervals for scores and gaps."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from truescore.core.arrays import Bools, Floats
from truescore.stats.design import Design, row_blocks


@dataclass(frozen=True)
class Estimates:
    """`low` and `high` are NaN where no interval exists."""

    value: Floats
    se: Floats
    low: Floats
    high: Floats
    level: float


def wilson(share: Floats, examples: Floats | float, alpha: float) -> tuple[Floats, Floats]:
    z = ndtri(1 - alpha / 2)
    pull = z * z / examples
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    return np.where(share <= 0, 0.0, centre - half), np.where(share >= 1, 1.0, centre + half)


def effective_examples(design: Design, example_squares: Floats, unit_squares: Floats) -> Floats:
    """n0: how many independent, equally weighted examples the data is worth."""
    varies = unit_squares > 0
    worth = example_squares / np.where(varies, unit_squares, 1.0) / np.sum(design.weights**2)
    return np.where(varies, np.minimum(worth, design.most_examples), design.effective_units)


def t_quantile(design: Design, alpha: float) -> float:
    return float(stdtrit(design.df, 1 - alpha / 2))


def t_interval(value: Floats, se: Floats, t: float) -> tuple[Floats, Floats]:
    half = np.where(se > 0, t * se, np.nan)
    return value - half, value + half


def bonett_price(gap: Floats, variance: Floats, n0: Floats, t: float) -> tuple[Floats, Floats]:
    centre = gap * n0 / (n0 + 2)
    half = t * np.sqrt(variance * n0**2 + 2) / (n0 + 2)
    return np.maximum(centre - half, -1.0), np.minimum(centre + half, 1.0)


def estimate_scores(scores: Floats, design: Design, *, verdicts: bool, alpha: float) -> Estimates:
    """Each row's weighted mean. `verdicts` says the scores are 0, 1/2, 1 or averages of them."""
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
        reach = value + se * hall_reach(skew, design.units, t)
        low, high = np.minimum(low, reach), np.maximum(high, reach)
    elif design.plain:
        low, high = wilson(value, scores.shape[1], alpha)
    else:
        n0 = effective_examples(design, example_squares, unit_squares)
        implied = np.divide(value * (1 - value), variance, out=n0.copy(), where=variance > 0)
        examples = np.minimum(implied, n0) * (ndtri(1 - alpha / 2) / t) ** 2
        low, high = wilson(value, examples, alpha)
    return Estimates(value, se, low, high, 1 - alpha)


def skewness(scores: Floats, design: Design) -> Floats:
    """The skewness of each row's unit contributions; 0 for a constant row."""
    blocks = (design.contributions(scores[rows]) for rows in row_blocks(scores))
    return np.concatenate([_skew_of(design.by_unit(block)) for block in blocks])


def too_skewed(skew: Floats, units: int) -> Bools:
    """Cochran's rule asks for 25 units for each unit of squared skewness; samples understate it."""
    return (np.abs(skew) > 1) & (40 * skew**2 > units)


def hall_reach(skew: Floats, units: int, t: float) -> Floats:
    """In standard errors, the end of Hall's interval on the long tail's side; 0 at mild skew."""
    size, root = np.maximum(np.abs(skew), 1.0), np.sqrt(units)
    reach = 3 * root / size * (1 - np.cbrt(1 - size * (t / root + size / (6 * units))))
    return np.where(too_skewed(skew, units), np.sign(skew) * reach, 0.0)


def _skew_of(by_unit: Floats) -> Floats:
    spread = np.sqrt(np.mean(by_unit**2, axis=1, keepdims=True))
    standard = by_unit / np.where(spread > 0, spread, 1.0)
    return np.asarray(np.mean(standard * standard * standard, axis=1))
