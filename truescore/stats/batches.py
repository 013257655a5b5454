"""The pairs of some tables, tested in batches. Small ones are joined: a call has a fixed cost."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, fields
from typing import TypeVar

import numpy as np

from truescore.core.arrays import Bools, Floats, Ints
from truescore.stats import tails
from truescore.stats.design import Design, rounding_noise
from truescore.stats.differences import pair_differences
from truescore.stats.guard import Guard, heaviest_weight
from truescore.stats.intervals import effective_examples
from truescore.stats.worst_case import worst_case_bound, worst_case_interval, worst_case_p

Label = TypeVar("Label")
_JOINED_CELLS = 60_000
# Wide batches spend their time in numpy, outside the GIL. Threads slow the narrow ones down.
_THREADS, _WIDE = 2, 256
# The rows of what `run_tests` finds for each pair.
BOOTSTRAP, SIGN_FLIP, GAFFKE, HEAVIEST, WINS, LOSSES, SIGN = range(7)
PERCENTILES, GUARDED_ENDS = slice(7, 9), slice(9, 11)
_ROWS = 11


@dataclass(frozen=True)
class Batch:
    """The first four are (pairs, columns), as in `Differences`; the rest are (pairs,)."""

    weighted: Floats
    centred: Floats
    counts: Floats
    unit_weights: Floats
    gap: Floats
    least: Floats  # the limits of one more example's difference
    most: Floats
    # The unseen unit's weight for each use of it; NaN where that use is not wanted.
    for_guarded: Floats
    for_worst_case: Floats
    for_interval: Floats
    signs: Bools  # the sign test is wanted
    precise: Bools  # else a bound serves for a p-value that is far under any threshold


def run_tests(
    batches: Iterable[tuple[Label, Batch]], *, verdicts: bool, alpha: float, percentile: bool
) -> Iterator[tuple[Label, Floats]]:
    """Run every wanted test on each batch.

    Args:
        batches: Each with a label, which is handed back.
        verdicts: The scores are 0, 1/2, 1 or averages of them.
        alpha: One minus the confidence level.
        percentile: Give the bootstrap's percentile intervals.

    Yields:
        In any order, each label and the results for its pairs, in the rows named above; NaN where
        not wanted.
    """

    def tested(group: list[tuple[Label, Batch]]) -> Iterator[tuple[Label, Floats]]:
        labels, members = zip(*group, strict=True)
        found = _run(_joined(members), verdicts, alpha, percentile)
        ends = np.cumsum([len(batch.gap) for batch in members])
        return zip(labels, np.split(found, ends[:-1], axis=1), strict=True)

    with ThreadPoolExecutor(_THREADS) as pool:
        running: deque[Future[Iterator[tuple[Label, Floats]]]] = deque()
        for group in _groups(batches):
            counts = group[0][1].counts
            if counts.shape[1] < _WIDE or counts.size < _JOINED_CELLS / 4:
                yield from tested(group)
                continue
            running.append(pool.submit(tested, group))
            if len(running) > _THREADS:
                yield from running.popleft().result()
        for each in running:
            yield from each.result()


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
    found = np.full((_ROWS, len(batch.gap)), np.nan)
    needed = batch.precise
    if not needed.all():
        found[:2] = tails.p_bounds(batch.weighted, batch.centred, batch.counts, batch.gap)
        needed = needed | (found[:2].max(axis=0) > tails.DECISIVE)
    if len(rows := np.flatnonzero(needed)):
        weighted, centred, counts, gap = tails.take_rows(
            rows, batch.weighted, batch.centred, batch.counts, batch.gap
        )
        found[BOOTSTRAP, rows] = tails.bootstrap_p(centred, counts, gap, smooth=not verdicts)
        found[SIGN_FLIP, rows] = tails.sign_flip_p(weighted, counts, smooth=not verdicts)
    if percentile:
        found[PERCENTILES] = tails.percentile_interval(
            batch.centred, batch.counts, batch.gap, alpha
        )
    if len(rows := np.flatnonzero(batch.signs)):
        weighted, counts = tails.take_rows(rows, batch.weighted, batch.counts)
        wins, losses = np.vecdot(counts, weighted > 0), np.vecdot(counts, weighted < 0)
        found[WINS : SIGN + 1, rows] = wins, losses, tails.sign_p(wins, losses)
    _allow_for_unseen(batch, alpha, found)
    return found


def _allow_for_unseen(batch: Batch, alpha: float, found: Floats) -> None:
    same = batch.for_worst_case == batch.for_guarded
    weights = {GAFFKE: batch.for_guarded, HEAVIEST: np.where(same, np.nan, batch.for_worst_case)}
    for test, weight in weights.items():
        if len(rows := np.flatnonzero(np.isfinite(weight))):
            limits = batch.least * weight, batch.most * weight
            if not batch.precise[rows].all():
                found[test] = worst_case_bound(batch.weighted, batch.counts, *limits)
                rows = rows[(batch.precise | (found[test] > tails.DECISIVE))[rows]]
            units = tails.take_rows(rows, batch.weighted, batch.counts, *limits)
            found[test, rows] = worst_case_p(*units)
    found[HEAVIEST, same] = found[GAFFKE, same]
    if len(rows := np.flatnonzero(np.isfinite(batch.for_interval))):
        units = tails.take_rows(rows, batch.weighted, batch.counts, batch.unit_weights)
        least, most, weight = tails.take_rows(rows, batch.least, batch.most, batch.for_interval)
        found[GUARDED_ENDS, rows] = worst_case_interval(
            *units, limits=(least, most), weight=weight, alpha=alpha
        )


@dataclass(frozen=True)
class Stack:
    """Tables of scores that share a design. Each is compared within itself."""

    tables: Floats  # (tables, J, n)
    design: Design
    guards: Sequence[Guard] | None = None  # one for each table
    # If given, only verdicts are sought: no interval is widened, and outside these rows' pairs
    # a p-value far under any threshold may be replaced by a bound.
    watched: Ints | None = None
    every_test: bool = True  # else only the p-values of the guards' own test are read
    # If given, the judges are these rows of each table, which spares a copy of a large one.
    order: Ints | None = None

    def unseen_weights(self, guard: Guard) -> list[float]:
        """What a `Batch` needs to know of one table's unseen unit.

        Args:
            guard: That table's.

        Returns:
            Its weight for `guarded`, for `worst-case` and for the interval; NaN if not wanted.
        """
        design, tests = self.design, ("guarded", "worst-case") if self.every_test else (guard.test,)
        return [
            design.unseen_weight
            if "guarded" in tests and not guard.is_needless(design)
            else np.nan,
            heaviest_weight(design) if "worst-case" in tests else np.nan,
            guard.weight(design) if guard.applies(design) and self.watched is None else np.nan,
        ]


class Family:
    """The results for one stack's pairs, one table after another, as they come in.

    `gap`, `variance`, `effective_examples` and `unseen` are (tables × pairs,), as in
    `Comparisons`; `tests` has the rows of `run_tests`.
    """

    def __init__(self, stack: Stack) -> None:
        # The scores and the design are not kept: hundreds of families may be open at once.
        self.df, self.guarded = stack.design.df, bool(stack.guards)
        self.has_signs = self.guarded and stack.every_test and stack.watched is None
        self.tables, judges = stack.tables.shape[:2]
        self.a, self.b = np.nonzero(np.arange(judges)[:, None] < np.arange(judges))
        self.gap, self.variance, self.effective_examples = np.empty((3, self.tables * len(self.a)))
        self.unseen = np.zeros(len(self.gap))
        self.tests = np.empty((_ROWS, len(self.gap)))

    def batches(self, stack: Stack) -> Iterator[tuple[slice, Ints | slice, Batch]]:
        """Fill in the gaps and variances, and hand out what is left to test.

        Args:
            stack: The one that this family was made from.

        Yields:
            Some pairs, where each one's results will be in the batch, and the batch.
        """
        design, (_, judges, examples) = stack.design, stack.tables.shape
        scores = stack.tables.reshape(-1, examples)
        order = np.arange(judges) if stack.order is None else stack.order
        first_rows = judges * np.arange(self.tables)[:, None]
        a, b = ((first_rows + order[x]).ravel() for x in (self.a, self.b))
        means, noise = design.means(scores), rounding_noise(scores)
        gap = means[a] - means[b]
        self.gap[:] = np.where(np.abs(gap) <= noise[a] + noise[b], 0.0, gap)
        example_squares = unit_squares = np.empty(len(a))
        if design.clustered:
            contributions = design.contributions(scores).reshape(stack.tables.shape)
            gram = (contributions @ contributions.mT).reshape(-1, judges)
            squares = gram[a, a % judges] + gram[b, b % judges] - 2 * gram[a, b % judges]
            example_squares = np.maximum(squares, 0.0)

        guarding = np.broadcast_to(np.nan, (5, len(a)))
        precise = np.ones(len(a), dtype=bool)
        alike = True  # nothing but their differences tells the pairs apart
        if stack.guards and len(a):
            least, most = np.hstack([guard.limits(self.a, self.b) for guard in stack.guards])
            uses = np.array([stack.unseen_weights(guard) for guard in stack.guards]).T
            guarding = np.vstack([least, most, np.repeat(uses, len(self.a), axis=1)])
            alike = not (np.ptp(np.nan_to_num(uses), axis=1).any() or np.ptp(least) or np.ptp(most))
            against = np.where(self.gap > 0, self.gap - least, most - self.gap)
            self.unseen = np.nan_to_num(against * guarding[-1])
        if stack.watched is not None and len(stack.watched) < judges:
            precise[:] = np.isin(np.array([a, b]) % judges, order[stack.watched]).any(axis=0)

        for found in pair_differences(scores, design, a, b):
            at, squares = found.pairs, found.counts * found.centred**2
            unit_squares[at] = squares.sum(axis=1)
            self.effective_examples[at] = effective_examples(
                design, example_squares[at], unit_squares[at]
            )
            self.variance[at] = np.vecdot(squares, found.inflation)
            rows: Ints | slice = slice(None)
            copies = rows
            if alike and found.key is not None:
                _, rows, copies = np.unique(found.key, return_index=True, return_inverse=True)
                precise[at] = True
            weights = np.broadcast_to(found.unit_weights, squares.shape)
            least, most, for_guarded, for_worst_case, for_interval = guarding[:, at][:, rows]
            batch = Batch(
                weighted=found.weighted[rows],
                centred=found.centred[rows],
                counts=found.counts[rows],
                unit_weights=weights[rows],
                gap=self.gap[at][rows],
                least=least,
                most=most,
                for_guarded=for_guarded,
                for_worst_case=for_worst_case,
                for_interval=for_interval,
                signs=np.full(len(least), self.has_signs),
                precise=precise[at][rows],
            )
            yield at, copies, batch
