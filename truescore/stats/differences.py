"""Every pair's unit differences, with equal values collapsed to counts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from truescore.core.arrays import Floats, Ints
from truescore.stats.design import Design, rounding_noise

_MOST_LEVELS = 11
_BATCH_CELLS = 400_000


@dataclass(frozen=True)
class Differences:
    """A batch of pairs. A column stands for `counts` units that share one value."""

    a: Ints
    b: Ints
    weighted: Floats  # (pairs, columns) d_g, for the sign-flip test
    centred: Floats  # (pairs, columns) u_g, for the bootstrap and the variance
    counts: Floats  # (pairs, columns)
    inflation: Floats  # (columns,)
    unit_weights: Floats  # (columns,)


def pair_differences(scores: Floats, design: Design) -> Iterator[Differences]:
    """All pairs a < b of the rows of (J, n) scores, in batches that bound memory."""
    levels = _few_levels(scores)
    gaps, gap_of = _distinct_gaps(levels)
    alone = np.bincount(design.unit)[design.unit] == 1
    members = (np.flatnonzero(alone & (design.stratum == s)) for s in np.unique(design.stratum))
    groups = [group for group in members if len(group) > len(gaps)] if len(levels) else []

    listed = np.ones(design.units, dtype=bool)
    for group in groups:
        listed[design.unit[group]] = False
    weighted = centred = np.empty((len(scores), 0))
    if listed.any():
        weighted = design.by_unit(scores * design.weights)[:, listed]
        centred = design.by_unit(design.contributions(scores))[:, listed]
    noise, unit_noise = rounding_noise(scores), rounding_noise(weighted)

    firsts = np.array([group[0] for group in groups], dtype=np.intp)
    group_weights = design.weights[firsts][:, None]
    centres = design.centres(scores)[:, design.stratum[firsts]]
    codes = [_level_codes(scores[:, group], levels) for group in groups]
    units = np.concatenate([np.repeat(design.unit[firsts], len(gaps)), np.flatnonzero(listed)])
    inflation, unit_weights = design.inflation[units], design.unit_weights[units]

    for left, right, i, j in _tiles(len(scores), len(inflation)):
        a, b = i + left.start, j + right.start
        counts = np.zeros((len(a), len(groups), len(gaps)))
        for index, code in enumerate(codes):
            _tally(counts[:, index], code[left], code[right], i, j, gap_of.reshape(len(levels), -1))
        deviations = gaps - (centres[a] - centres[b])[:, :, None]
        _denoise(deviations, (noise[a] + noise[b])[:, None, None])
        pair_noise = (unit_noise[a] + unit_noise[b])[:, None]
        collapsed = np.broadcast_to(group_weights * gaps, counts.shape)
        yield Differences(
            a=a,
            b=b,
            weighted=_join(collapsed, _denoise(weighted[a] - weighted[b], pair_noise)),
            centred=_join(
                group_weights * deviations, _denoise(centred[a] - centred[b], pair_noise)
            ),
            counts=_join(counts, np.ones((len(a), weighted.shape[1]))),
            inflation=inflation,
            unit_weights=unit_weights,
        )


def _few_levels(scores: Floats) -> Floats:
    """The distinct scores, or none if there are many. Sorting them all would be slow."""
    levels = np.empty(0)
    for row in np.array_split(scores, max(1, scores.size // 100_000)):
        unseen = row[~np.isin(row, levels)]
        levels = np.union1d(levels, unseen)
        if len(levels) > _MOST_LEVELS:
            return np.empty(0)
    return levels


def _distinct_gaps(levels: Floats) -> tuple[Floats, Ints]:
    """The differences between levels, and which each two make. Rounding tells none apart."""
    noise = rounding_noise(levels[:, None])
    digits, exponent = np.frexp(_denoise(levels[:, None] - levels, noise[:, None] + noise))
    return np.unique(np.ldexp(np.round(digits * 2.0**45), exponent - 45), return_inverse=True)


def _level_codes(scores: Floats, levels: Floats) -> NDArray[np.uint8]:
    codes = np.zeros(scores.shape, dtype=np.uint8)
    for level in levels[1:]:
        codes += scores >= level
    return codes


def _tiles(judges: int, columns: int) -> Iterator[tuple[slice, slice, Ints, Ints]]:
    side = max(1, int(np.sqrt(_BATCH_CELLS / columns)))
    for top in range(0, judges, side):
        for left in range(top, judges, side):
            rows = np.arange(top, min(top + side, judges))
            others = np.arange(left, min(left + side, judges))
            i, j = np.nonzero(rows[:, None] < others)
            if len(i):
                yield slice(top, top + side), slice(left, left + side), i, j


def _tally(
    counts: Floats,
    left: NDArray[np.uint8],
    right: NDArray[np.uint8],
    i: Ints,
    j: Ints,
    gap_of: Ints,
) -> None:
    """Count each pair's examples by difference: one matrix product for each two levels."""
    exact = np.float32 if left.shape[1] < 2**24 else np.float64
    at_level = [(right == level).astype(exact) for level in range(len(gap_of))]
    for first in range(len(gap_of)):
        here = (left == first).astype(exact)
        for second, there in enumerate(at_level):
            if first != second:
                counts[:, gap_of[first, second]] += (here @ there.T)[i, j]
    counts[:, gap_of[0, 0]] += left.shape[1] - counts.sum(axis=1)


def _denoise(values: Floats, noise: Floats) -> Floats:
    values[np.abs(values) <= noise] = 0.0
    return values


def _join(collapsed: Floats, listed: Floats) -> Floats:
    if not collapsed.size:
        return listed
    return np.hstack([collapsed.reshape(len(listed), -1), listed])
