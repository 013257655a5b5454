"""Gaps, intervals and tests for all pairs of judges together."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

import numpy as np

from truescore.core.arrays import Floats, Ints
from truescore.stats import intervals, tails, worst_case
from truescore.stats.design import Design, rounding_noise
from truescore.stats.differences import pair_differences
from truescore.stats.guard import Guard

Index = TypeVar("Index", int, Ints)


@dataclass(frozen=True)
class Tested:
    p_bootstrap: Floats
    p_sign_flip: Floats
    # Gaffke's test, and the same again where skew calls for it. Zero stands for "not taken".
    p_worst_case: Floats | float = field(default=0.0, kw_only=True)
    p_skew_guard: Floats | float = field(default=0.0, kw_only=True)

    def p(self, test: str) -> Floats:
        """`guarded` and `worst-case` are each the largest of the p-values that they take."""
        if test in ("bootstrap", "sign-flip"):
            return self.p_bootstrap if test == "bootstrap" else self.p_sign_flip
        third = {"guarded": self.p_skew_guard, "worst-case": self.p_worst_case}[test]
        return np.fmax(np.maximum(self.p_bootstrap, self.p_sign_flip), third)


@dataclass(frozen=True)
class Comparisons(Tested):
    """Pairs a < b in row order. `low` and `high` are NaN where no interval exists."""

    a: Ints
    b: Ints
    gap: Floats
    se: Floats
    low: Floats
    high: Floats
    effective_examples: Floats
    df: float
    level: float

    @classmethod
    def of_one_test(cls, p: Floats, **estimates: Any) -> Self:
        """For a measure that has a single test, whichever is asked for."""
        return cls(p_bootstrap=p, p_sign_flip=p, **estimates)


def pair_index(a: Index, b: Index, judges: int) -> Index:
    """Where the pair a < b stands in row order."""
    return a * (2 * judges - a - 1) // 2 + b - a - 1


def compare_all(
    scores: Floats,
    design: Design,
    *,
    verdicts: bool,
    alpha: float,
    percentile: bool = False,
    guard: Guard | None = None,
    advance: Callable[[int], None] | None = None,
) -> Comparisons:
    """Compare each two rows of (J, n) scores. `advance` hears how many pairs each batch held.

    A `guard` for these rows adds the worst-case test, and widens the intervals where it applies.
    """
    judges = len(scores)
    a, b = np.triu_indices(judges, 1)
    means = design.means(scores)
    gap = means[a] - means[b]
    noise = rounding_noise(scores)
    gap[np.abs(gap) <= noise[a] + noise[b]] = 0.0

    variance, unit_squares, p_bootstrap, p_sign_flip, low, high = np.empty((6, len(a)))
    p_worst_case, guarded_low, guarded_high = np.empty((3, len(a)))
    for batch in pair_differences(scores, design):
        at = pair_index(batch.a, batch.b, judges)
        squares = batch.counts * batch.centred**2
        unit_squares[at] = squares.sum(axis=1)
        variance[at] = np.einsum("pk,k->p", squares, batch.inflation)
        p_bootstrap[at] = tails.bootstrap_p(batch.centred, batch.counts, gap[at])
        p_sign_flip[at] = tails.sign_flip_p(batch.weighted, batch.counts)
        if percentile:
            low[at], high[at] = tails.percentile_interval(
                batch.centred, batch.counts, gap[at], alpha
            )
        if guard:
            least, most = (limit / design.units for limit in guard.limits(batch.a, batch.b))
            p_worst_case[at] = worst_case.worst_case_p(batch.weighted, batch.counts, least, most)
            if guard.applies:
                guarded_low[at], guarded_high[at] = worst_case.worst_case_interval(
                    batch.weighted, batch.counts, batch.unit_weights, least, most, alpha
                )
        if advance:
            advance(len(at))

    example_squares = _example_squares(scores, design, a, b) if design.clustered else unit_squares
    n0 = intervals.effective_examples(design, example_squares, unit_squares)
    se, t = np.sqrt(variance), intervals.t_quantile(design, alpha)
    if not percentile:
        low, high = (
            intervals.bonett_price(gap, variance, n0, t)
            if verdicts
            else intervals.t_interval(gap, se, t)
        )
    if guard and guard.applies:
        low = np.fmin(low, np.minimum(guarded_low, gap))
        high = np.fmax(high, np.maximum(guarded_high, gap))
    return Comparisons(
        p_bootstrap=p_bootstrap,
        p_sign_flip=p_sign_flip,
        p_worst_case=p_worst_case if guard else 0.0,
        p_skew_guard=p_worst_case if guard and guard.skewed else 0.0,
        a=a,
        b=b,
        gap=gap,
        se=se,
        low=low,
        high=high,
        effective_examples=n0,
        df=design.df,
        level=1 - alpha,
    )


def _example_squares(scores: Floats, design: Design, a: Ints, b: Ints) -> Floats:
    contributions = design.contributions(scores)
    gram = contributions @ contributions.T
    return np.maximum(gram[a, a] + gram[b, b] - 2 * gram[a, b], 0.0)
