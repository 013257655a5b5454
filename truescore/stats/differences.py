"""Every pair's unit differences, with equal values collapsed to counts."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from truescore.core.arrays import Floats, Ints
from truescore.stats.design import Design, rounding_noise

_MOST_LEVELS = 11
_BATCH_CELLS = 130_000


@dataclass(frozen=True)
class Differences:
    """A batch of pairs. A column stands for `counts` units that share one value."""

    pairs: slice  # of those asked for
    weighted: Floats  # (pairs, columns) d_g, for the sign-flip test
    centred: Floats  # (pairs, columns) u_g, for the bootstrap and the variance
    counts: Floats  # (pairs, columns)
    inflation: Floats  # (columns,)
    unit_weights: Floats  # (columns,)
    key: Floats | None  # equal for pairs with equal differences, where a few counts say all


def pair_differences(scores: Floats, design: Design, a: Ints, b: Ints) -> Iterator[Differences]:
    """Subtract rows unit by unit, and count the units that share a value.

    Args:
        scores: (J, n) judges by examples.
        design: How the examples are weighed and grouped.
        a, b: (pairs,) rows; each difference is a's minus b's.

    Yields:
        Consecutive batches of the pairs, small enough to bound memory.
    """
    levels = _few_levels(scores)
    gaps, gap_of, groups = np.empty(0), np.empty(0, dtype=np.intp), []
    if len(levels):
        gaps, gap_of = _distinct_gaps(levels)
        groups = _countable_groups(design, len(gaps))
    listed = np.ones(design.units, dtype=bool)
    for group in groups:
        listed[design.unit[group]] = False
    weighted = centred = np.empty((len(scores), 0))
    if listed.any():
        weighted = design.by_unit(scores * design.weights).compress(listed, axis=1)
        centred = design.by_unit(design.contributions(scores)).compress(listed, axis=1)
    noise, unit_noise = rounding_noise(scores), rounding_noise(weighted)

    firsts = np.array([group[0] for group in groups], dtype=np.intp)
    units = np.concatenate([np.repeat(design.unit[firsts], len(gaps)), np.flatnonzero(listed)])
    if groups:
        weights, steps = design.weights[firsts].repeat(len(gaps)), np.tile(gaps, len(groups))
        centres = design.centres(scores).take(design.stratum[firsts].repeat(len(gaps)), axis=1)
        bits = _Bits.of(scores, levels, groups)
    few_counts = not listed.any() and len(units) * np.log2(design.units + 1) < 52

    size = max(1, _BATCH_CELLS // len(units))
    for start in range(0, len(a), size):
        pairs = slice(start, start + size)
        i, j = a[pairs], b[pairs]
        kinds = []
        if groups:
            counts = bits.tally(i, j, gap_of)
            deviations = _denoise(steps - (centres[i] - centres[j]), (noise[i] + noise[j])[:, None])
            deviations *= weights
            kinds.append([np.tile(weights * steps, (len(i), 1)), deviations, counts])
        if weighted.shape[1]:
            pair_noise = (unit_noise[i] + unit_noise[j])[:, None]
            apart = [_denoise(each[i] - each[j], pair_noise) for each in (weighted, centred)]
            kinds.append([*apart, np.ones(apart[0].shape)])
        columns = list(map(np.hstack, zip(*kinds, strict=True))) if kinds[1:] else kinds[0]
        yield Differences(
            pairs=pairs,
            weighted=columns[0],
            centred=columns[1],
            counts=columns[2],
            inflation=design.inflation[units],
            unit_weights=design.unit_weights[units],
            key=columns[2] @ (design.units + 1.0) ** np.arange(len(units)) if few_counts else None,
        )


@dataclass(frozen=True)
class _Bits:
    """Which examples lie at each level but the lowest, 64 to a word, one group after another."""

    words: NDArray[np.uint64]  # (levels - 1, J, words)
    starts: Ints  # each group's first word
    sizes: Ints
    totals: NDArray[np.uint32]  # (levels - 1, J, groups)

    @classmethod
    def of(cls, scores: Floats, levels: Floats, groups: list[Ints]) -> "_Bits":
        sizes = np.array([len(group) for group in groups])
        lengths = -(-sizes // 64)
        starts = np.cumsum(lengths) - lengths
        words = np.zeros((len(levels) - 1, len(scores), 8 * lengths.sum()), dtype=np.uint8)
        for level, row in zip(levels[1:], words, strict=True):
            at_level = scores == level
            for group, start in zip(groups, 8 * starts, strict=True):
                packed = np.packbits(at_level.take(group, axis=1), axis=1)
                row[:, start : start + packed.shape[1]] = packed
        wide = words.view(np.uint64)
        return cls(wide, starts, sizes, _ones(wide, starts))

    def tally(self, a: Ints, b: Ints, gap_of: Ints) -> Floats:
        """(pairs, groups × gaps): how many examples have each difference."""
        counts = np.zeros((gap_of.max() + 1, len(a), len(self.starts)))
        # Whatever is not seen together with a higher level lies against the lowest.
        left_over, right_over = self.totals[:, a], self.totals[:, b]
        size = max(1, _BATCH_CELLS // max(1, self.words[:, 0].size))
        for start in range(0, len(a), size):
            part = slice(start, start + size)
            left, right = self.words.take(a[part], axis=1), self.words.take(b[part], axis=1)
            for first, second in np.ndindex(len(left), len(right)):
                both = _ones(left[first] & right[second], self.starts)
                counts[gap_of[first + 1, second + 1], part] += both
                left_over[first, part] -= both
                right_over[second, part] -= both
        for level, (ahead, behind) in enumerate(zip(left_over, right_over, strict=True), 1):
            counts[gap_of[level, 0]] += ahead
            counts[gap_of[0, level]] += behind
        counts[gap_of[0, 0]] += self.sizes - counts.sum(axis=0)
        return np.stack(list(counts), axis=2).reshape(len(a), -1)


def _ones(words: NDArray[np.uint64], starts: Ints) -> NDArray[np.uint32]:
    return np.add.reduceat(np.bitwise_count(words), starts, axis=-1, dtype=np.uint32)


def _few_levels(scores: Floats) -> Floats:
    """The distinct scores, or none if there are many. Sorting them all would be slow."""
    levels, rows = np.unique(scores[0, :200]), max(1, 100_000 // scores.shape[1])
    for start in range(0, len(scores), rows):
        if len(levels) > _MOST_LEVELS:
            break
        unseen = scores[start : start + rows]
        if sum(np.count_nonzero(unseen == level) for level in levels) < unseen.size:
            levels = np.union1d(levels, unseen)
    return levels if len(levels) <= _MOST_LEVELS else np.empty(0)


def _distinct_gaps(levels: Floats) -> tuple[Floats, Ints]:
    """The differences between levels, and which each two make. Rounding tells none apart."""
    noise = rounding_noise(levels[:, None])
    digits, exponent = np.frexp(_denoise(levels[:, None] - levels, noise[:, None] + noise))
    return np.unique(np.ldexp(np.round(digits * 2.0**45), exponent - 45), return_inverse=True)


def _countable_groups(design: Design, gaps: int) -> list[Ints]:
    """In each stratum, the examples that are units by themselves, if counting them saves work."""
    alone = np.bincount(design.unit)[design.unit] == 1
    members = (np.flatnonzero(alone & (design.stratum == s)) for s in np.unique(design.stratum))
    return [group for group in members if len(group) > gaps]


def _denoise(values: Floats, noise: Floats) -> Floats:
    np.copyto(values, 0.0, where=np.abs(values) <= noise)
    return values
