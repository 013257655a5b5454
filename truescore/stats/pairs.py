"""Gaps, intervals and tests for all pairs of judges together."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from truescore.core.arrays import Floats, Ints
from truescore.stats import intervals, tails
from truescore.stats.design import Design, rounding_noise
from truescore.stats.differences import pair_differences

Index = TypeVar("Index", int, Ints)


@dataclass(frozen=True)
class Tested:
    p_bootstrap: Floats
    p_sign_flip: Floats

    def p(self, test: str) -> Floats:
        if test == "guarded":
            return np.maximum(self.p_bootstrap, self.p_sign_flip)
        return {"bootstrap": self.p_bootstrap, "sign-flip": self.p_sign_flip}[test]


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
    advance: Callable[[int], None] | None = None,
) -> Comparisons:
    """Compare each two rows of (J, n) scores. `advance` hears how many pairs each batch held."""
    judges = len(scores)
    a, b = np.triu_indices(judges, 1)
    means = design.means(scores)
    gap = means[a] - means[b]
    gap[np.abs(gap) <= rounding_noise(scores)] = 0.0

    variance, unit_squares, p_bootstrap, p_sign_flip, low, high = np.empty((6, len(a)))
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
    return Comparisons(p_bootstrap, p_sign_flip, a, b, gap, se, low, high, n0, design.df, 1 - alpha)


def _example_squares(scores: Floats, design: Design, a: Ints, b: Ints) -> Floats:
    contributions = design.contributions(scores)
    gram = contributions @ contributions.T
    return np.maximum(gram[a, a] + gram[b, b] - 2 * gram[a, b], 0.0)
