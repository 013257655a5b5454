"""The usual measure: a weighted mean of each judge's scores."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import get_args

import numpy as np

from truescore.core.arrays import Bools, Floats, Ints
from truescore.core.units import unit_of_score
from truescore.kinds.leaderboard.analysis.measure import Measure, Part
from truescore.kinds.leaderboard.analysis.mixed_scales import pass_fail_rows, spliced
from truescore.kinds.leaderboard.options import Test
from truescore.stats.design import Design, group_means, make_design, rounding_noise
from truescore.stats.family import Stack
from truescore.stats.guard import Guard, plan_guard
from truescore.stats.intervals import Estimates, estimate_scores
from truescore.stats.pairs import Comparisons, compare_stacks


@dataclass(frozen=True)
class MeanScore(Measure):
    @property
    def is_mean(self) -> bool:
        return True

    @cached_property
    def counts_verdicts(self) -> bool:
        return self.verdicts.are_verdicts

    @property
    def tests(self) -> tuple[str, ...]:
        return get_args(Test)

    @cached_property
    def noise(self) -> Floats:
        return rounding_noise(self.screened.scores)

    @cached_property
    def guard(self) -> Guard:
        """Planned on the whole table, and kept for every part of it."""
        screened = self.screened
        unit = unit_of_score(
            self.verdicts.score_name, self.settings.unit, are_verdicts=self.counts_verdicts
        )
        return plan_guard(
            screened.scores,
            make_design(
                screened.subset, subset_weights=screened.subset_weights, cluster=screened.clusters
            ),
            verdicts=self.counts_verdicts,
            test=self.settings.test,
            score_range=self.settings.range,
            amounts=unit not in (None, "%"),
        )

    @cached_property
    def pass_fail(self) -> Bools:
        if self.counts_verdicts:
            return np.zeros(len(self.screened.judges), dtype=bool)
        return pass_fail_rows(self.screened.scores)

    def values(self, judges: Ints, examples: Ints, weights: Floats) -> Floats:
        return self.screened.scores[np.ix_(judges, examples)] @ weights

    def estimate(self, part: Part) -> Estimates:
        scores, alpha = part.of(self.screened.scores), self.settings.alpha
        found = estimate_scores(scores, part.design, verdicts=self.counts_verdicts, alpha=alpha)
        if not (rows := self.pass_fail[part.judges]).any():
            return found
        return spliced(
            found, rows, estimate_scores(scores[rows], part.design, verdicts=True, alpha=alpha)
        )

    def compare(self, part: Part, advance: Callable[[int], None] | None = None) -> Comparisons:
        return self.compare_each([part], advance)[0]

    def compare_each(
        self, parts: Iterable[Part], advance: Callable[[int], None] | None = None
    ) -> list[Comparisons]:
        if not self.pass_fail.any():
            return self._compare(map(self._stack, parts), self.counts_verdicts, advance)
        parts = list(parts)
        found = self._compare(map(self._stack, parts), False, advance)
        return list(map(self._with_pass_fail_pairs, parts, found))

    def _compare(
        self, stacks: Iterable[Stack], verdicts: bool, advance: Callable[[int], None] | None = None
    ) -> list[Comparisons]:
        percentile = self.settings.test == "bootstrap"
        return compare_stacks(
            stacks,
            verdicts=verdicts,
            alpha=self.settings.alpha,
            percentile=percentile,
            advance=advance,
        )

    def _with_pass_fail_pairs(self, part: Part, found: Comparisons) -> Comparisons:
        rows = self.pass_fail[part.judges]
        if rows.sum() < 2:
            return found
        scores = part.of(self.screened.scores)[rows]
        guard = replace(self.guard.among(part.judges[rows]), skewness=0.0)
        (own,) = self._compare([Stack(scores[None], part.design, [guard])], True)
        return spliced(found, rows[found.a] & rows[found.b], own)

    def _stack(self, part: Part) -> Stack:
        guards = [self.guard.among(part.judges)] if part.every_test or self.guard.applies else None
        return Stack(part.of(self.screened.scores)[None], part.design, guards, part.watched)

    def overall(self, design: Design) -> Floats:
        return design.means(self.screened.scores)

    def reweighted(self, shares: Floats) -> Floats:
        return np.asarray((self._subset_means * (shares / shares.sum())).sum(axis=1))

    def by_subset(self) -> Floats:
        return self._subset_means

    @cached_property
    def _subset_means(self) -> Floats:
        return group_means(self.screened.scores, self.screened.subset)
