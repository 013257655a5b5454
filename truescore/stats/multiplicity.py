"""Corrections for testing a family of hypotheses."""

import numpy as np

from truescore.core.arrays import Floats


def holm(p: Floats) -> Floats:
    order = np.argsort(p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1.0)


def benjamini_hochberg(p: Floats) -> Floats:
    order = np.argsort(-p, kind="stable")
    adjusted = np.empty(len(p))
    adjusted[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1.0)


def adjust(p: Floats, correction: str) -> Floats:
    return {"holm": holm, "bh": benjamini_hochberg}[correction](p)


def next_threshold(tests: int, passed: int, alpha: float, correction: str) -> float:
    """The raw p-value at which one more test of the family would pass."""
    if correction == "bh":
        return alpha * min(passed + 1, tests) / tests
    return alpha / max(tests - passed, 1)
