"""Coefficients of agreement with gold. Accuracy is a mean like any other, and is not here."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from truescore.core.arrays import Floats, Ints
from truescore.estimators.protocol import Advance, Part, TableEstimator
from truescore.stats.agreement import coefficients
from truescore.stats.agreement.comparisons import (
    compare_tables,
    has_constant_gold,
    undefined_comparisons,
)
from truescore.stats.agreement.estimates import Measured, measure_agreement
from truescore.stats.agreement.influence import agreement_values
from truescore.stats.guard import Guard
from truescore.stats.intervals import Estimates
from truescore.stats.pairs import Comparisons

COEFFICIENTS = {
    "kappa": coefficients.kappa,
    "weighted-kappa": coefficients.weighted_kappa,
    "spearman": coefficients.spearman,
}


@dataclass(frozen=True)
class Coefficient(TableEstimator):
    """Each judge's kappa (Cohen 1960), weighted kappa (Cohen 1968) or Spearman's correlation.

    Errors come from each example's influence. A gap's interval joins the two judges' own (Zou
    2007), and its tests are the mean's, on pseudo-values.

    Attributes:
        said: (J, n, repeats) each verdict, as a number.
        gold: The right answers in the same shape; NaN where there is no verdict to count.
        name: A key of `COEFFICIENTS`.
    """

    said: Floats
    gold: Floats
    name: str

    @property
    def tests(self) -> tuple[str, ...]:
        return ("guarded", "bootstrap", "sign-flip")

    @cached_property
    def guard(self) -> Guard:
        return self._measure(self.whole).guard

    @property
    def affordable_tests(self) -> int:
        return 1500  # many need a convolution

    @property
    def judge_count(self) -> int:
        return len(self.said)

    @cached_property
    def answers(self) -> Floats:
        """Equal where two judges gave the same verdicts."""
        codes = np.zeros(self.said.shape[:2], dtype=np.intp)
        for repeat in np.moveaxis(self.said, 2, 0):
            levels, level = np.unique(repeat, return_inverse=True)
            joint = codes * len(levels) + level.reshape(codes.shape)
            codes = np.unique(joint, return_inverse=True)[1].reshape(codes.shape)
        return codes.astype(float)

    def values(self, judges: Ints, examples: Ints, weights: Floats) -> Floats:
        cells = np.ix_(judges, examples)
        return agreement_values(
            COEFFICIENTS[self.name], self.said[cells], self.gold[cells], weights
        )

    def estimate(self, part: Part | None = None) -> Estimates:
        return self.over_crossed(part, lambda by: self._measure(by).estimates(by.design), (-1, 1))

    def _measure(self, part: Part) -> Measured:
        table = part.of(self.said), part.of(self.gold)
        return measure_agreement(
            COEFFICIENTS[self.name], *table, part.design, self.alpha, self.test
        )

    def compare(self, part: Part | None = None, advance: Advance | None = None) -> Comparisons:
        if not (part := part or self.whole).design.crossed:
            return self._compare_by_units(part, advance)
        return self.over_crossed(part, self._compare_by_units, (-2, 2))

    def _compare_by_units(self, part: Part, advance: Advance | None = None) -> Comparisons:
        said, gold = part.of(self.said), part.of(self.gold)
        if has_constant_gold(gold):
            return undefined_comparisons(len(gold), part.design, self.alpha)
        return compare_tables(
            COEFFICIENTS[self.name],
            said[None],
            gold[None],
            part.design,
            alpha=self.alpha,
            test=self.test,
            advance=advance,
        )[0][1]

    @classmethod
    def _of_one_design(
        cls, estimators: Sequence[Self], part: Part
    ) -> list[tuple[Estimates, Comparisons]]:
        # Gold must vary in every table, as `compare_tables` asks.
        first = estimators[0]
        return compare_tables(
            COEFFICIENTS[first.name],
            np.array([part.of(each.said) for each in estimators]),
            np.array([part.of(each.gold) for each in estimators]),
            part.design,
            alpha=first.alpha,
            test=first.test,
        )
