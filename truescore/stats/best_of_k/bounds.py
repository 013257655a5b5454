"""Bounds on what best-of-K selection can gain from error, and the two-anchor certificate."""

import math
from dataclasses import dataclass

import numpy as np

from truescore.core.arrays import Floats
from truescore.stats.best_of_k.prompts import Prompts

RISK = 0.025  # for the variance, and again for the tail
SPAN = 2.5  # of a prompt's statistic, which lies in [-1/2, 2]
EXCESS_CAP, REGRET_CAP = 2.0, 1.0


def sub_gaussian(v: float, k: Floats) -> Floats:
    """sqrt(2 v log K). Pass K/d for the form that holds with probability 1 - d."""
    return np.sqrt(2 * v * np.log(k))


def hartley_david(v: float, k: Floats) -> Floats:
    """Needs only the variance, and independent, identically distributed candidates."""
    return np.asarray(np.sqrt(v) * (k - 1) / np.sqrt(2 * k - 1))


def bernstein(upper: float, log_term: Floats) -> Floats:
    return np.asarray(np.sqrt(2 * upper * log_term) + 2 * log_term / 3)


def hoeffding_correction(prompts: int, *, span: float = SPAN, risk: float = RISK) -> float:
    return span * math.sqrt(math.log(1 / risk) / (2 * prompts))


@dataclass(frozen=True)
class Certificate:
    """On the scale where the declared range is [0, 1]."""

    estimate: float
    correction: float
    upper: float
    prompts_needed: int | None  # for the correction to fall below the estimate


def certify(
    prompts: Prompts, score: Floats, anchors: Floats, low: float, high: float, *, panels: int = 1
) -> Certificate:
    """`anchors` is (N, 2). The scores must have been fixed before these prompts were seen."""
    errors = (np.clip(score, low, high)[:, None] - anchors) / (high - low)
    estimate = float(prompts.covariance(errors[:, 0], errors[:, 1]).mean())
    correction = hoeffding_correction(len(prompts), risk=RISK / panels)
    needed = len(prompts) * (correction / estimate) ** 2 if estimate > 1e-9 else None
    return Certificate(
        estimate,
        correction,
        min(1.0, max(0.0, estimate + correction)),
        None if needed is None else math.floor(needed) + 1,
    )
