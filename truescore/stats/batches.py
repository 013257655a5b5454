"""Every test of a batch of pairs. Small batches are joined, since a call has a fixed cost."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import TypeVar

import numpy as np

from truescore.core.arrays import Bools, Floats
from truescore.stats import tails
from truescore.stats.worst_case import worst_case_interval, worst_case_p

Label = TypeVar("Label")
_JOINED_CELLS = 60_000


@dataclass(frozen=True)
class Batch:
    """The first four are (pairs, columns), as in `Differences`; the rest are (pairs,)."""

    weighted: Floats
    centred: Floats
    counts: Floats
    unit_weights: Floats
    gap: Floats
    least: Floats  # the limits of one more unit's weighted difference; NaN without a guard
    most: Floats
    widened: Bools  # the worst-case interval is wanted
    precise: Bools  # else a bound serves for a p-value that is far under any threshold


def run_tests(
    batches: Iterable[tuple[Label, Batch]], *, verdicts: bool, alpha: float, percentile: bool
) -> Iterator[tuple[Label, Floats]]:
    """For each batch, (7, pairs), with NaN for what is not wanted.

    The rows are the bootstrap's, the sign-flip test's and the worst case's p-value, then the ends
    of the percentile interval and of the worst-case interval.
    """
    for group in _groups(batches):
        labels, members = zip(*group, strict=True)
        found = _run(_joined(members), verdicts, alpha, percentile)
        ends = np.cumsum([len(batch.gap) for batch in members])
        yield from zip(labels, np.split(found, ends[:-1], axis=1), strict=True)


def _groups(batches: Iterable[tuple[Label, Batch]]) -> Iterator[list[tuple[Label, Batch]]]:
    """Neighbours of about one width, until they are worth a call."""
    group: list[tuple[Label, Batch]] = []
    cells = 0
    for label, batch in batches:
        if group and not 0.7 < batch.counts.shape[1] / group[0][1].counts.shape[1] < 1.4:
            yield group
            group, cells = [], 0
        group.append((label, batch))
        if (cells := cells + batch.counts.size) > _JOINED_CELLS:
            yield group
            group, cells = [], 0
    if group:
        yield group


def _joined(batches: Sequence[Batch]) -> Batch:
    """Narrower batches gain columns that count no units."""
    if len(batches) == 1:
        return batches[0]
    width = max(batch.counts.shape[1] for batch in batches)
    used = np.repeat([batch.counts.shape[1] for batch in batches], [len(b.gap) for b in batches])
    filled = np.arange(width) < used[:, None]
    joined = {}
    for field in fields(Batch):
        parts = [getattr(batch, field.name) for batch in batches]
        joined[field.name] = np.concatenate(parts, axis=None)
        if parts[0].ndim == 2:
            padded = np.zeros(filled.shape)
            padded[filled] = joined[field.name]
            joined[field.name] = padded
    return Batch(**joined)


def _run(batch: Batch, verdicts: bool, alpha: float, percentile: bool) -> Floats:
    found = np.full((7, len(batch.gap)), np.nan)
    needed = batch.precise
    if not needed.all():
        found[:2] = tails.bounds(batch.weighted, batch.centred, batch.counts, batch.gap)
        needed = needed | (found[:2].max(axis=0) > tails.DECISIVE)
    if len(rows := np.flatnonzero(needed)):
        weighted, centred, counts, gap = tails.among(
            rows, batch.weighted, batch.centred, batch.counts, batch.gap
        )
        found[0, rows] = tails.bootstrap_p(centred, counts, gap, smooth=not verdicts)
        found[1, rows] = tails.sign_flip_p(weighted, counts, smooth=not verdicts)
    if len(rows := np.flatnonzero(np.isfinite(batch.least))):
        units = batch.weighted, batch.counts, batch.least, batch.most
        found[2, rows] = worst_case_p(*tails.among(rows, *units))
    if percentile:
        found[3:5] = tails.percentile_interval(batch.centred, batch.counts, batch.gap, alpha)
    if len(rows := np.flatnonzero(batch.widened)):
        values, counts, weights, least, most = tails.among(
            rows, batch.weighted, batch.counts, batch.unit_weights, batch.least, batch.most
        )
        found[5:, rows] = worst_case_interval(values, counts, weights, least, most, alpha)
    return found
