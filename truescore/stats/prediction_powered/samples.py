"""The labelled examples of each system, as a sample of all its examples."""

from dataclasses import dataclass

import numpy as np

from truescore.core.arrays import Bools, Floats, Ints
from truescore.stats.design import Design, make_design


@dataclass(frozen=True)
class Sample:
    """The systems that are labelled on the same examples."""

    systems: Ints
    examples: Ints
    design: Design  # of these examples, weighted so that they stand for all
    units: Ints  # each of its units' number among those of all examples
    share: Floats  # of each example's weight here, how much it would keep if all were labelled

    def of(self, table: Floats) -> Floats:
        return table[np.ix_(self.systems, self.examples)]

    def by_unit(self, contributions: Floats) -> Floats:
        """Sums whose squares add up to a variance."""
        return np.asarray(self.design.by_unit(contributions) * np.sqrt(self.design.inflation))


def find_samples(labelled: Bools, design: Design) -> list[Sample]:
    """`labelled` is (J, N). Labels that miss a stratum, or lie in one unit, make no sample."""
    alike: dict[bytes, list[int]] = {}
    for system, row in enumerate(labelled):
        alike.setdefault(row.tobytes(), []).append(system)
    strata, samples = np.bincount(design.stratum, design.weights).astype(float), []
    for systems in alike.values():
        examples = np.flatnonzero(labelled[systems[0]])
        stratum, unit = design.stratum[examples], design.unit[examples]
        if not np.bincount(stratum, minlength=len(strata)).all() or unit.min() == unit.max():
            continue
        own = make_design(stratum, subset_weights=strata, cluster=unit)
        units = np.empty(own.units, dtype=np.intp)
        units[own.unit] = unit
        share = np.minimum(design.weights[examples] / own.weights, 1.0)
        samples.append(Sample(np.array(systems), examples, own, units, share))
    return samples
