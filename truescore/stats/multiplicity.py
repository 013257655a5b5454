"""Corrections for testing a family of hypotheses."""

from dataclasses import dataclass

import numpy as np

from truescore.core.arrays import Bools, Floats, Ints


def holm(p: Floats) -> Floats:
    """Control the family-wise error under any dependence (Holm 1979).

    Args:
        p: (tests,) raw p-values.

    Returns:
        The adjusted p-values, in the same order.
    """
    return adjust(p, "holm")


def adjust(p: Floats, correction: str) -> Floats:
    """Apply a correction by its name.

    Args:
        p: (tests,) raw p-values.
        correction: "holm"; or "bh", which controls the false discovery rate of independent or
            positively dependent tests (Benjamini and Hochberg 1995).

    Returns:
        The adjusted p-values, in the same order.
    """
    return _adjust_between(p, np.finfo(float).smallest_subnormal, np.inf, correction)


def adjust_one(p: Floats, at: int, correction: str) -> float:
    """One test's share of `adjust`, which spares most of its time on a large family.

    Args:
        p: (tests,) raw p-values.
        at: The position of that test.
        correction: "holm" or "bh".

    Returns:
        Its adjusted p-value.
    """
    # A p-value is multiplied by between 1 and the family's size, so no other can bear on this one.
    return float(p[at] and _adjust_between(p, p[at] / len(p), p[at] * len(p), correction)[at])


def passes(p: Floats, correction: str, alpha: float) -> Bools:
    """The verdicts of `adjust`, which spares most of its time on a large family.

    Args:
        p: (tests,) raw p-values.
        correction: "holm" or "bh".
        alpha: The family's error rate.

    Returns:
        (tests,) true where the adjusted p-value is at most alpha.
    """
    return _adjust_between(p, alpha / (len(p) + 1), alpha, correction) <= alpha


def _adjust_between(p: Floats, low: float, high: float, correction: str) -> Floats:
    """Adjust the p-values from `low` to `high`. The rest only count, and are left as they are."""
    below = p < low
    (inside,) = (~(below | (p > high))).nonzero()
    order = inside[p[inside].argsort()]  # equal p-values come out equal in any order
    smaller = np.count_nonzero(below) + np.arange(len(order))
    if correction == "holm":
        stepped = np.maximum.accumulate(p[order] * (len(p) - smaller))
    else:
        stepped = np.minimum.accumulate((p[order] * len(p) / (smaller + 1))[::-1])[::-1]
    adjusted = p.astype(float)
    adjusted[order] = np.minimum(stepped, 1.0)
    return adjusted


def next_threshold(tests: int, passed: int, alpha: float, correction: str) -> float:
    """What one more test of a family would need in order to pass.

    Args:
        tests, passed: The size of the family, and how many of its tests have passed.
        alpha: The family's error rate.
        correction: "holm" or "bh".

    Returns:
        The raw p-value to reach.
    """
    if correction == "bh":
        return alpha * min(passed + 1, tests) / tests
    return alpha / max(tests - passed, 1)


@dataclass(frozen=True)
class HiddenDifferences:
    """One entry for each finding, by the positions of its pair and its subset."""

    pair: Ints
    subset: Ints
    p_adjusted: Floats


def find_hidden_differences(
    p: Floats, undecided: Bools, tests: int, alpha: float
) -> HiddenDifferences:
    """Find the subsets on which a pair differs although it is undecided overall.

    Bonferroni's correction over the decided pairs too makes the choice of which to test free.

    Args:
        p: (pairs, subsets) raw p-values.
        undecided: (pairs,) true where the overall test found no gap.
        tests: The number of all pairs times the number of subsets.
        alpha: The family-wise error rate.

    Returns:
        The findings whose adjusted p-value is at most alpha.
    """
    adjusted = np.minimum(p * tests, 1.0)
    pair, subset = np.nonzero((adjusted <= alpha) & undecided[:, None])
    return HiddenDifferences(pair, subset, adjusted[pair, subset])
