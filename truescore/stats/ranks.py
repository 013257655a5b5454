"""Ranks, rank ranges and tiers. Judges are listed best first."""

import numpy as np

from truescore.core.arrays import Bools, Floats, Ints


def shared_ranks(merit: Floats, noise: Floats) -> Ints:
    """1 + the number of judges with more merit, in any order of judges, beyond each one's noise."""
    ascending = np.sort(merit - noise)
    return len(merit) - np.searchsorted(ascending, merit + noise, side="right") + 1


def rank_ranges(judges: int, a: Ints, b: Ints, distinguishable: Bools) -> tuple[Ints, Ints]:
    better = np.bincount(b[distinguishable], minlength=judges)
    worse = np.bincount(a[distinguishable], minlength=judges)
    return 1 + better, judges - worse


def tiers(judges: int, a: Ints, b: Ints, distinguishable: Bools) -> Ints:
    """Tier numbers from 1. A boundary needs every pair across it to be distinguishable."""
    reach = np.arange(judges)
    np.maximum.at(reach, a[~distinguishable], b[~distinguishable])
    closes = np.maximum.accumulate(reach) == np.arange(judges)
    return np.asarray(1 + np.cumsum(closes) - closes)
