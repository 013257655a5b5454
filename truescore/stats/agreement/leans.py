"""How far judges lean towards one side of a pair of answers, whatever gold says.

A lean is the rate of picking the favoured side, minus one half. It is taken where gold agrees with
that side and where gold does not, and the two are averaged: a judge that is always right has none.

A side is +1 for the answer shown first, -1 for the second, 0 for a tie or for neither, and NaN
where there is no verdict.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy

from truescore.core.arrays import Bools, Floats, Ints
from truescore.stats import tails
from truescore.stats.agreement.shares import (
    allow_for_unseen,
    degrees_of_freedom,
    kish_size,
    mean_over_repeats,
    shares_among,
    variance_of,
)
from truescore.stats.crossed import over_crossed
from truescore.stats.design import Design
from truescore.stats.intervals import Estimates


@dataclass(frozen=True)
class Leans:
    """Each judge's lean, and what its error needs. Arrays are (J,) unless they say otherwise.

    `value` is NaN unless gold is sometimes for the favoured side and sometimes against.
    """

    value: Floats
    influence: Floats  # (J, n)
    verdicts: Ints
    weights: Floats  # (J, n) how much each example counts
    # With one imagined pick and one refusal added to each half (Agresti and Caffo 2000):
    centre: Floats
    smoothed: Floats  # (J, n) the real examples' influence
    unseen: Floats  # the variance that the imagined ones add


@dataclass(frozen=True)
class LeanEstimates:
    """Leans with their errors, intervals and raw two-sided p-values. All are (J,)."""

    value: Floats
    se: Floats
    low: Floats
    high: Floats
    p: Floats


def measure_leans(
    picks: Floats, gold: Floats, favoured: Floats | float, present: Bools, design: Design
) -> Leans:
    """Measure each judge's lean towards the favoured side.

    A tie is half a pick. Blank verdicts, gold ties and pairs with no favourite are left out.

    Args:
        picks, gold: (J, n, R) sides, as judges by examples by repeats.
        favoured: The side in question: one for all, or an array that broadcasts to `picks`.
        present: (J, n, R) true where the repeat exists.
        design: How the examples are weighed and grouped.

    Returns:
        The leans, from -1/2 to 1/2.
    """
    picked = np.nan_to_num((1 + picks * favoured) / 2)
    usable, rows = present & ~np.isnan(picks), present.astype(float)
    value, centre, unseen = np.zeros((3, len(picks)))
    influence, smoothed, weights = np.zeros((3, *picks.shape[:2]))
    verdicts = np.zeros(len(picks), dtype=np.intp)
    for agrees in (1, -1):
        counts = usable & (gold * favoured == agrees)
        half = shares_among(
            mean_over_repeats(picked * counts, rows), mean_over_repeats(1.0 * counts, rows), design
        )
        examples = half.examples
        if design.clustered:  # where the picks never vary, only the clusters are known to count
            units = kish_size(design.by_unit(half.weights))
            examples = np.where(np.abs(half.influence).any(axis=1), examples, units)
        real = examples / (examples + 2)
        rate = 0.5 + (half.value - 0.5) * real
        value += (half.value - 0.5) / 2
        centre += (rate - 0.5) / 2
        influence += half.influence / 2
        smoothed += half.influence * real[:, None] / 2
        moved = examples * (half.value - rate) ** 2
        unseen += (moved + rate**2 + (1 - rate) ** 2) / (examples + 2) ** 2 / 4
        weights += half.weights / 2
        verdicts += counts.sum(axis=(1, 2))
    return Leans(value, influence, verdicts, weights, centre, smoothed, unseen)


def excess_lean(leans: Leans, own: int) -> Leans:
    """One judge's lean less the mean of the other judges' leans.

    Args:
        leans: Every judge's, towards the same side.
        own: That judge's row.

    Returns:
        One row, from -1 to 1; NaN if no other judge has a lean.
    """
    others = ~np.isnan(leans.value) & (np.arange(len(leans.value)) != own)
    rows = np.array([own, *np.flatnonzero(others)])
    signs = np.array([[1.0, *(-1 / others.sum() for _ in rows[1:])]])
    return Leans(
        value=signs @ leans.value[rows] if others.any() else np.full(1, np.nan),
        influence=signs @ leans.influence[rows],
        verdicts=leans.verdicts[[own]],
        weights=leans.weights[[own]],
        centre=signs @ leans.centre[rows],
        smoothed=signs @ leans.smoothed[rows],
        unseen=signs**2 @ leans.unseen[rows],
    )


def estimate_leans(leans: Leans, design: Design, alpha: float, limit: float = 0.5) -> LeanEstimates:
    """Give leans their intervals (Agresti and Caffo 2000), and test them against zero.

    Args:
        leans: From `measure_leans` or `excess_lean`.
        design: How the examples are weighed and grouped.
        alpha: One minus the confidence level.
        limit: The largest possible size: 1/2 for a lean, 1 for an excess.

    Returns:
        The estimates. Each p is the largest of a t test's, a sign-flip test's and, for clusters,
        Gaffke's (2005).
    """
    return over_crossed(design, partial(_estimate, leans, alpha, limit), alpha, (-limit, limit))


def _estimate(leans: Leans, alpha: float, limit: float, design: Design) -> LeanEstimates:
    value = np.where(np.abs(leans.value) < 1e-13, 0.0, leans.value)
    spread = np.sqrt(variance_of(leans.smoothed, design) + leans.unseen)
    df = degrees_of_freedom(leans.weights, design)
    half = scipy.special.stdtrit(df, 1 - alpha / 2) * spread

    by_unit = design.by_unit(
        np.nan_to_num(value)[:, None] * leans.weights + leans.influence * design.weights
    )
    by_unit[np.abs(by_unit) < 1e-12 / design.units] = 0.0
    flips = tails.sign_flip_p(by_unit, np.ones(by_unit.shape), smooth=True)
    towards = np.maximum(leans.centre * np.sign(value), 0.0)
    low, high = (
        np.clip(leans.centre - half, -limit, value),
        np.clip(leans.centre + half, value, limit),
    )
    found = Estimates(value, np.sqrt(variance_of(leans.influence, design)), low, high, 1 - alpha)
    found, unseen = allow_for_unseen(found, leans.influence, leans.weights, design, (-limit, limit))
    p = np.maximum.reduce([2 * scipy.special.stdtr(df, -towards / spread), flips, unseen])
    return LeanEstimates(value, found.se, found.low, found.high, p)
