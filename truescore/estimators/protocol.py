"""What every estimator gives, and what those of a judges-by-examples table share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Protocol, Self

import numpy as np

from truescore.core.arrays import Floats, Ints
from truescore.estimators.sampling import Sampling
from truescore.stats.crossed import Found, over_crossed
from truescore.stats.design import Design, count_copies
from truescore.stats.guard import Guard
from truescore.stats.intervals import Estimates
from truescore.stats.pairs import Comparisons

Advance = Callable[[int], None]  # hears how many pairs each batch held


class Estimator(Protocol):
    """Scores, errors and pair tests for J judges. What is undefined is NaN, with a p-value of 1."""

    def overall(self) -> Floats:
        """(J,) each judge's score, without the cost of its error."""

    @property
    def noise(self) -> Floats:
        """(J,) the size below which a difference in score is only rounding."""

    def estimate(self) -> Estimates:
        """Each judge's score, with its standard error and interval."""

    def compare(self) -> Comparisons:
        """Every pair's gap, interval and unadjusted p-values."""


@dataclass(frozen=True)
class Part:
    """Some judges on some examples, both by their positions in an estimator's table."""

    judges: Ints
    examples: Ints
    design: Design  # of these examples
    # What an estimator may skip in comparing, to save time:
    every_test: bool = True  # else only the estimator's own test is read
    watched: Ints | None = None  # if given, no intervals; and only verdicts, but for these rows

    def of(self, table: Floats) -> Floats:
        """Cut the part out of a table.

        Args:
            table: Judges by examples, perhaps with further axes.

        Returns:
            A copy of its cells.
        """
        if len(self.examples) == table.shape[1]:
            return table[self.judges]
        if 4 * len(self.examples) > table.shape[1]:
            return table[self.judges].take(self.examples, axis=1)
        return table[np.ix_(self.judges, self.examples)]

    def for_own_test(self) -> "Part":
        """The same part, where no test but the estimator's own will be read."""
        return replace(self, every_test=False)

    def for_p_values(self) -> "Part":
        """The same part, where only the p-values of the estimator's own test will be read."""
        return replace(self, every_test=False, watched=np.arange(len(self.judges)))


@dataclass(frozen=True, kw_only=True)
class TableEstimator(ABC):
    """An `Estimator` for J judges that all met the same n examples. It can also take a `Part`.

    Attributes:
        sampling: The examples' subsets, weights and clusters.
        test: "guarded", or another of `tests`. Gaps' intervals are made to match it.
        alpha: Intervals have the level 1 - alpha.
    """

    sampling: Sampling
    test: str = "guarded"
    alpha: float = 0.05

    @property
    @abstractmethod
    def answers(self) -> Floats:
        """(J, n): equal wherever two judges did the same."""

    @abstractmethod
    def values(self, judges: Ints, examples: Ints, weights: Floats) -> Floats:
        """Score some judges on some examples, with no errors.

        Args:
            judges: Rows of the table, in the order wanted.
            examples: Columns of the table, ascending.
            weights: One for each of `examples`, summing to one.

        Returns:
            A score for each of `judges`.
        """

    @abstractmethod
    def estimate(self, part: Part | None = None) -> Estimates:
        """Score the judges.

        Args:
            part: The judges and examples; by default, all.

        Returns:
            Each one's score, standard error and interval, in the part's order.
        """

    @abstractmethod
    def compare(self, part: Part | None = None, advance: Advance | None = None) -> Comparisons:
        """Test every pair of judges.

        Args:
            part: The judges and examples; by default, all.
            advance: Hears of the progress.

        Returns:
            The gaps, their intervals and unadjusted p-values, for pairs in the part's order.
        """

    def compare_each(self, parts: Iterable[Part]) -> list[Comparisons]:
        """`compare` for several parts, which may be faster than one by one.

        Args:
            parts: Those of like size are best given side by side.

        Returns:
            The comparisons of each.
        """
        return [self.compare(part) for part in parts]

    @classmethod
    def together(
        cls, estimators: Sequence[Self], parts: Sequence[Part]
    ) -> list[tuple[Estimates, Comparisons]]:
        """`estimate` and `compare` for many small tables, faster than one by one.

        Args:
            estimators: They share one `Sampling`, and differ in nothing but their data.
            parts: One for each, all of the same judges and examples.

        Returns:
            What each estimator gives for its part.
        """
        if parts[0].design.crossed:
            return [(e.estimate(p), e.compare(p)) for e, p in zip(estimators, parts, strict=True)]
        found: list[tuple[Estimates, Comparisons]] = []
        for _, group in groupby(zip(estimators, parts, strict=True), lambda job: job[0].copies):
            alike, (part, *_) = zip(*group, strict=True)
            found += cls._of_one_design(alike, part)
        return found

    @classmethod
    def _of_one_design(
        cls, estimators: Sequence[Self], part: Part, /
    ) -> list[tuple[Estimates, Comparisons]]:
        return [(each.estimate(part), each.compare(part)) for each in estimators]

    def over_crossed(
        self, part: Part | None, measure: Callable[[Part], Found], limits: tuple[float, float]
    ) -> Found:
        """Allow for any groups that cross the units.

        Args:
            part: The judges and examples; None for all.
            measure: Gives scores or gaps, with a part's units as independent.
            limits: The lowest and highest of those that is possible.

        Returns:
            What `measure` gives for the part, widened if need be.
        """
        whole = part or self.whole
        return over_crossed(
            whole.design, lambda design: measure(replace(whole, design=design)), self.alpha, limits
        )

    @property
    def is_mean(self) -> bool:
        """Whether a score is the weighted mean of the examples' scores, as some sections need."""
        return False

    @property
    def counts_verdicts(self) -> bool:
        """Whether a gap needs that share of examples in dispute, which limits the power."""
        return False

    @property
    def tests(self) -> tuple[str, ...]:
        """The values of `test` that give different p-values."""
        return ()

    @property
    def affordable_tests(self) -> int:
        """How many pairs can be tested in a few seconds, on a table of modest size."""
        return 500_000

    @property
    def guard(self) -> Guard | None:
        """The limits of an unseen unit, if this estimator allows for one."""
        return None

    @property
    def judge_count(self) -> int:
        """J."""
        return len(self.answers)

    @property
    def noise(self) -> Floats:
        """(J,) the size below which a difference in score is only rounding."""
        return np.full(self.judge_count, 1e-13)

    @cached_property
    def copies(self) -> int:
        """How many times over the table repeats itself within clusters, which adds no evidence."""
        subset, clusters = self.sampling.subset, self.sampling.clusters
        return 1 if clusters is None else count_copies(self.answers, subset, clusters)

    @property
    def design(self) -> Design:
        """Of all the examples."""
        return self.sampling.design(self.copies)

    @property
    def whole(self) -> Part:
        """Every judge on every example."""
        return Part(np.arange(self.judge_count), np.arange(len(self.sampling.subset)), self.design)

    def part(
        self, judges: Ints, examples: Ints, subset_weights: Floats | None = None
    ) -> Part | None:
        """Some judges on some examples.

        Args:
            judges: Rows of the table, in the order wanted.
            examples: Columns of the table, ascending.
            subset_weights: A weight for each subset; by default, these examples are pooled.

        Returns:
            The part, or None if the examples make a single unit.
        """
        return self._part(judges, examples, self.sampling.take(examples, subset_weights))

    def within(self, subset: int, judges: Ints) -> Part | None:
        """Some judges on one subset.

        Args:
            subset: Its number.
            judges: Rows of the table, in the order wanted.

        Returns:
            The part, or None if the subset is a single unit.
        """
        return self._part(judges, *self.sampling.by_subset[subset])

    def _part(self, judges: Ints, examples: Ints, sampling: Sampling) -> Part | None:
        if not sampling.has_several_units:
            return None
        return Part(judges, examples, sampling.design(self.copies))

    def overall(self) -> Floats:
        """(J,) every judge's score on all examples."""
        whole = self.whole
        return self.values(whole.judges, whole.examples, whole.design.weights)

    def reweighted(self, shares: Floats) -> Floats:
        """Score every judge under other weights.

        Args:
            shares: One for each subset. Zero leaves a subset out.

        Returns:
            (J,) scores.
        """
        subset = self.sampling.subset
        weights = (shares / shares.sum() / np.bincount(subset))[subset]
        examples = np.flatnonzero(weights)
        return self.values(np.arange(self.judge_count), examples, weights[examples])

    def by_subset(self) -> Floats:
        """(J, subsets): the score within each subset."""
        each_alone = np.eye(self.sampling.subset.max() + 1)
        return np.column_stack([self.reweighted(shares) for shares in each_alone])
