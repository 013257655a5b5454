"""Is the error's tail heavier than its pooled variance allows? Passing certifies nothing."""

from dataclasses import dataclass

import numpy as np

from truescore.core.arrays import Bools, Floats
from truescore.stats.best_of_k.prompts import Prompts

LAMBDAS = np.array([-2, -1, -0.5, -0.25, 0.25, 0.5, 1, 2])


@dataclass(frozen=True)
class TailCheck:
    """G at each of LAMBDAS, with its bootstrap quantiles at 0.05/8 from either end."""

    excess_log_mgf: Floats
    low: Floats
    high: Floats

    @property
    def rejects(self) -> Bools:
        return self.low > 0


def check_tail(
    prompts: Prompts, error: Floats, rng: np.random.Generator, resamples: int = 1000
) -> TailCheck | None:
    """None when the error does not vary within any prompt."""
    sizes = np.repeat(prompts.sizes, prompts.sizes)
    z = prompts.centred(error) * np.sqrt(sizes / (sizes - 1))
    if not z.any():
        return None
    variances = prompts.means(z * z)

    def excess(weights: Floats) -> Floats:
        if not (variance := weights @ variances):
            return np.asarray(-(LAMBDAS**2) / 2)
        by_row = np.repeat(weights / prompts.sizes, prompts.sizes)
        # Each lambda doubles the last, so squaring saves the exponentials. The clip stops overflow.
        growth = np.exp(np.clip(z * (0.25 / np.sqrt(variance)), -40, 40))
        mgf = np.empty(8)
        for step in range(4):
            mgf[4 + step], mgf[3 - step] = by_row @ growth, by_row @ (1 / growth)
            growth = growth * growth
        return np.asarray(np.log(mgf) - LAMBDAS**2 / 2)

    replicates = np.array([excess(prompts.resample(rng)) for _ in range(resamples)])
    level = 0.05 / len(LAMBDAS)
    low, high = np.quantile(replicates, [level, 1 - level], axis=0)
    return TailCheck(excess(np.full(len(prompts), 1 / len(prompts))), low, high)
