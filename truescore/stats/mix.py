"""The covariances of a judge's subset scores, from which any mix of subsets gets its error."""

from dataclasses import dataclass

import numpy as np

from truescore.core.arrays import Bools, Floats, Ints
from truescore.stats.design import group_means, group_sums, row_blocks


@dataclass(frozen=True)
class SubsetCovariances:
    """A mix w has the variance sum_e w[first_e] w[second_e] terms[j, e]."""

    first: Ints
    second: Ints
    terms: Floats  # (J, entries); those off the diagonal are doubled
    unknown: Bools  # (S,) the subset lies in one unit, so its variance cannot be estimated


def subset_covariances(scores: Floats, subset: Ints, unit: Ints) -> SubsetCovariances:
    sizes = np.bincount(subset)
    cells, cell, counts = np.unique(
        subset * (unit.max() + 1) + unit, return_inverse=True, return_counts=True
    )
    cell_subset, cell_unit = np.divmod(cells, unit.max() + 1)
    share = counts / sizes[cell_subset]
    leverage = np.zeros(unit.max() + 1)
    np.maximum.at(leverage, cell_unit, np.where(share < 1, share, 0.0))

    scale = sizes[cell_subset] * np.sqrt(1 - leverage[cell_unit])
    members = [np.flatnonzero(cell_subset == s) for s in range(len(sizes))]
    crossing = np.bincount(cell_unit)[cell_unit] > 1
    entries, shared = [], []
    for s, own in enumerate(members):
        entries.append((s, s))
        shared.append((own, own))
        for t in range(s + 1, len(sizes)) if crossing[own].any() else ():
            _, i, j = np.intersect1d(cell_unit[own], cell_unit[members[t]], return_indices=True)
            if len(i):
                entries.append((s, t))
                shared.append((own[i], members[t][j]))
    first, second = np.array(entries).T

    terms = np.empty((len(scores), len(entries)))
    for rows in row_blocks(scores):
        sums = scores[rows] - group_means(scores[rows], subset).take(subset, axis=1)
        sums = group_sums(sums, cell) / scale
        for at, (left, right) in enumerate(shared):
            terms[rows, at] = np.vecdot(sums.take(left, axis=1), sums.take(right, axis=1))
    terms *= np.where(first == second, 1, 2)
    return SubsetCovariances(first, second, terms, np.bincount(cell_subset) == 1)
