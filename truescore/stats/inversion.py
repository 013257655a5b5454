"""Tails of lumpy sums by Fourier inversion along a line through the saddlepoint, many at once.

P(S >= x) = exp(K(s) - s x) / 2 pi * integral of phi(t) exp(-i t x) / (s + i t) dt, where phi is
the characteristic function of S tilted by s. The trapezoid rule with step 2 pi / L errs only by
the mass that lies L away from x (Abate and Whitt 1992). `values` and `counts` are as in
`saddlepoint`.
"""

import numpy as np

from truescore.core.arrays import Floats
from truescore.stats.tilted import TiltedSum, cis

_LEAST_TILT = 0.5
_BLOCK = 4  # frequencies taken between two looks at whether phi has died
_MOST_FREQUENCIES = 400
_PASS_CELLS = 8_000  # frequencies times columns times pairs, below which a pass is all fixed cost
_MOST_EXACT_WORK = 30_000  # frequencies times columns; past it one FFT is quicker
# Minus the log of the mass that may lie a period away.
_NEGLIGIBLE_IF_EXACT, _NEGLIGIBLE_IF_SMOOTH = 32.0, 9.0
# phi has died when its share of the tail is this small, and this much mixing holds for some
# octaves more. Both were set by comparison with convolution on a very fine grid.
_DEAD, _MIXED, _OCTAVES = 1e-3, 3.0, 3


def upper_tail(
    kind: type[TiltedSum],
    values: Floats,
    counts: Floats,
    x: Floats,
    step: Floats,
    saddlepoint: Floats,
    suspects: Floats | None,
) -> Floats:
    """Invert the characteristic function for an upper tail (Abate and Whitt 1992).

    On a coarse lattice every frequency is taken, and the tail is exact. Otherwise the integral
    stops where phi has died, unless it revives at a suspect spacing.

    Args:
        kind: `Resampled` or `Flipped`.
        values, counts: (pairs, columns) standardised values, and how many units have each.
        x: (pairs,) thresholds, on the lattice.
        step: (pairs,) the lattice's spacing; 0 for none.
        saddlepoint: (pairs,) from `saddlepoint.upper_tail`.
        suspects: (spacings, pairs) at which lumps may lie. None asks for exact tails only.

    Returns:
        (pairs,) P(sum >= x); NaN where it is not settled.
    """
    tilt = np.maximum(saddlepoint, _LEAST_TILT)
    tilted = kind(values, counts, tilt)
    log_bound = tilted.log_mgf - tilt * x
    largest = np.abs(values).max(axis=1)

    def period_for(negligible: float) -> Floats:
        def radius(variance: Floats | float) -> Floats:  # Bernstein
            jump = negligible * largest / 3
            return np.asarray(jump + np.sqrt(jump**2 + 2 * negligible * variance))

        below = np.minimum(x + radius(1.0), (negligible - log_bound) / tilt)
        return np.asarray(np.maximum(tilted.mean - x + radius(tilted.variance), below))

    spacing = np.maximum(step, 1e-12)
    last = np.ceil(period_for(_NEGLIGIBLE_IF_EXACT) / spacing / 2)
    exact = last <= min(_MOST_FREQUENCIES, _MOST_EXACT_WORK / values.shape[1])
    last = np.where(exact, last, np.ceil(period_for(_NEGLIGIBLE_IF_SMOOTH) / spacing / 2))
    period = (2 * last + 1) * spacing

    plateau = np.zeros(len(x)) if suspects is None else tilted.plateau()
    rows = np.flatnonzero(exact | (plateau > 1.3 * _MIXED))
    integral, reached = np.full((2, len(x)), np.nan)
    integral[rows], reached[rows] = _integrate(
        tilted.among(rows), np.array([x, tilt, spacing, period, last, exact])[:, rows]
    )
    # Near a lattice, phi revives at every multiple of one frequency: try the first not reached.
    if suspects is not None and len(cut := np.flatnonzero(np.isfinite(reached))):
        part = tilted.among(cut)
        least = np.minimum(
            plateau[cut] / 2, np.minimum(0.7 * part.mixing(reached[cut]), 1.5 * _MIXED)
        )
        first = 2 * np.pi / suspects[:, cut]
        t = first * np.ceil(reached[cut] / np.maximum(first, 1e-9))
        new = (t > 0) & (t * step[cut] < np.pi + 1e-6)  # a true lattice is allowed for
        integral[cut[(new & (part.mixing(t) < least)).any(axis=0)]] = np.nan
    # The rule also counts the whole mass once for each period below x.
    below = np.exp(-tilt * period)
    return np.asarray(np.exp(log_bound) * integral / period - below / (1 - below))


def _integrate(tilted: TiltedSum, plan: Floats) -> tuple[Floats, Floats]:
    """The trapezoid sum, and the frequency at which it was cut short (infinite if it was not).

    `plan` has a column for each pair. Settled pairs drop out.
    """
    integral, reached = np.full((2, plan.shape[1]), np.nan)
    rows = np.arange(plan.shape[1])
    x, tilt, spacing, period, last, exact = plan
    total, open_ = spacing / -np.expm1(-spacing * tilt), np.ones(len(rows), dtype=bool)
    turn = cis(tilted.values * (2 * np.pi / period))
    turned, taken = tilted.chances, 0
    while len(rows) and taken < _MOST_FREQUENCIES:
        # Few pairs take several blocks at once, and each stops at the first that settles it.
        wanted = min(_PASS_CELLS // turn.size, taken + 8 * _BLOCK, _MOST_FREQUENCIES - taken)
        index = taken + np.arange(1, max(1, wanted // _BLOCK) * _BLOCK + 1).reshape(-1, _BLOCK, 1)
        taken += index.size
        powers = np.empty((index.size, *turn.shape), dtype=complex)
        for power in powers:
            turned = np.multiply(turned, turn, out=power)
        turned, t = turned.copy(), index * (2 * np.pi / period)
        phi = tilted.characteristic(powers).reshape(t.shape)
        kernel = spacing / -np.expm1(-spacing * (tilt + 1j * t))
        terms = (phi * cis(-t * x) * kernel).real * (index <= last)
        totals = total + 2 * terms.sum(axis=1).cumsum(axis=0)

        total, t, whole = totals[-1], t[:, -1], index[:, -1] >= last
        dead = (np.abs(phi).max(axis=1) * (tilt + 1) < _DEAD * t) & (exact == 0)
        for octave in range(_OCTAVES):
            if dead.any():
                dead &= tilted.mixing(t * 2**octave) > _MIXED
        settled = whole | dead
        (done,) = (open_ & settled.any(axis=0)).nonzero()
        at = settled[:, done].argmax(axis=0), done
        integral[rows[done]], reached[rows[done]] = totals[at], np.where(whole, np.inf, t)[at]
        open_[done] = False
        if len(kept := open_.nonzero()[0]) < 0.75 * len(rows):
            tilted = tilted.among(kept)
            rows, total, open_, plan = rows[kept], total[kept], open_[kept], plan[:, kept]
            turn, turned = turn.take(kept, axis=1), turned.take(kept, axis=1)
            x, tilt, spacing, period, last, exact = plan
    return integral, reached
