"""The textbook recipe that the validation study measures ours against.

Rows are resampled as if independent (within subsets, when those are weighted), intervals are
percentiles, and p is twice the smaller share of replicates on either side of zero.
"""

import numpy as np

from truescore.core.arrays import Floats, Ints

RESAMPLES = 2000


def resampling_weights(stratum: Ints, weights: Floats, rng: np.random.Generator) -> Floats:
    """(rows, resamples): scores @ this gives every judge's replicates."""
    counts = np.empty((len(stratum), RESAMPLES))
    for group in np.unique(stratum):
        size = int((stratum == group).sum())
        counts[stratum == group] = rng.multinomial(size, np.full(size, 1 / size), RESAMPLES).T
    return counts * weights[:, None]


def percentiles(replicates: Floats, alpha: float) -> tuple[Floats, Floats]:
    low, high = np.quantile(replicates, [alpha / 2, 1 - alpha / 2], axis=1)
    return low, high


def p_values(replicates: Floats) -> Floats:
    """For all pairs a < b in row order."""
    tails = []
    for a in range(len(replicates) - 1):
        gaps = replicates[a] - replicates[a + 1 :]
        tails.append(np.minimum((gaps <= 1e-12).mean(axis=1), (gaps >= -1e-12).mean(axis=1)))
    return np.asarray(np.minimum(1.0, 2 * np.concatenate(tails)))
