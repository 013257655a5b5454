"""One representation for every weighting and clustering: weighted contributions by unit."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from truescore.core.arrays import Floats, Ints


@dataclass(frozen=True)
class Design:
    """How n examples are weighed, centred and grouped into G independent units."""

    weights: Floats  # (n,), summing to one
    stratum: Ints  # (n,) the group whose mean centres an example; weights are equal inside one
    unit: Ints  # (n,)
    unit_weights: Floats  # (G,)
    inflation: Floats  # (G,) 1 / (1 - leverage)
    df: float
    most_examples: float  # the largest effective sample size that the weights allow
    centred_overall: bool  # by the overall mean, not by each stratum's own
    lone_unit_stratum: bool  # some stratum lay in one unit, which forced overall centring
    # For each grouping that cuts across the units: its design, and that of the cells of both.
    crossed: tuple[tuple["Design", "Design"], ...] = ()

    @property
    def groupings(self) -> list["Design"]:
        """This design, and then that of each grouping that crosses its units."""
        return [self, *(other for other, _ in self.crossed)]

    @property
    def units(self) -> int:
        """G: the number of clusters, or of examples if there are none."""
        return len(self.unit_weights)

    @property
    def clustered(self) -> bool:
        """Whether some unit holds more than one example."""
        return self.units < len(self.weights)

    @property
    def plain(self) -> bool:
        """Whether it is pooled and unclustered, where the textbook forms are exact."""
        return not self.clustered and not self.stratum.any()

    @property
    def effective_units(self) -> float:
        """How many equally weighted units these are worth."""
        return float(1 / np.sum(self.unit_weights**2))

    @cached_property
    def unseen_weight(self) -> float:
        """What one more unit would weigh: the average, in the stratum where that is largest."""
        if not self.stratum.any():
            return 1 / self.units
        return float(self.unseen_weights(self.weights[None])[0])

    def unseen_weights(self, weights: Floats) -> Floats:
        """`unseen_weight`, for means that each weigh the examples in their own way.

        Args:
            weights: (J, n), each row summing to one. Zero leaves an example out.

        Returns:
            (J,).
        """
        average = 1 / np.count_nonzero(self.by_unit(weights), axis=1).clip(1)
        if not self.stratum.any():
            return np.asarray(average)
        cells, cell = np.unique(self.stratum * self.units + self.unit, return_inverse=True)
        held, stratum = group_sums(weights, cell), cells // self.units
        each = group_sums(held, stratum) / group_sums(np.sign(held), stratum).clip(1)
        heaviest = each.max(axis=1)
        return np.asarray(np.where(heaviest > (1 + 1e-9) * average, heaviest, average))

    def means(self, scores: Floats) -> Floats:
        """Each row's weighted mean.

        Args:
            scores: (J, n) judges by examples.

        Returns:
            (J,) in the scores' unit.
        """
        if not self.stratum.any():
            return np.asarray(scores.mean(axis=1))
        shares = np.bincount(self.stratum, self.weights)
        # Dividing by the rounded total keeps a constant row exactly at its value.
        return np.asarray((group_means(scores, self.stratum) * shares).sum(axis=1) / shares.sum())

    def centres(self, scores: Floats) -> Floats:
        """The mean on which each stratum's examples are centred.

        Args:
            scores: (J, n) judges by examples.

        Returns:
            (J, strata) in the scores' unit.
        """
        if self.centred_overall:
            return np.repeat(self.means(scores)[:, None], self.stratum.max() + 1, axis=1)
        return group_means(scores, self.stratum)

    def contributions(self, scores: Floats) -> Floats:
        """Each example's weighted deviation from its centre, u_i.

        Args:
            scores: (J, n) judges by examples.

        Returns:
            (J, n), exactly zero where the deviation is only rounding.
        """
        deviations = scores - self.centres(scores).take(self.stratum, axis=1)
        np.copyto(deviations, 0.0, where=np.abs(deviations) <= rounding_noise(scores)[:, None])
        deviations *= self.weights
        return deviations

    def by_unit(self, values: Floats) -> Floats:
        """Sum over the examples of each unit.

        Args:
            values: (J, n).

        Returns:
            (J, G); `values` itself, not a copy, if there are no clusters.
        """
        return group_sums(values, self.unit) if self.clustered else values


def rounding_noise(values: Floats) -> Floats:
    """The size below which a difference is arithmetic, not data.

    Between two rows it is the sum of theirs: a third row's scale has no say.

    Args:
        values: (..., n).

    Returns:
        (...,) 1e-13 of each row's largest size.
    """
    largest = np.maximum(values.max(axis=-1, initial=0.0), -values.min(axis=-1, initial=0.0))
    return np.asarray(1e-13 * largest)


def row_blocks(values: Floats) -> list[slice]:
    """A few rows at a time, so that the copies made of a large table stay small.

    Args:
        values: (J, n).

    Returns:
        Slices that cover the rows in order, each of about 200,000 cells or one row.
    """
    size = max(1, 200_000 // max(1, values.shape[1]))
    return [slice(start, start + size) for start in range(0, max(1, len(values)), size)]


def group_sums(values: Floats, group: Ints) -> Floats:
    """Sum the columns by group.

    Args:
        values: (J, n).
        group: (n,) numbered from 0, with none empty.

    Returns:
        (J, groups).
    """
    sizes = np.bincount(group)
    if len(sizes) == len(group):
        return values.take(np.argsort(group), axis=1)
    starts = np.cumsum(sizes) - sizes
    if np.all(group[1:] >= group[:-1]):
        return np.add.reduceat(values, starts, axis=1)
    order = np.argsort(group, kind="stable")
    blocks = (values[rows].take(order, axis=1) for rows in row_blocks(values))
    return np.vstack([np.add.reduceat(block, starts, axis=1) for block in blocks])


def group_means(values: Floats, group: Ints) -> Floats:
    """Average the columns by group.

    Args:
        values: (J, n).
        group: (n,) numbered from 0, with none empty.

    Returns:
        (J, groups).
    """
    return group_sums(values, group) / np.bincount(group)


def make_design(
    subset: Ints,
    *,
    subset_weights: Floats | None = None,
    cluster: Ints | None = None,
    copies: int = 1,
) -> Design:
    """The weights, units and degrees of freedom of n examples, in at least two units.

    Args:
        subset: (n,) each example's subset, numbered from 0.
        subset_weights: Positive, indexed by subset. None pools the examples.
        cluster: (n,) each example's cluster. None makes each example a unit.
        copies: How many times over every example occurs in its cluster (`count_copies`).

    Returns:
        The design, as "Scores and units" in docs/methods.md defines it.
    """
    n = len(subset)
    if subset_weights is None or not np.ptp(subset):
        stratum, weights = np.zeros(n, dtype=np.intp), np.full(n, 1 / n)
    else:
        seen = np.bincount(subset) > 0
        present, stratum = np.flatnonzero(seen), (np.cumsum(seen) - 1)[subset]
        shares = subset_weights[present] / subset_weights[present].sum()
        weights = (shares / np.bincount(stratum))[stratum]

    unit = np.arange(n)
    if cluster is not None and not np.all(cluster[1:] > cluster[:-1]):
        names, numbered = np.unique(cluster, return_inverse=True)
        unit = numbered if len(names) < n else unit
    unit_weights = np.bincount(unit, weights).astype(float)

    leverage = _largest_share_of_a_stratum(unit, stratum)
    lone = bool(leverage.max() == 1)
    if lone:
        leverage = unit_weights
    inflation = 1 / (1 - leverage)
    df = np.sum(unit_weights**2) ** 2 / np.sum((unit_weights**2) ** 2 * inflation)
    return Design(
        weights=weights,
        stratum=stratum,
        unit=unit,
        unit_weights=unit_weights,
        inflation=inflation,
        df=max(1.0, float(df)),
        most_examples=float(1 / np.sum(weights**2)) / copies,
        centred_overall=lone or not stratum.any(),
        lone_unit_stratum=lone,
    )


def _largest_share_of_a_stratum(unit: Ints, stratum: Ints) -> Floats:
    sizes = np.bincount(stratum)
    if unit.max() + 1 == len(unit):
        return np.asarray(1 / sizes[stratum])
    cells, counts = np.unique(unit * len(sizes) + stratum, return_counts=True)
    shares = np.zeros(unit.max() + 1)
    np.maximum.at(shares, cells // len(sizes), counts / sizes[cells % len(sizes)])
    return shares


def count_copies(scores: Floats, subset: Ints, cluster: Ints) -> int:
    """Find whether the data is a smaller table with each row copied inside its cluster.

    Args:
        scores: (J, n) judges by examples.
        subset, cluster: (n,) each example's, numbered from 0.

    Returns:
        The largest number of times over that every row occurs; 1 if it is no such copy.
    """
    cell = cluster * (subset.max() + 1) + subset
    if np.gcd.reduce(np.unique(cell, return_counts=True)[1]) == 1:
        return 1
    rows = np.ascontiguousarray(np.vstack([cell, scores]).T)
    opaque = rows.view(np.dtype((np.void, rows.shape[1] * rows.itemsize)))
    return int(np.gcd.reduce(np.unique(opaque, return_counts=True)[1]))
