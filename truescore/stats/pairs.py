"""Gaps, intervals and tests for all pairs of judges together."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from truescore.core.arrays import Floats, Ints
from truescore.stats import batches, intervals
from truescore.stats.batches import Batch, Family, Stack, run_tests
from truescore.stats.design import Design
from truescore.stats.guard import Guard
from truescore.stats.run_errors import Errors


@dataclass(frozen=True)
class Comparisons:
    """Pairs a < b in row order. `low` and `high` are NaN where no interval exists."""

    a: Ints
    b: Ints
    gap: Floats
    se: Floats
    low: Floats
    high: Floats
    effective_examples: Floats
    df: float
    level: float
    # By the test that gave them: "bootstrap", "sign-flip" and, under a guard, "gaffke" and
    # "gaffke-heaviest", which are NaN where not taken. Ratings have "wald" and "gaffke", and
    # corrected scores "t".
    p_values: dict[str, Floats]
    # The unseen unit's weight, times how far it could fall short of the gap; 0 without a guard.
    unseen: Floats | float = 0.0
    # The units on which a scored more and less than b, and the sign test's p-value for them.
    wins: Floats | None = None
    losses: Floats | None = None
    p_sign: Floats | None = None
    runs: Errors | None = None  # each gap's variance by source, where runs are allowed for

    def p(self, test: str) -> Floats:
        """The p-values that a choice of test reports. With no choice, the largest of all.

        Args:
            test: "bootstrap" or "sign-flip"; "guarded", the largest of those two and Gaffke's; or
                "worst-case", the same with an unseen unit as heavy as the heaviest.

        Returns:
            Each pair's two-sided p-value, unadjusted.
        """
        taken = self.p_values
        if "bootstrap" not in taken:
            return np.asarray(np.maximum.reduce(list(taken.values())))
        if test in ("bootstrap", "sign-flip"):
            return taken[test]
        both = np.maximum(taken["bootstrap"], taken["sign-flip"])
        third = {"guarded": "gaffke", "worst-case": "gaffke-heaviest"}[test]
        return np.fmax(both, taken.get(third, 0.0))


def compare_all(
    scores: Floats,
    design: Design,
    *,
    verdicts: bool,
    alpha: float,
    percentile: bool = False,
    guard: Guard | None = None,
    advance: Callable[[int], None] | None = None,
) -> Comparisons:
    """Compare every pair of judges in one table. `compare_stacks` gives the methods.

    Args:
        scores: (J, n) judges by examples.
        design: How the examples are weighed and grouped.
        verdicts: The scores are 0, 1/2, 1 or averages of them.
        alpha: One minus the confidence level.
        percentile: Give the bootstrap's percentile intervals.
        guard: For these rows. It adds Gaffke's and the sign test, and widens the intervals.
        advance: Called with the number of pairs in each finished batch.

    Returns:
        The pairs a < b in row order, with gaps of a minus b in the scores' unit.
    """
    stack = Stack(scores[None], design, [guard] if guard else None)
    return compare_stacks(
        [stack], verdicts=verdicts, alpha=alpha, percentile=percentile, advance=advance
    )[0]


def compare_each(
    tables: Floats,
    design: Design,
    *,
    verdicts: bool,
    alpha: float,
    percentile: bool = False,
    guards: Sequence[Guard] | None = None,
    advance: Callable[[int], None] | None = None,
) -> list[Comparisons]:
    """`compare_all` for several tables: far faster than one by one, where they are small.

    Args:
        tables: (tables, J, n) scores.
        design: How the examples are weighed and grouped.
        verdicts: The scores are 0, 1/2, 1 or averages of them.
        alpha: One minus the confidence level.
        percentile: Give the bootstrap's percentile intervals.
        guards: One for each table.
        advance: Called with the number of pairs in each finished batch.

    Returns:
        The pairs of each table.
    """
    stack = Stack(tables, design, guards)
    return compare_stacks(
        [stack], verdicts=verdicts, alpha=alpha, percentile=percentile, advance=advance
    )


def compare_stacks(
    stacks: Iterable[Stack],
    *,
    verdicts: bool,
    alpha: float,
    percentile: bool = False,
    advance: Callable[[int], None] | None = None,
) -> list[Comparisons]:
    """Compare every pair within each table. Neighbours of like size are tested together.

    The tests are the bootstrap (Efron 1979), the sign-flip test and, under a guard, Gaffke's
    (2005). Intervals follow Bonett and Price (2012) for verdicts, and are t intervals otherwise.

    Args:
        stacks: The tables, grouped by the design that they share.
        verdicts: The scores are 0, 1/2, 1 or averages of them.
        alpha: One minus the confidence level.
        percentile: Give the bootstrap's percentile intervals.
        advance: Called with the number of pairs in each finished batch.

    Returns:
        The pairs of each table, in order, with raw p-values.
    """
    families: list[Family] = []

    def labelled() -> Iterator[tuple[tuple[Family, slice, Ints | slice], Batch]]:
        for stack in stacks:
            families.append(family := Family(stack))
            for pairs, copies, batch in family.batches(stack):
                yield (family, pairs, copies), batch

    tested = run_tests(labelled(), verdicts=verdicts, alpha=alpha, percentile=percentile)
    for (family, pairs, copies), found in tested:
        family.tests[:, pairs] = found[:, copies]
        if advance:
            advance(len(family.gap[pairs]))
    return [each for family in families for each in _finish(family, verdicts, alpha, percentile)]


def _finish(
    family: Family, verdicts: bool, alpha: float, percentile: bool
) -> Iterator[Comparisons]:
    low, high = family.tests[batches.PERCENTILES]
    guarded_low, guarded_high = family.tests[batches.GUARDED_ENDS]
    gap, n0, se = family.gap, family.effective_examples, np.sqrt(family.variance)
    if not percentile:
        t = float(scipy.special.stdtrit(family.df, 1 - alpha / 2))
        low, high = (
            intervals.bonett_price(gap, family.variance, n0, t)
            if verdicts
            else intervals.t_interval(gap, se, t)
        )
    low = np.fmin(low, np.minimum(guarded_low, gap))
    high = np.fmax(high, np.maximum(guarded_high, gap))
    tests = {"bootstrap": batches.BOOTSTRAP, "sign-flip": batches.SIGN_FLIP}
    if family.guarded:
        tests |= {"gaffke": batches.GAFFKE, "gaffke-heaviest": batches.HEAVIEST}
    for table in range(family.tables):
        at = slice(table * len(family.a), (table + 1) * len(family.a))
        found = family.tests[:, at]
        yield Comparisons(
            p_values={name: found[row] for name, row in tests.items()},
            a=family.a,
            b=family.b,
            gap=gap[at],
            se=se[at],
            low=low[at],
            high=high[at],
            effective_examples=n0[at],
            df=family.df,
            level=1 - alpha,
            unseen=family.unseen[at],
            wins=found[batches.WINS] if family.has_signs else None,
            losses=found[batches.LOSSES] if family.has_signs else None,
            p_sign=found[batches.SIGN] if family.has_signs else None,
        )
