"""Subsets on which a pair differs although it is undecided overall."""

from dataclasses import dataclass

import numpy as np

from truescore.core.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class HiddenFindings:
    """One entry a finding, by the positions of its pair and its subset."""

    pair: Ints
    subset: Ints
    p_adjusted: Floats


def find_hidden(p: Floats, undecided: Bools, tests: int, alpha: float) -> HiddenFindings:
    """`p` is (pairs, subsets), and `tests` counts every pair on every subset.

    Bonferroni's correction over the decided pairs too makes the choice of which to test free.
    """
    adjusted = np.minimum(p * tests, 1.0)
    pair, subset = np.nonzero((adjusted <= alpha) & undecided[:, None])
    return HiddenFindings(pair, subset, adjusted[pair, subset])
