"""Pairwise votes as arrays, and who can be rated from them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from truescore.core.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Votes:
    """V votes among `models`, numbered from 0. Arrays are (V,), and no model meets itself."""

    models: int
    a: Ints
    b: Ints
    share: Floats  # a's, from 0 to 1: 1 for a win, 1/2 for a tie
    cluster: Ints | None = None
    covariates: Floats | None = None  # (V, K); each adds its effect times this to a's log odds
    crossed: tuple[Ints, ...] = ()  # groupings that cut across the clusters

    def __len__(self) -> int:
        return len(self.a)

    @property
    def groupings(self) -> tuple[Ints, ...]:
        """The clusters and whatever crosses them; none if the votes are independent."""
        return () if self.cluster is None else (self.cluster, *self.crossed)

    @cached_property
    def _cell(self) -> Ints:
        """Each vote's position in a models-by-models table."""
        return self.a.astype(np.intp) * self.models + self.b

    def tally(self, amounts: Floats | Bools | None = None) -> Floats:
        """Sum by the ordered pair that met.

        Args:
            amounts: (V,) what each vote adds; 1 by default.

        Returns:
            (models, models), by a and then b.
        """
        sums = np.bincount(self._cell, amounts, self.models**2)
        return sums.astype(float).reshape(self.models, self.models)

    @cached_property
    def points(self) -> Floats:
        """(models, models): what each model won from each other, on either side."""
        won = self.tally(self.share)
        return np.asarray(won + (self.tally() - won).T)

    @property
    def counts(self) -> Ints:
        """Each model's number of votes."""
        return np.asarray(np.rint((self.points + self.points.T).sum(axis=1)), dtype=np.intp)

    def take(self, rows: Bools | Ints) -> "Votes":
        """Select votes.

        Args:
            rows: A (V,) mask, or positions.

        Returns:
            Those votes, with the models numbered as before.
        """
        cluster = None if self.cluster is None else self.cluster[rows]
        z = None if self.covariates is None else self.covariates[rows]
        a, b, crossed = self.a[rows], self.b[rows], tuple(each[rows] for each in self.crossed)
        return Votes(self.models, a, b, self.share[rows], cluster, z, crossed)

    def among(self, chosen: Ints) -> "Votes":
        """Select models.

        Args:
            chosen: Their numbers, none repeated.

        Returns:
            The votes between them, with the models numbered in that order.
        """
        number: NDArray[Any] = np.full(self.models, -1, dtype=np.int16)  # narrow, for memory
        number[chosen] = np.arange(len(chosen))
        votes = replace(self, models=len(chosen), a=number[self.a], b=number[self.b])
        return votes if len(chosen) == self.models else votes.take((votes.a >= 0) & (votes.b >= 0))


def meeting_groups(votes: Votes) -> Ints:
    """Group the models that a chain of votes links.

    Args:
        votes: Who met whom, and who won.

    Returns:
        (models,) each one's group, numbered from 0.
    """
    return np.asarray(
        scipy.sparse.csgraph.connected_components(votes.points > 0, connection="weak")[1],
        dtype=np.intp,
    )


def rateable(votes: Votes) -> Ints:
    """The largest set of models whose strengths are all finite beside each other.

    Each of them took points from each other, directly or through a chain (Ford 1957).

    Args:
        votes: Who met whom, and who won.

    Returns:
        Their numbers, ascending.
    """
    group = scipy.sparse.csgraph.connected_components(votes.points > 0, connection="strong")[1]
    inside = (votes.points * (group[:, None] == group)).sum(axis=1)
    sizes, weights = np.bincount(group), np.bincount(group, inside)
    return np.flatnonzero(group == np.lexsort((weights, sizes))[-1])


def with_pseudo_ties(votes: Votes) -> Votes:
    """Add a single tie wherever one set of models won every vote against another.

    Their gap is then finite, and understated. The tie joins the cluster of one of those votes.

    Args:
        votes: Who met whom, and who won.

    Returns:
        The votes, followed by the added ties.
    """
    sets, group = scipy.sparse.csgraph.connected_components(votes.points > 0, connection="strong")
    first, second = group[votes.a].astype(np.intp), group[votes.b]
    across = np.flatnonzero(first != second)
    if not len(across):
        return votes
    link = np.minimum(first, second)[across] * sets + np.maximum(first, second)[across]
    added = across[np.unique(link, return_index=True)[1]]
    softened = votes.take(np.concatenate([np.arange(len(votes)), added]))
    return replace(softened, share=np.concatenate([votes.share, np.full(len(added), 0.5)]))
