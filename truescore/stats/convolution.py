"""The whole distribution of one pair's sum, by enumeration or on a grid.

Used where the saddlepoint is unreliable, and for percentile intervals. Values are standardised:
scaled so that their sum has mean 0 and variance 1.
"""

import math
from dataclasses import dataclass
from functools import cache
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from truescore.core.arrays import Floats, Ints

SLACK = 1e-9  # sums this close to a threshold are on it
_MOST_ENUMERATED_DRAWS = 8
_MOST_ENUMERATED_SUMS = 40_000
_MOST_HALF_SUMS = 1500
_MOST_COUNTED_UNITS = 1000  # 2 to this power still fits a float
_NEGLIGIBLE = 36.0  # minus the log of the mass that may fall outside the grid
_FINE_GRID = 2**14
_MOST_SUMMED_WAVES = 48  # past it an FFT is quicker
_Sums = tuple[Floats, Floats]  # every sum of some units under random signs, and its chance


@dataclass(frozen=True)
class Distribution:
    """A discrete distribution: its points, and the probability of each."""

    support: Floats  # ascending
    mass: Floats

    def central_interval(self, alpha: float) -> tuple[float, float]:
        """The equal-tailed interval.

        Args:
            alpha: One minus the confidence level.

        Returns:
            The points at which the mass from either end first reaches alpha/2.
        """
        low = np.argmax(np.cumsum(self.mass) >= alpha / 2)
        high = np.argmax(np.cumsum(self.mass[::-1]) >= alpha / 2)
        return float(self.support[low]), float(self.support[-1 - high])


def bootstrap_distribution(values: Floats, counts: Floats, step: float, x: float) -> Distribution:
    """The distribution of the sum of G draws with replacement.

    Args:
        values, counts: (columns,) standardised values, and how many units have each.
        step: The spacing of their lattice; 0 for none.
        x: A point at which any atom must stay exactly.

    Returns:
        Exact for a few draws or on a coarse lattice; else on a fine grid.
    """
    values, counts = values[counts > 0], counts[counts > 0]
    draws = round(counts.sum())
    if draws <= _MOST_ENUMERATED_DRAWS:
        patterns, mass = _resampling_patterns(draws)
        sums = patterns @ np.repeat(values, counts.astype(np.intp))
        order = np.argsort(sums)
        return Distribution(sums[order], mass[order])

    grid = _Grid.of(values, counts, step, x)
    spectrum = np.append(1.0, _power(grid.spectrum(), draws))
    mass = np.roll(np.fft.irfft(spectrum, grid.size), -grid.first)
    return Distribution(grid.origin + (grid.first + np.arange(grid.size)) * grid.step, mass)


def bootstrap_tail(values: Floats, counts: Floats, step: float, x: float) -> float:
    """The upper tail of the sum of G draws with replacement.

    Args:
        values, counts: (columns,) standardised values, and how many units have each.
        step: The spacing of their lattice; 0 for none.
        x: The threshold.

    Returns:
        P(sum >= x).
    """
    draws = round(counts.sum())
    if draws <= _MOST_ENUMERATED_DRAWS:
        whole = bootstrap_distribution(values, counts, step, x)
        return float(whole.mass[np.searchsorted(whole.support, x - SLACK) :].sum())
    grid = _Grid.of(values[counts > 0], counts[counts > 0], step, x)
    end = grid.first + grid.size
    start = min(max(math.ceil((x - SLACK - grid.origin) / grid.step), grid.first), end)
    # Each frequency's share of the mass from `start` to `end` is a geometric series.
    terms = _power(grid.spectrum(), draws) * _series_factors(grid.size)
    coarse, fine = _waves(-np.array([start, end]), grid.size)
    from_start, from_end = ((terms.reshape(len(coarse), -1) @ fine.T) * coarse).sum(axis=0).real
    return float(end - start + from_start - from_end) / grid.size


@dataclass(frozen=True)
class _Grid:
    """The sum lies at `origin + step * k`, for `size` whole numbers k from `first`."""

    origin: float
    step: float
    first: int
    size: int
    points: Ints  # where one draw may fall, modulo `size`
    shares: Floats  # and its chance of each

    @classmethod
    def of(cls, values: Floats, counts: Floats, step: float, x: float) -> "_Grid":
        draws, least, most = round(counts.sum()), float(values.min()), float(values.max())
        radius = math.sqrt(2 * _NEGLIGIBLE) + 2 / 3 * _NEGLIGIBLE * max(most, -least)  # Bernstein
        low, high = max(-radius, draws * least), min(radius, draws * most)
        fine = _power_of_two(max(_FINE_GRID, 400 * math.sqrt(draws)))
        if step > 0 and (high - low) / step < 4 * fine:
            size, origin = _power_of_two((high - low) / step + 4), values[0]
            position = np.round((values - origin) / step)
        else:
            size, origin = fine, x / draws
            step = (high - low) / (0.9 * size)
            position = (values - origin) / step
        # Sharing a value between its two neighbours keeps the mean exact.
        floor = np.floor(position).astype(np.intp)
        upper = (position - floor) * counts
        points, shares = _tally(
            np.concatenate([floor, floor + 1]) % size, np.concatenate([counts - upper, upper])
        )
        first = round(((low + high) / 2 - draws * origin) / step) - size // 2
        return cls(draws * origin, step, first, size, points, shares / draws)

    def spectrum(self) -> NDArray[np.complex128]:
        """Of one draw, at the frequencies 1 to size/2."""
        if len(self.points) > _MOST_SUMMED_WAVES:
            return np.fft.rfft(np.bincount(self.points, self.shares, self.size))[1:]
        coarse, fine = _waves(self.points, self.size)
        return np.ravel((coarse * self.shares) @ fine)


def _waves(points: Ints, size: int) -> tuple[NDArray[np.complex128], NDArray[np.complex128]]:
    """exp(-2 pi i k point / size) for k from 1 to size/2, as a coarse factor times a fine one.

    They are (rows, points) and (points, columns), and k runs along one row after another.
    """
    columns = 1 << (size.bit_length() - 1) // 2
    coarse = np.arange(0, size // 2, columns)[:, None] * points
    fine = points[:, None] * np.arange(1, columns + 1)
    return _roots(size).take(coarse & (size - 1)), _roots(size).take(fine & (size - 1))


def _tally(keys: NDArray[Any], counts: Floats) -> tuple[NDArray[Any], Floats]:
    """The distinct keys in order, and the total count of each."""
    order = keys.argsort()
    keys, is_new = keys[order], np.ones(len(keys), dtype=bool)
    np.not_equal(keys[1:], keys[:-1], out=is_new[1:])
    (starts,) = is_new.nonzero()
    return keys[starts], np.add.reduceat(counts[order], starts)


def sign_flip_tail(values: Floats, counts: Floats, step: float) -> float:
    """The upper tail of a sum under random signs.

    Args:
        values, counts: (columns,) standardised signed values, and how many units have each.
        step: The spacing of their lattice; 0 for none.

    Returns:
        P(sum >= |observed sum|), which is one-sided.
    """
    used = (counts > 0) & (values != 0)
    values, counts = values[used], counts[used]
    sizes, repeats = _tally(np.abs(values).round(13), counts)
    if np.log(repeats + 1).sum() <= np.log(_MOST_ENUMERATED_SUMS):
        return _enumerated_tail(sizes, repeats, abs(values @ counts) - SLACK)

    width = 2 * min(np.sqrt(2 * _NEGLIGIBLE), sizes @ repeats)  # Hoeffding
    # Rounding errors add up across copies of one value, and mostly cancel across distinct ones.
    resolution = 4000 if repeats.max() > 8 else 800
    fine = _power_of_two(max(_FINE_GRID, resolution * np.sqrt(min(repeats.sum(), 4000))))
    if step > 0 and width / step < 4 * fine:
        points = _power_of_two(width / step + 4)
    else:
        points, step = fine, width / (0.9 * fine)
    # Rounding is odd, so this is the exact test of the rounded data.
    rounded = np.round(values / step).astype(np.intp)
    observed = abs(round(rounded @ counts))
    multiples, repeats = _tally(np.abs(rounded), counts)
    if np.log(repeats + 1).sum() <= 2 * np.log(_MOST_HALF_SUMS):
        return _enumerated_tail(multiples.astype(float), repeats, observed - 0.5)
    flippable = round(multiples @ repeats - observed) // 2
    # Counting goes unit by unit, so the commonest sizes are enumerated instead.
    halves, rest = _two_halves(multiples.astype(float), repeats, points / 4, fewest_repeats=3)
    if repeats[rest].sum() <= min(_MOST_COUNTED_UNITS, 100 * points / (flippable + 3000)):
        units = np.repeat(multiples[rest], repeats[rest].astype(np.intp))
        return _counted_tail(halves, units, flippable)
    return _transformed_tail(multiples, repeats, observed, points)


def _counted_tail(halves: list[_Sums], multiples: Ints, flippable: int) -> float:
    """The chance that the units given a minus sign, the halves' too, do not pass `flippable`."""
    (first, mass), (last, last_mass) = (
        (((sums.max() - sums) / 2).astype(np.intp), chances) for sums, chances in halves
    )
    ways = np.bincount(first, mass, flippable + 1)[: flippable + 1]
    for size in multiples[(multiples > 0) & (multiples <= flippable)].tolist():
        ways[size:] += ways[:-size].copy()
    fits = last <= flippable
    total = last_mass[fits] @ np.cumsum(ways)[flippable - last[fits]]
    return float(np.ldexp(total, -np.count_nonzero(multiples)))


def _transformed_tail(multiples: Ints, repeats: Floats, observed: int, points: int) -> float:
    frequency, product = np.arange(points // 2 + 1), np.ones(points // 2 + 1)
    waiting = np.argsort(-repeats * multiples**2)
    while len(waiting):
        batch, waiting = np.split(waiting, [max(4, 20_000 // len(frequency))])
        factors = _cosines(points).take(np.outer(multiples[batch], frequency) & (points - 1))
        for at in np.flatnonzero(repeats[batch] > 1):
            factors[at] = _power(factors[at], round(repeats[batch[at]]))
        product *= factors.prod(axis=0)
        # Most frequencies die within a few dozen factors, and need no more.
        alive = np.abs(product) > 1e-15
        frequency, product = frequency[alive], product[alive]
    spectrum = np.zeros(points // 2 + 1)
    spectrum[frequency] = product
    return float(np.fft.irfft(spectrum, points)[observed : points // 2].sum())


def _two_halves(
    sizes: Floats, repeats: Floats, most: float, fewest_repeats: int = 1
) -> tuple[list[_Sums], Ints]:
    """The signed sums of two groups of sizes, up to `most` in each; and the sizes left over."""
    halves, waiting = [(np.zeros(1), np.ones(1))] * 2, np.argsort(-repeats)
    in_order = zip(sizes[waiting].tolist(), repeats[waiting].tolist(), strict=True)
    for done, (size, units) in enumerate(in_order):
        (sums, mass), other = halves if len(halves[0][0]) <= len(halves[1][0]) else halves[::-1]
        if units < fewest_repeats or len(sums) * (units + 1) > most:
            return halves, waiting[done:]
        net, chance = _net_signs(round(units))
        halves = [((size * net[:, None] + sums).ravel(), (chance[:, None] * mass).ravel()), other]
    return halves, waiting[:0]


def _enumerated_tail(sizes: Floats, repeats: Floats, x: float) -> float:
    """Every sum of half the sizes meets the sorted sums of the other half."""
    (sums, mass), (others, other_mass) = _two_halves(sizes, repeats, np.inf)[0]
    order = np.argsort(-others)
    at_least = np.append(0.0, np.cumsum(other_mass[order]))
    return float(mass @ at_least[np.searchsorted(-others[order], sums - x, side="right")])


def _power(values: NDArray[Any], exponent: int) -> NDArray[Any]:
    """By squaring: numpy's own power is very slow on negative and complex values."""
    if exponent == 1:
        return values
    result: NDArray[Any] = values * values
    for at, digit in enumerate(f"{exponent:b}"[1:]):
        if at:
            result *= result
        if digit == "1":
            result *= values
    return result


def _power_of_two(at_least: float) -> int:
    return 1 << math.ceil(math.log2(at_least))


@cache
def _cosines(points: int) -> Floats:
    return np.cos(2 * np.pi * np.arange(points) / points)


@cache
def _roots(size: int) -> NDArray[np.complex128]:
    return np.exp(-2j * np.pi * np.fft.fftfreq(size))


@cache
def _series_factors(size: int) -> NDArray[np.complex128]:
    """2 / (1 - exp(2 pi i k / size)) for k from 1 to size/2; the last has no mirror image."""
    return np.append(1 + 1j / np.tan(np.pi * np.arange(1, size // 2) / size), 0.5)


@cache
def _net_signs(units: int) -> tuple[Floats, Floats]:
    plus = np.arange(units + 1.0)
    ways = (
        scipy.special.gammaln(units + 1)
        - scipy.special.gammaln(plus + 1)
        - scipy.special.gammaln(units - plus + 1)
    )
    return 2 * plus - units, np.exp(ways - units * np.log(2))


@cache
def _resampling_patterns(draws: int) -> tuple[Floats, Floats]:
    """Every way that the draws can fall on the units, and its probability."""
    picks = np.array(list(combinations_with_replacement(range(draws), draws)))
    patterns = (picks[:, :, None] == np.arange(draws)).sum(axis=1).astype(float)
    ways = scipy.special.gammaln(draws + 1) - scipy.special.gammaln(patterns + 1).sum(axis=1)
    return patterns, np.exp(ways - draws * np.log(draws))
