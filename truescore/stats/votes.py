"""Shared errors in a panel of judges that each decide every item."""

from dataclasses import dataclass

import numpy as np

from truescore.core.arrays import Floats
from truescore.stats.shared_error import correlations, split_error


@dataclass(frozen=True)
class Vote:
    effective_judges: float  # NaN when the panel's mean error does not vary
    correlations: Floats  # (J, J); NaN beside a judge that is always right or always wrong
    majority_errors: Floats  # (n,) a split vote counts as half an error
    independent_majority_error: float
    all_wrong: int
    all_right: int
    independent_all_wrong: float


def vote(errors: Floats) -> Vote:
    """`errors` is (J, n), 1 where a judge contradicts the label."""
    judges = len(errors)
    covariance = np.atleast_2d(np.cov(errors))
    wrong = errors.sum(axis=0)
    independent = np.ones(1)
    for rate in errors.mean(axis=1):
        independent = np.convolve(independent, [1 - rate, rate])
    return Vote(
        effective_judges=split_error(covariance).effective_judges,
        correlations=correlations(covariance),
        majority_errors=np.heaviside(wrong - judges / 2, 0.5),
        independent_majority_error=float(
            independent @ np.heaviside(np.arange(judges + 1) - judges / 2, 0.5)
        ),
        all_wrong=int((wrong == judges).sum()),
        all_right=int((wrong == 0).sum()),
        independent_all_wrong=float(independent[-1]),
    )
