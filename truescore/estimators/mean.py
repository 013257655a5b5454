"""The weighted mean of each judge's scores. Its intervals and its guard are chosen here alone."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import groupby, islice
from operator import itemgetter
from typing import Any, Self, TypeVar

import numpy as np

from truescore.core.arrays import Bools, Floats, Ints
from truescore.estimators.protocol import Advance, Part, TableEstimator
from truescore.stats.batches import Stack
from truescore.stats.design import group_means, rounding_noise
from truescore.stats.guard import Guard, plan_guard, widen_scores
from truescore.stats.intervals import Estimates, estimate_scores
from truescore.stats.pairs import Comparisons, compare_stacks
from truescore.stats.run_errors import UNLIMITED

Found = TypeVar("Found", Estimates, Comparisons)
_STACKED_CELLS = 200_000  # pairs times examples, roughly


@dataclass(frozen=True)
class MeanScore(TableEstimator):
    """Weighted means, with cluster-robust errors and paired tests.

    Verdicts get the interval of Wilson (1927), and their gaps that of Bonett and Price (2012).
    Other scores get a t interval, lengthened under skew after Hall (1992). The `guarded` test needs
    the paired bootstrap (Efron 1979), the sign-flip test and the test of Gaffke (2005) to agree,
    and intervals also hold whatever Gaffke's would not reject. Pooled, unclustered verdicts do
    without it. docs/methods.md has the formulas.

    Attributes:
        scores: (J, n), with no blanks, and with repeats already averaged.
        verdicts: Every raw score was 0, 1/2 or 1. If not, a judge whose own scores are all 0 or 1
            still gets the methods for verdicts, as does a pair of such judges.
        score_range: The lowest and highest possible score, if known.
        amounts: The scores have a unit, as costs do, so 0 to 1 is no natural range.
        repeated: The scores are averages of repeats, so that a 1/2 is no tie.

    Example:
        >>> from truescore.estimators.sampling import Sampling
        >>> scores = np.array([[1.0] * 27 + [0.0] * 3, [1.0] * 18 + [0.0] * 12])
        >>> mean = MeanScore(scores, verdicts=True, sampling=Sampling.pooled(30))
        >>> mean.estimate().low.round(3), mean.compare().p("guarded").round(4)
        (array([0.744, 0.423]), array([0.0039]))
    """

    scores: Floats
    verdicts: bool
    score_range: tuple[float, float] | None = None
    amounts: bool = False
    repeated: bool = False

    @property
    def answers(self) -> Floats:
        return self.scores

    @property
    def is_mean(self) -> bool:
        return True

    @property
    def counts_verdicts(self) -> bool:
        return self.verdicts

    @property
    def tests(self) -> tuple[str, ...]:
        return ("guarded", "bootstrap", "sign-flip", "worst-case")

    @cached_property
    def noise(self) -> Floats:
        return rounding_noise(self.scores)

    @cached_property
    def guard(self) -> Guard:
        """Planned on the whole table, and kept for every part of it."""
        return plan_guard(
            self.scores,
            verdicts=self.verdicts,
            repeated=self.repeated,
            test=self.test,
            score_range=self.score_range,
            amounts=self.amounts,
        )

    @cached_property
    def pass_fail(self) -> Bools:
        """(J,) the judges that score only 0 or 1, in a table that is not all verdicts.

        There are none unless one of them varies: a cost of zero throughout is no verdict.
        """
        if self.verdicts:
            return np.zeros(len(self.scores), dtype=bool)
        rows = ((self.scores == 0) | (self.scores == 1)).all(axis=1)
        return np.asarray(rows & any(row.min() < row.max() for row in self.scores[rows]))

    def values(self, judges: Ints, examples: Ints, weights: Floats) -> Floats:
        return self.scores[np.ix_(judges, examples)] @ weights

    def overall(self) -> Floats:
        return self.design.means(self.scores)

    def reweighted(self, shares: Floats) -> Floats:
        return np.asarray((self._subset_means * (shares / shares.sum())).sum(axis=1))

    def by_subset(self) -> Floats:
        return self._subset_means

    @cached_property
    def _subset_means(self) -> Floats:
        return group_means(self.scores, self.sampling.subset)

    @property
    def limits(self) -> tuple[float, float]:
        """The lowest and highest possible score, as far as they are known."""
        return (0.0, 1.0) if self.verdicts else self.score_range or UNLIMITED

    def estimate(self, part: Part | None = None) -> Estimates:
        return self.over_crossed(part, self._estimate_by_units, self.limits)

    def _estimate_by_units(self, part: Part) -> Estimates:
        if self.scores.shape != (len(part.judges), len(part.examples)):
            return self._estimate([self], part.of(self.scores), part)
        # Reordering the results spares a copy of a large table.
        own = self._estimate([self], self.scores, replace(part, judges=np.arange(len(self.scores))))
        value, se, low, high = np.array([own.value, own.se, own.low, own.high])[:, part.judges]
        return Estimates(value, se, low, high, own.level)

    def compare(self, part: Part | None = None, advance: Advance | None = None) -> Comparisons:
        return self.compare_each([part or self.whole], advance)[0]

    def compare_each(
        self, parts: Iterable[Part], advance: Advance | None = None
    ) -> list[Comparisons]:
        """Compare the pairs of several parts, far faster than one by one.

        Args:
            parts: The judges and examples of each comparison.
            advance: Called with the number of pairs in each finished batch.

        Returns:
            What `compare` gives for each part, in order.
        """
        if not self.sampling.crossed:
            return self._compare_by_units(parts, advance)
        span, found = self.limits[1] - self.limits[0], []
        for part in parts:
            found.append(
                self.over_crossed(part, lambda by: self._compare_by_units([by])[0], (-span, span))
            )
            if advance:
                advance(len(found[-1].gap))
        return found

    def _compare_by_units(
        self, parts: Iterable[Part], advance: Advance | None = None
    ) -> list[Comparisons]:
        if not self.pass_fail.any():  # then the parts, which may be large, need not all be held
            return self._compare(self._stacks(parts), self.verdicts, advance)
        parts = list(parts)
        found = self._compare(self._stacks(parts), self.verdicts, advance)
        return list(map(self._with_pass_fail_pairs, parts, found))

    @classmethod
    def _of_one_design(
        cls, means: Sequence[Self], part: Part
    ) -> list[tuple[Estimates, Comparisons]]:
        first, tables = means[0], np.array([part.of(mean.scores) for mean in means])
        own = first._estimate(means, np.concatenate(tables), part)
        guarded = any(mean._needs_guard(part) for mean in means)
        guards = [mean.guard.among(part.judges) for mean in means] if guarded else None
        stack = Stack(tables, part.design, guards, part.watched, part.every_test)
        pairs = first._compare([stack], first.verdicts)
        columns = np.reshape([own.value, own.se, own.low, own.high], (4, len(means), -1))
        return [
            (Estimates(value, se, low, high, own.level), mean._with_pass_fail_pairs(part, gaps))
            for mean, gaps, value, se, low, high in zip(means, pairs, *columns, strict=True)
        ]

    def _estimate(self, means: Sequence["MeanScore"], scores: Floats, part: Part) -> Estimates:
        """`scores` holds the part of each of `means`, one under another."""
        design = part.design
        found = estimate_scores(scores, design, verdicts=self.verdicts, alpha=self.alpha)
        if self.verdicts and design.plain:
            return found
        pass_fail = np.concatenate([mean.pass_fail[part.judges] for mean in means])
        if pass_fail.any():
            own = estimate_scores(scores[pass_fail], design, verdicts=True, alpha=self.alpha)
            found = _spliced(found, pass_fail, own)
        if part.watched is None and self.guard.applies(design):
            guards = [mean.guard.among(part.judges) for mean in means]
            lowest, highest = np.hstack([(guard.lowest, guard.highest) for guard in guards])
            found = widen_scores(found, scores, design, lowest, highest, self.guard.weight(design))
        return _spliced(found, pass_fail, own) if pass_fail.any() and design.plain else found

    def _compare(
        self, stacks: Iterable[Stack], verdicts: bool, advance: Advance | None = None
    ) -> list[Comparisons]:
        percentile = self.test == "bootstrap"
        return compare_stacks(
            stacks, verdicts=verdicts, alpha=self.alpha, percentile=percentile, advance=advance
        )

    def _needs_guard(self, part: Part) -> bool:
        return part.every_test or self.guard.applies(part.design)

    def _stacks(self, parts: Iterable[Part]) -> Iterator[Stack]:
        """Small neighbours that are alike share a stack, which has a fixed cost."""
        for alike in map(itemgetter(1), groupby(parts, _likeness)):
            for part in alike:
                room = _STACKED_CELLS // (len(part.judges) ** 2 * len(part.examples))
                members = [part, *islice(alike, room)]
                guards = [self.guard.among(part.judges)] * len(members)
                is_whole = not room and self.scores.shape == (len(part.judges), len(part.examples))
                yield Stack(
                    self.scores[None] if is_whole else _stacked(members, self.scores),
                    part.design,
                    guards if self._needs_guard(part) else None,
                    part.watched,
                    part.every_test,
                    part.judges if is_whole else None,
                )

    def _with_pass_fail_pairs(self, part: Part, found: Comparisons) -> Comparisons:
        rows = self.pass_fail[part.judges]
        if np.count_nonzero(rows) < 2:
            return found
        guard = replace(self.guard.among(part.judges[rows]), single_verdicts=True)
        (own,) = self._compare(
            [Stack(part.of(self.scores)[rows][None], part.design, [guard])], True
        )
        return _spliced(found, rows[found.a] & rows[found.b], own)


def _stacked(parts: Sequence[Part], scores: Floats) -> Floats:
    tables = [part.of(scores) for part in parts]
    return np.array(tables) if tables[1:] else tables[0][None]  # a large one is not copied again


def _likeness(part: Part) -> object:
    """Equal for parts that differ in nothing but which examples they hold."""
    if not part.design.plain:
        return object()
    watched = None if part.watched is None else part.watched.tobytes()
    return part.design.units, part.judges.tobytes(), part.every_test, watched


def _spliced(everyone: Found, where: Bools, own: Found) -> Found:
    """`everyone`, with the judges or pairs `where` taken from `own`."""

    def mixed(values: Any, replacements: Any) -> Any:
        if isinstance(values, dict):
            return {key: mixed(each, replacements[key]) for key, each in values.items()}
        if isinstance(values, np.ndarray):
            values = values.copy()
            values[where] = replacements
        return values

    names = [field.name for field in fields(everyone) if field.name not in ("a", "b")]
    return replace(everyone, **{n: mixed(getattr(everyone, n), getattr(own, n)) for n in names})
