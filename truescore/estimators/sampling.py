"""How the examples were drawn. Every design that an estimator uses is built here."""

from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from truescore.core.arrays import Floats, Ints
from truescore.stats.crossed import cells_of
from truescore.stats.design import Design, make_design


@dataclass(frozen=True, eq=False)
class Sampling:
    """The subsets, weights and clusters of n examples. Estimators may share one, and its designs.

    Attributes:
        subset: (n,) each example's subset, numbered from 0.
        subset_weights: A positive weight for each subset, or None to pool the examples.
        clusters: (n,) each example's cluster, or None if the examples are independent.
        crossed: (n,) for each grouping that cuts across the clusters. A design's units are the
            fewest groups of any, since those limit what can be shown.
    """

    subset: Ints
    subset_weights: Floats | None = None
    clusters: Ints | None = None
    crossed: tuple[Ints, ...] = ()
    _designs: dict[int, Design] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def pooled(cls, examples: int, clusters: Ints | None = None) -> "Sampling":
        """Examples of equal weight, in one subset.

        Args:
            examples: How many.
            clusters: Each one's cluster, if they are not independent.

        Returns:
            Their sampling.
        """
        return cls(np.zeros(examples, dtype=np.intp), None, clusters)

    @property
    def has_several_units(self) -> bool:
        """Whether there are two independent units, without which no error can be estimated."""
        return len(self.subset) > 1 and (self.clusters is None or bool(np.ptp(self.clusters)))

    def take(self, examples: Ints, subset_weights: Floats | None = None) -> "Sampling":
        """Some examples alone, in their clusters.

        Args:
            examples: Their positions.
            subset_weights: A weight for each subset; by default, these examples are pooled.

        Returns:
            Their sampling.
        """
        clusters = None if self.clusters is None else self.clusters[examples]
        crossed = tuple(groups[examples] for groups in self.crossed)
        return Sampling(self.subset[examples], subset_weights, clusters, crossed)

    @cached_property
    def by_subset(self) -> list[tuple[Ints, "Sampling"]]:
        """For each subset, the positions of its examples and their sampling."""
        ends = np.cumsum(np.bincount(self.subset))
        members = np.split(np.argsort(self.subset, kind="stable"), ends[:-1])
        return [(examples, self.take(examples)) for examples in members]

    def design(self, copies: int = 1) -> Design:
        """The weights, units and degrees of freedom. It needs several units.

        Args:
            copies: How many times over every example occurs inside its cluster.

        Returns:
            The same object at every call.
        """
        if copies not in self._designs:
            by = partial(
                make_design, self.subset, subset_weights=self.subset_weights, copies=copies
            )
            # A subset may lie within one of the other groups, which is then fixed there.
            others = (groups for groups in self.crossed if np.ptp(groups))
            each = (by(cluster=groups) for groups in (self.clusters, *others))
            own, *rest = sorted(each, key=lambda design: design.units)
            crossed = tuple((other, by(cluster=cells_of(own.unit, other.unit))) for other in rest)
            self._designs[copies] = replace(own, crossed=crossed) if crossed else own
        return self._designs[copies]
