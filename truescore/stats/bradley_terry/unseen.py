"""Allow for one unseen cluster in which a model loses every vote, or wins every one.

That cluster takes a share of the model's wins. A small share f lowers its strength by f times its
wins over its information, so Gaffke's (2005) test for a mean applies.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from truescore.core.arrays import Floats
from truescore.stats.unseen_tail import Tail


@dataclass(frozen=True)
class Fall:
    """How far some strengths could fall. For a rise, read losses for wins. Arrays broadcast.

    A model that nearly always wins has a steep slope, which flattens as it falls. So the fall is
    the smaller of the straight line's and that of the exact log odds.

    Attributes:
        slope: The model's wins over its information.
        clusters: How many it met in. The unseen one holds as many of its votes as their average.
        se: Of the contrast in question, in log odds.
    """

    slope: Floats
    clusters: Floats
    se: Floats

    def p(self, distance: Floats) -> Floats:
        """Test whether the strengths could be lower by this much.

        Args:
            distance: In log odds, and not negative.

        Returns:
            One-sided p-values.
        """
        lost = 1 - self.slope / (self.slope + np.expm1(distance))
        return self._tail.beyond(np.maximum(distance, self.slope * lost))

    def reach(self, chance: float) -> Floats:
        """The fall that has this one-sided p-value.

        Args:
            chance: The p-value.

        Returns:
            Distances in log odds.
        """
        straight = self._tail.reach(chance)
        kept = np.maximum(1 - straight / self.slope, 1e-300)
        return np.asarray(np.minimum(straight, np.log1p(straight / kept)))

    @cached_property
    def _tail(self) -> Tail:
        return Tail.of(self.se**2, np.zeros(1), 1 / self.clusters, self.slope / self.clusters)
