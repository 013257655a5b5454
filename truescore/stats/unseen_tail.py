"""Gaffke's (2005) test for an estimate of which only the first three cumulants are kept.

His statistic is the mean of the units and of one more, as bad as can be, under flat Dirichlet
weights. Its first three moments are exact here, and a gamma distribution is fitted to them (Pearson
1959). That takes unequal weights in its stride, as Fay and Feuer's (1997) interval for rates does.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from truescore.core.arrays import Floats

_LEAST_SKEW = 1e-3  # a short tail is taken as normal, since a gamma's would end too soon


@dataclass(frozen=True)
class Tail:
    """How far, in one direction, the truth may lie from some estimates."""

    mean: Floats
    sd: Floats
    shape: Floats

    @classmethod
    def of(cls, squares: Floats, cubes: Floats, weight: Floats, pull: Floats) -> "Tail":
        """Fit the tail. The arguments broadcast together.

        Args:
            squares, cubes: The sums of those powers of the units' influences, in this direction.
            weight: Of the unseen unit, where those seen weigh one in all.
            pull: Its influence: the weight times its distance, in this direction.

        Returns:
            The fitted distribution.
        """
        grown = 1 + weight
        mean = pull / grown
        variance = (squares + pull * mean) / (grown * (1 + 2 * weight))
        third = cubes - 3 * mean * weight * squares + pull * mean**2 * (1 - weight)
        third = 2 * third / (grown * (1 + 2 * weight) * (1 + 3 * weight))
        sd = np.sqrt(variance)
        skew = np.maximum(third / np.where(sd > 0, sd, np.inf) ** 3, _LEAST_SKEW)
        return cls(mean, sd, 4 / skew**2)

    def reach(self, chance: float) -> Floats:
        """How far the truth could be.

        Args:
            chance: Of lying further still.

        Returns:
            The distances.
        """
        gamma = scipy.special.gammainccinv(self.shape, chance)
        return np.asarray(self.mean + self.sd * (gamma - self.shape) / np.sqrt(self.shape))

    def beyond(self, distance: Floats) -> Floats:
        """One-sided p-values.

        Args:
            distance: From each estimate to the value that is tested.

        Returns:
            The chance of lying that far or further.
        """
        standard = (distance - self.mean) / np.where(self.sd > 0, self.sd, 1e-150)
        gamma = np.maximum(self.shape + standard * np.sqrt(self.shape), 0.0)
        return np.asarray(scipy.special.gammaincc(self.shape, gamma))
