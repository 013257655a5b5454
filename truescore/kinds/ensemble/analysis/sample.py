"""Some prompts' scores, with the moments that the audit's questions share."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import stdtrit

from truescore.core.arrays import Bools, Floats
from truescore.kinds.ensemble.results import Estimate
from truescore.stats import shared_error
from truescore.stats.best_of_k.prompts import Prompts

RESAMPLES = 1000


@dataclass(frozen=True)
class Sample:
    prompts: Prompts
    scores: Floats  # (N, J)
    anchors: Floats  # (N, 2); one anchor stands twice

    @cached_property
    def quality(self) -> Floats:
        return np.asarray(self.anchors.mean(axis=1))

    @cached_property
    def prompt_moments(self) -> Floats:
        return self.prompts.covariances(np.hstack([self.scores, self.anchors]))

    @cached_property
    def prompt_means(self) -> Floats:
        return self.prompts.means(np.hstack([self.scores, self.anchors]))

    @property
    def evenly(self) -> Floats:
        return np.full(len(self.prompts), 1 / len(self.prompts))

    def moments(self, weights: Floats | None = None) -> Floats:
        return np.tensordot(self.evenly if weights is None else weights, self.prompt_moments, 1)

    def calibrate(self, weights: Floats | None = None) -> shared_error.Calibration:
        weights = self.evenly if weights is None else weights
        return shared_error.fit_calibration(self.moments(weights), weights @ self.prompt_means)

    def of_prompts(self, chosen: Bools) -> "Sample":
        rows = np.repeat(chosen, self.prompts.sizes)
        return Sample(Prompts(self.prompts.sizes[chosen]), self.scores[rows], self.anchors[rows])

    def of_judges(self, chosen: Bools) -> "Sample":
        return Sample(self.prompts, self.scores[:, chosen], self.anchors)

    def of_anchor(self, anchor: int) -> "Sample":
        return Sample(self.prompts, self.scores, self.anchors[:, [anchor, anchor]])


def percentile_estimate(value: float, replicates: Floats) -> Estimate:
    """A 95% interval, withheld if over one replicate in a hundred is undefined."""
    defined = replicates[np.isfinite(replicates)]
    if not np.isfinite(value) or len(defined) < 0.99 * len(replicates):
        return Estimate(value=value)
    low, high = np.quantile(defined, [0.025, 0.975])
    return Estimate(value=value, low=low, high=high)


def mean_estimate(by_prompt: Floats) -> Estimate:
    """A mean over prompts, with its 95% t interval."""
    mean, n = by_prompt.mean(), len(by_prompt)
    half = stdtrit(n - 1, 0.975) * by_prompt.std(ddof=1) / np.sqrt(n)
    return Estimate(value=mean, low=mean - half, high=mean + half)
