"""The paired bootstrap and Holm's correction, on plain arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from truescore.core.arrays import Floats
from truescore.core.errors import InputError
from truescore.stats import multiplicity
from truescore.stats.design import make_design
from truescore.stats.pairs import compare_all

__all__ = ["PairedBootstrap", "holm", "paired_bootstrap"]


@dataclass(frozen=True)
class PairedBootstrap:
    """The mean of a minus b, its percentile interval at `level`, and a two-sided p-value."""

    gap: float
    se: float
    low: float
    high: float
    p: float
    n: int
    level: float
    method: str = "ideal paired bootstrap"


def paired_bootstrap(a: ArrayLike, b: ArrayLike, *, alpha: float = 0.05) -> PairedBootstrap:
    """Compare two systems' scores on the same examples.

    The tail is computed, not sampled, so there is no seed. Both tails count the mass at zero,
    so identical systems get p = 1.
    """
    first, second = _numbers(a, "a"), _numbers(b, "b")
    if len(first) != len(second) or len(first) < 2:
        raise InputError(
            f"a has {len(first)} scores and b has {len(second)}. Pairing needs the same two or "
            "more examples in both."
        )
    if not 0 < alpha < 1:
        raise InputError(f"alpha is {alpha}, and must lie between 0 and 1.")
    design = make_design(np.zeros(len(first), dtype=np.intp))
    found = compare_all(
        np.array([first, second]), design, verdicts=False, alpha=alpha, percentile=True
    )
    gap, se, low, high, p = (
        float(v[0]) for v in (found.gap, found.se, found.low, found.high, found.p_bootstrap)
    )
    return PairedBootstrap(gap, se, low, high, p, len(first), 1 - alpha)


def holm(p: ArrayLike) -> Floats:
    """Holm's adjusted p-values, in the order given."""
    values = _numbers(p, "p")
    if np.any((values < 0) | (values > 1)):
        raise InputError("p holds a value outside 0 to 1.")
    return multiplicity.holm(values)


def _numbers(values: ArrayLike, name: str) -> Floats:
    array = np.asarray(values, dtype=float)
    if array.ndim != 1 or not np.isfinite(array).all():
        raise InputError(f"{name} must be a flat list of finite numbers, with no blanks.")
    return array
