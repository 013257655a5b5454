"""Two-sided p-values of the ideal bootstrap and the sign-flip test, with no resampling.

`values` and `counts` are (pairs, columns): each column stands for `count` units of one value.
Every pair gets a saddlepoint tail; those it cannot serve are then convolved.
"""

import numpy as np
from scipy.special import bdtr

from truescore.core.arrays import Bools, Floats, Ints
from truescore.stats import convolution, saddlepoint
from truescore.stats.convolution import SLACK

_FEW_EFFECTIVE_UNITS = 40
# Far under any corrected threshold, and near the rounding floor of a Fourier transform.
_DECISIVE = 1e-11


def bootstrap_p(values: Floats, counts: Floats, gap: Floats) -> Floats:
    """Twice the smaller tail at zero of gap + G draws from the centred `values`."""
    p = np.where(gap == 0, 1.0, 0.0)
    rows, values, counts, spread = _standardise(values, counts)
    if not len(rows):
        return p
    values *= np.where(gap[rows] > 0, -1.0, 1.0)[:, None]
    x = np.abs(gap[rows]) / spread
    origin, offsets = _offsets_from_centre(values, counts)
    step = lattice_step(offsets)

    tail = _bootstrap_upper_tail(values, counts, x, step, origin)
    smaller = tail.estimate
    if len(both := np.flatnonzero(smaller > 0.5)):
        lower = _bootstrap_upper_tail(
            -values[both], counts[both], -x[both], step[both], -origin[both]
        )
        smaller[both] = np.minimum(smaller[both], lower.estimate)

    known: dict[bytes, float] = {}
    for row in np.flatnonzero(_rough(values, offsets, counts, step, tail.bound, flips=False)):
        key = values[row].tobytes() + counts[row].tobytes() + x[row].tobytes()
        if key not in known:
            whole = convolution.bootstrap_distribution(values[row], counts[row], step[row], x[row])
            known[key] = whole.smaller_tail(x[row])
        smaller[row] = known[key] if known[key] > _DECISIVE else min(smaller[row], _DECISIVE)
    p[rows] = np.where(x == 0, 1.0, np.minimum(1.0, 2 * smaller))
    return p


def percentile_interval(
    values: Floats, counts: Floats, gap: Floats, alpha: float
) -> tuple[Floats, Floats]:
    """The central 1 - alpha interval of the ideal bootstrap."""
    ends = np.column_stack([gap, gap])
    rows, values, counts, spread = _standardise(values, counts)
    step = lattice_step(_offsets_from_centre(values, counts)[1])
    known: dict[bytes, tuple[float, float]] = {}
    for row, pair in enumerate(rows):
        x = -gap[pair] / spread[row]
        key = values[row].tobytes() + counts[row].tobytes() + x.tobytes()
        if key not in known:
            whole = convolution.bootstrap_distribution(values[row], counts[row], step[row], x)
            known[key] = whole.central_interval(alpha)
        # Measured from x, so that an end on zero is exactly zero.
        from_zero = np.array(known[key]) - x
        ends[pair] = np.where(np.abs(from_zero) < SLACK, 0.0, from_zero * spread[row])
    return ends[:, 0], ends[:, 1]


def sign_flip_p(values: Floats, counts: Floats) -> Floats:
    """P(|sum of the signed `values` under random signs| >= |their sum|)."""
    p = np.ones(len(values))
    rows, values, counts, _ = _standardise(values, counts)
    sizes = np.abs(values)
    wins, losses = (np.einsum("pk,pk->p", counts, side) for side in (values > 0, values < 0))
    # With one size of difference the test is McNemar's, and with one sign there is one way.
    one_size = (wins + losses) * sizes.max(axis=1, initial=0) ** 2 < 1 + 1e-10
    closed = one_size | (wins == 0) | (losses == 0)
    fewer, total = np.minimum(wins, losses)[closed], (wins + losses)[closed]
    p[rows[closed]] = np.minimum(1.0, 2 * bdtr(fewer, total.astype(np.intp), 0.5))

    x = np.abs(np.einsum("pk,pk->p", values, counts))
    open_ = ~closed & (x > SLACK)
    if open_.any():
        rows, values, sizes, counts, x = (a[open_] for a in (rows, values, sizes, counts, x))
        step = lattice_step(sizes)
        tail = saddlepoint.upper_tail(
            saddlepoint.sign_flip_cumulants, sizes, counts, x, 2 * step, np.zeros(len(x))
        )
        upper = np.maximum(tail.estimate, 0.5 ** (wins + losses)[open_])
        for row in np.flatnonzero(_rough(sizes, sizes, counts, step, tail.bound, flips=True)):
            exact = convolution.sign_flip_tail(values[row], counts[row], step[row])
            upper[row] = exact if exact > _DECISIVE else min(upper[row], _DECISIVE)
        p[rows] = np.minimum(1.0, 2 * upper)
    return p


def lattice_step(sizes: Floats) -> Floats:
    """Each row's greatest common divisor, by Euclid's method; 0 where it is too fine to matter."""
    steps = np.zeros(len(sizes))
    rows = np.arange(len(sizes))
    largest = sizes.max(axis=1, initial=0)
    step = sizes.min(axis=1, where=sizes > 1e-9 * largest[:, None], initial=np.inf)
    open_ = np.isfinite(step)
    while (open_ := open_ & (step > 2e-4 * largest)).any():
        rows, sizes, largest = rows[open_], sizes[open_], largest[open_]
        step = step[open_]
        remainder = np.abs(sizes - step[:, None] * np.round(sizes / step[:, None]))
        smaller = remainder.min(axis=1, where=remainder > 1e-6 * step[:, None], initial=np.inf)
        open_ = np.isfinite(smaller)
        # Dividing the largest value again sheds the rounding error that remainders gather.
        steps[rows[~open_]] = (largest / np.round(largest / step))[~open_]
        step = smaller
    return steps


def _standardise(values: Floats, counts: Floats) -> tuple[Ints, Floats, Floats, Floats]:
    """The rows that vary, with their values scaled to a sum of variance one."""
    spread = np.sqrt(np.einsum("pk,pk,pk->p", counts, values, values))
    rows = np.flatnonzero(spread > 0)
    counts, spread = counts[rows], spread[rows]
    return rows, np.where(counts > 0, values[rows], 0.0) / spread[:, None], counts, spread


def _offsets_from_centre(values: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """The value nearest the mean, and each value's distance from it."""
    nearest = np.where(counts > 0, np.abs(values), np.inf).argmin(axis=1)
    origin = values[np.arange(len(values)), nearest]
    return origin, np.where(counts > 0, np.abs(values - origin[:, None]), 0.0)


def _bootstrap_upper_tail(
    values: Floats, counts: Floats, x: Floats, step: Floats, origin: Floats
) -> saddlepoint.Tail:
    draws = counts[0].sum()
    safe_step = np.where(step > 0, step, 1.0)
    next_point = draws * origin + safe_step * np.ceil((x - draws * origin) / safe_step - 1e-6)
    x = np.where(step > 0, next_point, x)

    top = values.max(axis=1)
    at_top = np.einsum("pk,pk->p", counts, values >= top[:, None] - SLACK / draws)
    all_at_top = (at_top / draws) ** draws
    margin = 1e-9 * draws * top
    estimate = np.where(x > draws * top + margin, 0.0, all_at_top)
    bound = np.zeros(len(x))  # the edges are exact, so nothing there needs refining
    at_bottom = x <= draws * values.min(axis=1) + margin
    estimate[at_bottom] = 1.0
    inside = (x < draws * top - margin) & ~at_bottom
    if inside.any():
        values, counts = values[inside], counts[inside]
        skew = np.einsum("pk,pk,pk->p", counts * values, values, values)
        tail = saddlepoint.upper_tail(
            saddlepoint.bootstrap_cumulants, values, counts, x[inside], step[inside], skew
        )
        estimate[inside] = np.maximum(tail.estimate, all_at_top[inside])
        bound[inside] = tail.bound
    return saddlepoint.Tail(estimate, bound)


def _rough(
    values: Floats, offsets: Floats, counts: Floats, step: Floats, bound: Floats, *, flips: bool
) -> Bools:
    """Rows whose sum is too lumpy for a smooth tail: few units carry it, or it nears a lattice."""
    rough = np.zeros(len(values), dtype=bool)
    rows = np.flatnonzero(bound > _DECISIVE)
    values, offsets, counts, step = values[rows], offsets[rows], counts[rows], step[rows]
    squares = values * values
    lumpy = np.einsum("pk,pk,pk->p", counts, squares, squares) > 1 / _FEW_EFFECTIVE_UNITS

    commonest = offsets[np.arange(len(rows)), (counts * offsets**2).argmax(axis=1)]
    smallest = offsets.min(axis=1, where=offsets > commonest[:, None] / 20, initial=np.inf)
    for spacing in (commonest, commonest / 2, commonest / 3, smallest):
        # Lumps this far apart move a tail by about their spacing times their sharpness.
        look = np.flatnonzero(~lumpy & (spacing > 1.001 * step) & (spacing > 0.004))
        angle = np.pi * values[look] / spacing[look, None]
        if flips:
            log_size = np.log(np.abs(np.cos(angle)) + 1e-300)
            sharpness = np.exp(np.einsum("pk,pk->p", counts[look], log_size))
        else:
            draws = counts[look].sum(axis=1)
            wave = np.einsum("pk,pk->p", counts[look], np.exp(2j * angle))
            sharpness = (np.abs(wave) / draws) ** draws
        lumpy[look] = sharpness * spacing[look] > 0.004
    rough[rows] = lumpy
    return rough
