"""Gaffke's test and interval for a gap, which allow for one unit worse than any seen.

With independent standard exponentials E, the one-sided p-value is P(sum E_g d_g - E_0 B <= 0),
where B is the worst difference that one more unit could have (Gaffke 2005; Learned-Miller and
Thomas 2019). `values` and `counts` are (pairs, columns), as in `tails`.
"""

import numpy as np
import scipy

from truescore.core.arrays import Floats
from truescore.stats.tails import take_rows

_AT_THE_MEAN = 1e-3
_MOST_STEPS = 200
_MOST_KEPT, _KEPT_AT_EACH_END, _WIDENING = 120, 10, 1.5  # for `_condensed`
_NO_ROOM = 1e-9  # values this close, relative to their size, are equal


def worst_case_p(values: Floats, counts: Floats, least: Floats, most: Floats) -> Floats:
    """Gaffke's (2005) test of a zero gap.

    Args:
        values, counts: (pairs, columns) weighted differences d_g, and how many units have each.
        least, most: (pairs,) the limits of one more unit's weighted difference.

    Returns:
        (pairs,) two-sided p-values.
    """
    total = np.vecdot(values, counts)
    smaller = _one_sided_p(
        values * np.sign(total)[:, None], counts, np.where(total > 0, -least, most)
    )
    return np.minimum(1.0, 2 * smaller)


def worst_case_bound(values: Floats, counts: Floats, least: Floats, most: Floats) -> Floats:
    """A cheap upper bound on `worst_case_p`, by Bernstein's inequality for exponential terms.

    Args:
        values, counts: (pairs, columns) weighted differences d_g, and how many units have each.
        least, most: (pairs,) the limits of one more unit's weighted difference.

    Returns:
        (pairs,) bounds, which may exceed 1.
    """
    terms = counts * values
    total = terms.sum(axis=1)
    unseen = np.where(total > 0, -least, most)
    lead = np.maximum(np.abs(total) - unseen, 0.0)
    jump = np.maximum(np.abs(values).max(axis=1), unseen)
    scale = np.vecdot(terms, values) + unseen * unseen + jump * lead
    return np.asarray(2 * np.exp(-lead * lead / np.maximum(2 * scale, 1e-300)))


def _one_sided_p(values: Floats, counts: Floats, bound: Floats) -> Floats:
    """P(sum E_g values_g - E_0 bound <= 0): the one-sided p-value of a positive mean."""
    values, counts = _with_unseen(values * (counts > 0), counts, -bound)
    signs = np.sign(values)
    net, differing = np.vecdot(counts, signs), np.vecdot(counts, signs * signs)
    wins, losses = (differing + net) / 2, (differing - net) / 2
    p = np.where(losses == 0, wins == 0, 1.0)
    mixed = (wins > 0) & (losses > 0)

    # Where every difference is as large as the worst, the test is McNemar's.
    squares = np.vecdot(counts * values, values)
    closed = mixed & ((wins + losses) * np.abs(values).max(axis=1) ** 2 < (1 + 1e-10) * squares)
    p[closed] = scipy.special.bdtr(
        losses[closed] - 1, (wins + losses - 1)[closed].astype(np.intp), 0.5
    )

    if len(rows := np.flatnonzero(mixed & ~closed)):
        p[rows] = scipy.special.ndtr(
            -_normal_score(values[rows], counts[rows], np.zeros(len(rows)))[0]
        )
    return p


def worst_case_interval(
    values: Floats,
    counts: Floats,
    weights: Floats,
    *,
    limits: tuple[Floats, Floats],
    weight: Floats | float,
    alpha: float,
) -> tuple[Floats, Floats]:
    """The gaps that Gaffke's (2005) test would not reject.

    Args:
        values, counts: (pairs, columns) weighted differences d_g, and how many units have each.
        weights: The weight of a unit in each column; it broadcasts to `values`.
        limits: The least and the most that one more unit could differ by, each (pairs,).
        weight: Of that unit; it broadcasts to (pairs,).
        alpha: One minus the confidence level.

    Returns:
        The lower and upper ends, each (pairs,) in the scores' unit; NaN where nothing can vary.
    """
    least, most = (limit * weight for limit in limits)
    if values.shape[1] > _MOST_KEPT and counts.min() == counts.max() == 1 and not np.ptp(weights):
        (values, counts), weights = _condensed(values), weights.flat[:1]
    weights = np.column_stack(
        [np.broadcast_to(weights, values.shape), np.broadcast_to(weight, len(values))]
    )
    values, counts = _with_unseen(
        np.vstack([values, -values]), np.vstack([counts, counts]), np.concatenate([least, -most])
    )
    low, high = _lower_end(
        values, counts, np.vstack([weights] * 2), -scipy.special.ndtri(alpha / 2)
    ).reshape(2, -1)
    varies = -high - low > _NO_ROOM * np.abs(low)
    return np.where(varies, low, np.nan), np.where(varies, -high, np.nan)


def _condensed(values: Floats) -> tuple[Floats, Floats]:
    """Far fewer values and their counts, which give the same ends to a millionth of the width.

    The extremes are kept. Between them, each run of neighbours becomes the two values that share
    its first three moments, and runs grow longer towards the middle.
    """
    values, units = np.sort(values, axis=1), values.shape[1]
    steps = int(np.ceil(np.log(units / 2 / _KEPT_AT_EACH_END) / np.log(_WIDENING)))
    edges = np.geomspace(_KEPT_AT_EACH_END, units // 2, steps + 1).round().astype(np.intp)
    edges = np.union1d(edges, units - edges[:-1])
    middle, starts, sizes = values[:, edges[0] : edges[-1]], edges[:-1] - edges[0], np.diff(edges)

    mean = np.add.reduceat(middle, starts, axis=1) / sizes
    centred = middle - np.repeat(mean, sizes, axis=1)
    squares = centred * centred
    variance = np.add.reduceat(squares, starts, axis=1) / sizes
    third = np.add.reduceat(squares * centred, starts, axis=1) / sizes
    lean = np.divide(third, 2 * variance, out=np.zeros(mean.shape), where=variance > 0)
    half = np.sqrt(variance + lean**2)
    lower = (1 + np.divide(lean, half, out=np.zeros(mean.shape), where=half > 0)) / 2 * sizes

    ends = values[:, : edges[0]], values[:, edges[-1] :]
    return (
        np.hstack([*ends, mean + lean - half, mean + lean + half]),
        np.hstack([*map(np.ones_like, ends), lower, sizes - lower]),
    )


def _with_unseen(values: Floats, counts: Floats, unseen: Floats) -> tuple[Floats, Floats]:
    return np.column_stack([values, unseen]), np.column_stack([counts, np.ones(len(counts))])


def _lower_end(values: Floats, counts: Floats, weights: Floats, z: float) -> Floats:
    """The gap at which the normal score is z, by Newton's method inside a bracket."""
    if not (used := counts > 0).all():
        # An unused column copies the unseen unit, so that it moves no limit.
        values, weights = (np.where(used, each, each[:, -1:]) for each in (values, weights))
    gaps = values / weights
    floor, ceiling = gaps.min(axis=1), gaps.max(axis=1)
    ends: Floats = floor.copy()
    rows = np.flatnonzero(ceiling - floor > _NO_ROOM * np.abs(floor))
    values, counts, weights, floor, ceiling = take_rows(
        rows, values, counts, weights, floor, ceiling
    )

    whole = np.vecdot(counts, weights)
    centre = np.vecdot(counts, values) / whole
    shifted = values - centre[:, None] * weights
    spread = np.sqrt(np.vecdot(counts * shifted, shifted))
    gap = np.maximum(centre - z * spread / whole, floor + (centre - floor) / 4)
    tilt = z / spread / (1 - z * shifted.min(axis=1) / spread)
    for _ in range(_MOST_STEPS):
        if not len(rows):
            break
        shifted = values - gap[:, None] * weights
        score, tilt, root = _normal_score(shifted, counts, tilt)
        pull = np.vecdot(counts, weights / (1 + tilt[:, None] * shifted))
        floor, ceiling = np.where(score > z, gap, floor), np.where(score > z, ceiling, gap)
        newton = gap + (score - z) * root / (np.where(tilt == 0, 1.0, tilt) * pull)
        gap = np.where((newton >= floor) & (newton <= ceiling), newton, (floor + ceiling) / 2)
        ends[rows] = gap
        open_ = (np.abs(score - z) > 1e-3) & (ceiling - floor > 1e-7 * spread)
        if not open_.all():
            rows, values, counts, weights = (a[open_] for a in (rows, values, counts, weights))
            gap, tilt, floor, ceiling, spread = (
                a[open_] for a in (gap, tilt, floor, ceiling, spread)
            )
    return ends


def _normal_score(values: Floats, counts: Floats, start: Floats) -> tuple[Floats, Floats, Floats]:
    """The z with P(sum E_g values_g <= 0) = P(Z > z), the saddlepoint, and z's leading term.

    Each row must hold both signs. K(t) = -sum log(1 + t values_g).
    """
    tilt, curvature = _saddlepoint(values, counts, start)
    exponent = np.vecdot(counts, np.log1p(tilt[:, None] * values))
    root = np.sign(tilt) * np.sqrt(2 * np.maximum(exponent, 0.0))
    near = np.abs(root) < _AT_THE_MEAN
    safe = np.where(near, 1.0, root)
    score = root + np.log(np.where(near, 1.0, tilt * np.sqrt(curvature) / safe)) / safe
    if near.any():
        standard = values[near] / np.sqrt(curvature[near])[:, None]
        score[near] -= np.vecdot(counts[near], standard**3) / 3
    return score, tilt, root


def _saddlepoint(values: Floats, counts: Floats, start: Floats) -> tuple[Floats, Floats]:
    """The root of K', and K'' there. K has a pole on each side; solved rows drop out."""
    solved = np.empty((2, len(values)))
    rows = np.arange(len(values))
    left, right = -1 / values.max(axis=1), -1 / values.min(axis=1)
    low, high = left, right
    t = np.minimum(np.maximum(start, 0.98 * left), 0.98 * right)
    for _ in range(_MOST_STEPS):
        ratios = t[:, None] * values
        ratios += 1
        np.divide(values, ratios, out=ratios)
        slope = np.vecdot(counts, ratios)
        curvature = np.vecdot(counts, np.square(ratios, out=ratios))
        solved[:, rows] = t, curvature
        tolerance = np.minimum(np.maximum(1e-4 * t * t * curvature, 1e-12), 1e-4)
        open_ = np.abs(slope) > np.sqrt(curvature) * tolerance
        if not (unsolved := np.count_nonzero(open_)):
            break
        rising = slope > 0
        low, high = np.where(rising, t, low), np.where(rising, high, t)
        # Newton's step, with the pole that lies ahead divided out so that it is never crossed.
        ahead = np.where(rising, right, left) - t
        newton = t + slope / (curvature + slope / ahead)
        newton = np.where((newton > low) & (newton < high), newton, (low + high) / 2)
        t = np.where(open_, newton, t)
        if unsolved < 0.6 * len(rows):
            rows, values, counts = rows[open_], values[open_], counts[open_]
            t, low, high, left, right = (a[open_] for a in (t, low, high, left, right))
    return solved[0], solved[1]
