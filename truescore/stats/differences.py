"""Every pair's unit differences, with equal values collapsed to counts."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from truescore.core.arrays import Bools, Floats, Ints
from truescore.stats.design import Design, rounding_noise

_MOST_LEVELS = 11
_BATCH_CELLS = 130_000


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
    # Pairs with equal counts have equal tails: one of each kind, and each pair's kind.
    distinct: Ints | slice
    kind: Ints | slice


def pair_differences(scores: Floats, design: Design, judges: int) -> Iterator[Differences]:
    """All pairs a < b within each table, in batches that bound memory.

    The rows of `scores` are one table of `judges` rows after another.
    """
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
    coded = _level_codes(scores, levels).reshape(-1, judges, scores.shape[1])
    codes = [coded.take(group, axis=2) for group in groups]
    units = np.concatenate([np.repeat(design.unit[firsts], len(gaps)), np.flatnonzero(listed)])
    inflation, unit_weights = design.inflation[units], design.unit_weights[units]

    for tables, left, right, i, j in _tiles(len(coded), judges, len(inflation), bool(groups)):
        starts = judges * np.arange(len(coded))[tables, None]
        a, b = (starts + left.start + i).ravel(), (starts + right.start + j).ravel()
        counts = np.zeros((len(a), len(groups), len(gaps)))
        for index, code in enumerate(codes):
            _tally(counts[:, index], code[tables, left], code[tables, right], i, j, gap_of)
        distinct, kind = _kinds(counts, listed)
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
            distinct=distinct,
            kind=kind,
        )


def _few_levels(scores: Floats) -> Floats:
    """The distinct scores, or none if there are many. Sorting them all would be slow."""
    levels = np.empty(0)
    for row in [scores[:1, :200], *np.array_split(scores, max(1, scores.size // 100_000))]:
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


def _tiles(
    tables: int, judges: int, columns: int, tallied: bool
) -> Iterator[tuple[slice, slice, slice, Ints, Ints]]:
    """Some tables, two ranges of their rows, and the pairs between those."""
    # Matrix products like large tiles; everything else likes the processor's cache.
    pairs = max(1, (3 if tallied else 1) * _BATCH_CELLS // columns)
    if together := pairs // max(1, judges * (judges - 1) // 2):
        i, j = np.triu_indices(judges, 1)
        for first in range(0, tables if len(i) else 0, together):
            yield slice(first, first + together), slice(0, judges), slice(0, judges), i, j
        return
    side = int(np.sqrt(pairs))
    for table, top in product(range(tables), range(0, judges, side)):
        for left in range(top, judges, side):
            rows = np.arange(top, min(top + side, judges))
            others = np.arange(left, min(left + side, judges))
            i, j = np.nonzero(rows[:, None] < others)
            if len(i):
                yield (
                    slice(table, table + 1),
                    slice(top, top + side),
                    slice(left, left + side),
                    i,
                    j,
                )


def _tally(
    counts: Floats,
    left: NDArray[np.uint8],
    right: NDArray[np.uint8],
    i: Ints,
    j: Ints,
    gap_of: Ints,
) -> None:
    """Count each pair's examples by difference: one matrix product for each two levels."""
    exact = np.float32 if left.shape[2] < 2**24 else np.float64
    at_level = [(right == level).astype(exact).mT for level in range(len(gap_of))]
    for first in range(len(gap_of)):
        here = (left == first).astype(exact)
        for second, there in enumerate(at_level):
            if first != second:
                counts[:, gap_of[first, second]] += (here @ there)[:, i, j].ravel()
    counts[:, gap_of[0, 0]] += left.shape[2] - counts.sum(axis=1)


def _kinds(counts: Floats, listed: Bools) -> tuple[Ints | slice, Ints | slice]:
    """Worth finding only where a few counts say everything about a pair."""
    if listed.any() or counts[0].size * np.log2(counts[0].sum() + 1) > 52:
        return slice(None), slice(None)
    key = counts.reshape(len(counts), -1) @ (counts[0].sum() + 1) ** np.arange(counts[0].size)
    return np.unique(key, return_index=True, return_inverse=True)[1:]


def _denoise(values: Floats, noise: Floats) -> Floats:
    values[np.abs(values) <= noise] = 0.0
    return values


def _join(collapsed: Floats, listed: Floats) -> Floats:
    if not collapsed.size:
        return listed
    return np.hstack([collapsed.reshape(len(listed), -1), listed])
