"""Planning figures: what gap could have been seen, and what it would take to see this one."""

import numpy as np
from scipy.special import ndtri

from truescore.arrays import Floats

POWER = 0.8


def detectable_gap(se: Floats, n0: Floats, threshold: float, *, verdicts: bool) -> Floats:
    """The smallest gap that reaches the p-value `threshold` with 80% power; NaN if unknown."""
    z = _z_needed(threshold)
    if verdicts:
        # A gap of g needs disagreement on a share g at least, however little was observed.
        return np.maximum(z * se, z * z / n0)
    return np.where(se > 0, z * se, np.nan)


def growth_needed(
    gap: Floats, se: Floats, n0: Floats, threshold: float, *, verdicts: bool
) -> Floats:
    """How many times more data would give the observed gap 80% power; NaN at a gap of zero."""
    z = _z_needed(threshold)
    size = np.where(gap != 0, np.abs(gap), np.nan)
    growth = (z * np.where(se > 0, se, np.nan) / size) ** 2
    return np.asarray(np.fmax(growth, z * z / (n0 * size)) if verdicts else growth)


def _z_needed(threshold: float) -> float:
    return float(ndtri(POWER) - ndtri(threshold / 2))
