"""Bounds on what best-of-K selection gains from error, their certificate, and a check of tails.

The form of the bounds follows Afrin and Shihab (arXiv 2608.08002); see docs/methods.md.
"""

import math
from dataclasses import dataclass

import numpy as np

from truescore.core.arrays import Bools, Floats
from truescore.stats.best_of_k.prompts import Prompts

RISK = 0.025  # for the variance, and again for the tail
_SPAN = 2.5  # of a prompt's statistic, which lies in [-1/2, 2]
EXCESS_CAP, REGRET_CAP = 2.0, 1.0
_CELLS_AT_ONCE = 50_000  # resamples times candidates, which stay in the processor's cache
LAMBDAS = np.array([-2, -1, -0.5, -0.25, 0.25, 0.5, 1, 2])


def sub_gaussian(v: float, k: Floats) -> Floats:
    """Bound the mean excess of the best of K, for sub-Gaussian errors.

    Args:
        v: The error's variance, in the scores' unit squared.
        k: Values of K. Pass K/d for the form that holds with probability 1 - d.

    Returns:
        sqrt(2 v log K), in the scores' unit.
    """
    return np.sqrt(2 * v * np.log(k))


def hartley_david(v: float, k: Floats) -> Floats:
    """Bound the mean excess of the best of K by the variance (Hartley and David 1954).

    Args:
        v: The error's variance, in the scores' unit squared.
        k: Numbers of independent, identically distributed candidates.

    Returns:
        sqrt(v) (K - 1) / sqrt(2K - 1), in the scores' unit.
    """
    return np.asarray(np.sqrt(v) * (k - 1) / np.sqrt(2 * k - 1))


def bernstein(upper: float, log_term: Floats) -> Floats:
    """Bound the excess by Bernstein's inequality, for errors within ±2.

    Args:
        upper: A bound U on the error's variance, where the scores' range is [0, 1].
        log_term: L: log K for the mean, or log(K/d) to hold with probability 1 - d.

    Returns:
        sqrt(2 U L) + 2L/3, on the same scale.
    """
    return np.asarray(np.sqrt(2 * upper * log_term) + 2 * log_term / 3)


def _hoeffding_margin(prompts: int, *, span: float = _SPAN, risk: float = RISK) -> float:
    return span * math.sqrt(math.log(1 / risk) / (2 * prompts))


@dataclass(frozen=True)
class Certificate:
    """An upper confidence bound on the error's variance, where the range is [0, 1].

    `upper` is `estimate` plus Hoeffding's `margin`, kept within 0 and 1.
    """

    estimate: float
    margin: float
    upper: float
    prompts_needed: int | None  # for the margin to fall below the estimate


def certify(
    prompts: Prompts, score: Floats, anchors: Floats, low: float, high: float, *, panels: int = 1
) -> Certificate:
    """Bound the variance of a score's error, with 97.5% confidence, by Hoeffding's inequality.

    Args:
        prompts: Which of the N candidates belong to each prompt.
        score: (N,) from a rule that was fixed before these prompts were seen.
        anchors: (N, 2) measures of quality with independent, mean-zero noise.
        low, high: The declared range of the anchors, to which the score is clipped.
        panels: How many certificates share the risk.

    Returns:
        The bound, and how many prompts would bring the margin below the estimate.
    """
    errors = (np.clip(score, low, high)[:, None] - anchors) / (high - low)
    estimate = float(prompts.covariance(errors[:, 0], errors[:, 1]).mean())
    margin = _hoeffding_margin(len(prompts), risk=RISK / panels)
    needed = len(prompts) * (margin / estimate) ** 2 if estimate > 1e-9 else None
    return Certificate(
        estimate,
        margin,
        min(1.0, max(0.0, estimate + margin)),
        None if needed is None else math.floor(needed) + 1,
    )


@dataclass(frozen=True)
class TailCheck:
    """The log moment generating function's excess over a normal's, at each of LAMBDAS.

    `low` and `high` are its bootstrap quantiles at 0.05/8 from either end.
    """

    excess_log_mgf: Floats
    low: Floats
    high: Floats

    @property
    def rejects(self) -> Bools:
        """For each of LAMBDAS, whether the tail is clearly heavier than a normal's."""
        return self.low > 0


def check_tail(
    prompts: Prompts, error: Floats, rng: np.random.Generator, resamples: int = 1000
) -> TailCheck | None:
    """Test whether the error's tail is heavier than its pooled variance allows.

    Args:
        prompts: Which of the N candidates belong to each prompt.
        error: (N,) each candidate's score less its quality.
        rng: The source of randomness.
        resamples: The number of bootstrap draws of the prompts.

    Returns:
        The check, which certifies nothing by passing; None if no prompt's errors vary.
    """
    sizes = np.repeat(prompts.sizes, prompts.sizes)
    z = prompts.centred(error) * np.sqrt(sizes / (sizes - 1))
    if not z.any():
        return None
    variances = prompts.means(z * z)
    blocks = [(which, z[rows.T]) for which, rows in prompts.blocks]

    def excess(weights: Floats) -> Floats:
        """For each row of weights."""
        variance = weights @ variances
        scale = 0.25 / np.sqrt(np.where(variance > 0, variance, np.inf))
        mgf, by_row = np.zeros((len(weights), 8)), weights / prompts.sizes
        for which, block in blocks:
            # Each lambda doubles the last, so squaring saves exponentials. The clip stops overflow.
            both, shares = np.empty((2, len(scale), *block.shape)), by_row[:, None, which]
            np.multiply(scale[:, None, None], block, out=both[1])
            np.exp(both[1].clip(-40, 40, out=both[1]), out=both[1])
            np.reciprocal(both[1], out=both[0])
            for step in range(4):
                if step:
                    both *= both
                mgf[:, [3 - step, 4 + step]] += np.vecdot(both, shares).sum(axis=2).T
        return np.asarray(np.log(mgf) - LAMBDAS**2 / 2)

    size = max(1, _CELLS_AT_ONCE // len(z))
    counts = [min(size, resamples - done) for done in range(0, resamples, size)]
    replicates = np.vstack([excess(prompts.resample(rng, count)) for count in counts])
    level = 0.05 / len(LAMBDAS)
    low, high = np.quantile(replicates, [level, 1 - level], axis=0)
    return TailCheck(excess(np.full((1, len(prompts)), 1 / len(prompts)))[0], low, high)
