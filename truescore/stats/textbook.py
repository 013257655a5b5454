"""The textbook recipe that the validation study measures ours against.

Rows are resampled as if independent (within subsets, when those are weighted), intervals are
percentiles, and p is twice the smaller share of replicates on either side of zero.
"""

import numpy as np

from truescore.core.arrays import Bools, Floats, Ints

RESAMPLES = 2000


def resampling_weights(stratum: Ints, weights: Floats, rng: np.random.Generator) -> Floats:
    """(rows, resamples): scores @ this gives every judge's replicates."""
    counts = np.empty((len(stratum), RESAMPLES))
    for group in np.unique(stratum):
        size = int((stratum == group).sum())
        counts[stratum == group] = rng.multinomial(size, np.full(size, 1 / size), RESAMPLES).T
    return counts * weights[:, None]


def percentiles(replicates: Floats, alpha: float) -> tuple[Floats, Floats]:
    """As `np.quantile` gives them, which takes several times longer than a sort."""
    ordered, place = np.sort(replicates, axis=1), (replicates.shape[1] - 1) * alpha / 2
    whole, part = int(place), place % 1
    low, high = (
        each[:, whole] + part * (each[:, whole + 1] - each[:, whole])
        for each in (ordered, ordered[:, ::-1])
    )
    return low, high


def p_values(replicates: Floats) -> Floats:
    """For all pairs a < b in row order."""
    tails = []
    for a in range(len(replicates) - 1):
        own, others = replicates[a], replicates[a + 1 :]
        tails.append(np.minimum(_count(others >= own - 1e-12), _count(others <= own + 1e-12)))
    return np.asarray(np.minimum(1.0, 2 * np.concatenate(tails) / replicates.shape[1]))


def _count(rows: Bools) -> Ints:
    return np.asarray(np.bitwise_count(np.packbits(rows, axis=1)).sum(axis=1, dtype=np.intp))
