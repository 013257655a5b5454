"""What each example adds to a coefficient of agreement, which is no mean.

Arrays of verdicts and gold are (J, n, R): judges by examples by repeats, NaN where there is none.
An example's weight is shared equally among its repeats. Its pseudo-value is the coefficient plus
its influence, and the weighted mean of those is the coefficient: the machinery for means applies.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from truescore.core.arrays import Floats, Ints
from truescore.stats.agreement.coefficients import Coefficient
from truescore.stats.design import Design


@dataclass(frozen=True)
class Linearised:
    """A coefficient for each judge, and what each example adds to it. Arrays are (J, n)."""

    values: Floats  # (J,)
    pseudo_values: Floats
    loss: Floats
    chance_loss: Floats


@dataclass(frozen=True)
class Rows:
    """One judge's verdicts, in a row."""

    verdict: Floats
    gold: Floats
    example: Ints
    share: Floats  # of its example

    def weights(self, of_examples: Floats) -> Floats:
        return of_examples[self.example] * self.share

    def means(self, values: Floats) -> Floats:
        return np.bincount(self.example, values * self.share).astype(float, copy=False)


def rows_of(verdicts: Floats, gold: Floats) -> Iterator[Rows]:
    for said, true in zip(verdicts, gold, strict=True):
        present = ~np.isnan(said + true)
        example = np.nonzero(present)[0]
        yield Rows(said[present], true[present], example, 1 / present.sum(axis=1)[example])


def agreement_values(
    coefficient: Coefficient, verdicts: Floats, gold: Floats, weights: Floats
) -> Floats:
    """Each judge's coefficient, with a weight for each example."""
    fits = (coefficient(r.verdict, r.gold, r.weights(weights)) for r in rows_of(verdicts, gold))
    return np.array([fit.value for fit in fits])


def linearise(
    coefficient: Coefficient, verdicts: Floats, gold: Floats, design: Design
) -> Linearised:
    values, by_example = np.empty(len(verdicts)), np.empty((3, *verdicts.shape[:2]))
    for j, rows in enumerate(rows_of(verdicts, gold)):
        fit = coefficient(rows.verdict, rows.gold, rows.weights(design.weights))
        values[j] = fit.value
        by_example[:, j] = [rows.means(x) for x in (fit.influence, fit.loss, fit.chance_loss)]
    return Linearised(values, values[:, None] + by_example[0], by_example[1], by_example[2])
