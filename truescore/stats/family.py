"""The pairs of some tables: their gaps and variances, and the batches in which they are tested."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from truescore.core.arrays import Floats, Ints
from truescore.stats.batches import Batch
from truescore.stats.design import Design, rounding_noise
from truescore.stats.differences import pair_differences
from truescore.stats.guard import Guard
from truescore.stats.intervals import effective_examples


@dataclass(frozen=True)
class Stack:
    """Tables of scores that share a design. Each is compared within itself."""

    tables: Floats  # (tables, J, n)
    design: Design
    guards: Sequence[Guard] | None = None  # one for each table
    # If given, only verdicts are sought: no interval is widened, and outside these rows' pairs
    # a p-value far under any threshold may be replaced by a bound.
    watched: Ints | None = None


class Family:
    """The results for one stack's pairs, one table after another, as they come in."""

    def __init__(self, stack: Stack) -> None:
        # The scores and the design are not kept: hundreds of families may be open at once.
        self.df, self.guards = stack.design.df, stack.guards
        self.tables, judges = stack.tables.shape[:2]
        self.a, self.b = np.nonzero(np.arange(judges)[:, None] < np.arange(judges))
        self.gap, self.variance, self.effective_examples = np.empty((3, self.tables * len(self.a)))
        self.tests = np.empty((7, len(self.gap)))

    def batches(self, stack: Stack) -> Iterator[tuple[slice, Ints | slice, Batch]]:
        """Some pairs, where each one's results will be in the batch, and the batch."""
        design, (_, judges, examples) = stack.design, stack.tables.shape
        scores = stack.tables.reshape(-1, examples)
        a, b = ((judges * np.arange(self.tables)[:, None] + x).ravel() for x in (self.a, self.b))
        means, noise = design.means(scores), rounding_noise(scores)
        gap = means[a] - means[b]
        self.gap[:] = np.where(np.abs(gap) <= noise[a] + noise[b], 0.0, gap)
        example_squares = unit_squares = np.empty(len(a))
        if design.clustered:
            contributions = design.contributions(scores).reshape(stack.tables.shape)
            gram = (contributions @ contributions.mT).reshape(-1, judges)
            squares = gram[a, a % judges] + gram[b, b % judges] - 2 * gram[a, b % judges]
            example_squares = np.maximum(squares, 0.0)

        least, most = np.full((2, len(a)), np.nan)
        widened, precise = np.zeros(len(a), dtype=bool), np.ones(len(a), dtype=bool)
        alike = True  # nothing but their differences tells the pairs apart
        if self.guards and len(a):
            least, most = np.hstack([g.limits(self.a, self.b) for g in self.guards]) / design.units
            wanted = [guard.applies and stack.watched is None for guard in self.guards]
            widened = np.repeat(wanted, len(self.a))
            alike = len(set(wanted)) == 1 and not (np.ptp(least) or np.ptp(most))
        if stack.watched is not None and len(stack.watched) < judges:
            precise = np.isin(a % judges, stack.watched) | np.isin(b % judges, stack.watched)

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
            batch = Batch(
                weighted=found.weighted[rows],
                centred=found.centred[rows],
                counts=found.counts[rows],
                unit_weights=weights[rows],
                gap=self.gap[at][rows],
                least=least[at][rows],
                most=most[at][rows],
                widened=widened[at][rows],
                precise=precise[at][rows],
            )
            yield at, copies, batch
