"""Gaps, intervals and tests for all pairs of judges together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

import numpy as np

from truescore.core.arrays import Floats, Ints
from truescore.stats import intervals, tails
from truescore.stats.design import Design, rounding_noise
from truescore.stats.differences import pair_differences
from truescore.stats.guard import Guard
from truescore.stats.worst_case import worst_case_interval, worst_case_p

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
    guards = [guard] if guard else None
    return compare_each(
        scores[None],
        design,
        verdicts=verdicts,
        alpha=alpha,
        percentile=percentile,
        guards=guards,
        advance=advance,
    )[0]


def compare_each(
    tables: Floats,
    design: Design,
    *,
    verdicts: bool,
    alpha: float,
    percentile: bool = False,
    guards: Sequence[Guard] | None = None,
    advance: Callable[[int], None] | None = None,
) -> list[Comparisons]:
    """`compare_all` for each of (tables, J, n) scores: far faster where the tables are small."""
    judges, scores = tables.shape[1], tables.reshape(-1, tables.shape[2])
    a, b = np.triu_indices(judges, 1)
    shape = len(tables), len(a)
    means, noise = (x.reshape(-1, judges) for x in (design.means(scores), rounding_noise(scores)))
    gap = means[:, a] - means[:, b]
    gap[np.abs(gap) <= noise[:, a] + noise[:, b]] = 0.0
    if guards:
        least, most = np.stack([guard.limits(a, b) for guard in guards], axis=1) / design.units
        widened = np.array([guard.applies for guard in guards])

    variance, unit_squares, p_bootstrap, p_sign_flip, p_worst_case, low, high = np.empty(
        (7, *shape)
    )
    guarded_low, guarded_high = np.full((2, *shape), np.nan)
    for batch in pair_differences(scores, design, judges):
        table, pair = at = batch.a // judges, pair_index(batch.a % judges, batch.b % judges, judges)
        squares = batch.counts * batch.centred**2
        unit_squares[at], variance[at] = squares.sum(axis=1), np.vecdot(squares, batch.inflation)
        weighted, centred, counts, gaps = (
            each[batch.distinct] for each in (batch.weighted, batch.centred, batch.counts, gap[at])
        )
        p_bootstrap[at] = tails.bootstrap_p(centred, counts, gaps, smooth=not verdicts)[batch.kind]
        p_sign_flip[at] = tails.sign_flip_p(weighted, counts, smooth=not verdicts)[batch.kind]
        if percentile:
            ends = tails.percentile_interval(centred, counts, gaps, alpha)
            low[at], high[at] = (end[batch.kind] for end in ends)
        if guards:
            p_worst_case[at] = worst_case_p(batch.weighted, batch.counts, least[at], most[at])
            if (rows := widened[table]).any():
                at = table[rows], pair[rows]
                units = batch.weighted[rows], batch.counts[rows], batch.unit_weights
                guarded_low[at], guarded_high[at] = worst_case_interval(
                    *units, least[at], most[at], alpha
                )
        if advance:
            advance(len(pair))

    example_squares = _example_squares(tables, design) if design.clustered else unit_squares
    n0 = intervals.effective_examples(design, example_squares, unit_squares)
    se, t = np.sqrt(variance), intervals.t_quantile(design, alpha)
    if not percentile:
        low, high = (
            intervals.bonett_price(gap, variance, n0, t)
            if verdicts
            else intervals.t_interval(gap, se, t)
        )
    low = np.fmin(low, np.minimum(guarded_low, gap))
    high = np.fmax(high, np.maximum(guarded_high, gap))
    return [
        Comparisons(
            p_bootstrap=p_bootstrap[table],
            p_sign_flip=p_sign_flip[table],
            p_worst_case=p_worst_case[table] if guards else 0.0,
            p_skew_guard=p_worst_case[table] if guards and guards[table].skewed else 0.0,
            a=a,
            b=b,
            gap=gap[table],
            se=se[table],
            low=low[table],
            high=high[table],
            effective_examples=n0[table],
            df=design.df,
            level=1 - alpha,
        )
        for table in range(len(tables))
    ]


def _example_squares(tables: Floats, design: Design) -> Floats:
    contributions = design.contributions(tables.reshape(-1, tables.shape[2])).reshape(tables.shape)
    gram = contributions @ contributions.mT
    a, b = np.triu_indices(tables.shape[1], 1)
    return np.asarray(np.maximum(gram[:, a, a] + gram[:, b, b] - 2 * gram[:, a, b], 0.0))
