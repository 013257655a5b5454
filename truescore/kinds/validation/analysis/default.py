"""What an article does unasked, by the same code, on a stack of (tables, J, n) simulated scores."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from truescore.core.arrays import Floats
from truescore.kinds.validation.analysis.claims import Claims
from truescore.kinds.validation.analysis.scenario import ALPHA
from truescore.stats.design import Design
from truescore.stats.guard import Guard, plan_guard
from truescore.stats.intervals import estimate_scores
from truescore.stats.pairs import Comparisons, compare_each

AT_ONCE = 25  # tables: small ones are compared many times faster together


def stacked(draw: Callable[[], tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    """The scores of `AT_ONCE` draws, and their truths."""
    scores, truths = zip(*(draw() for _ in range(AT_ONCE)), strict=True)
    return np.array(scores), np.array(truths)


def guards_of(
    tables: Floats, design: Design, verdicts: bool, score_range: tuple[float, float] | None = None
) -> list[Guard] | None:
    """The default takes no skew guard on verdicts."""
    if verdicts:
        return None
    return [plan_guard(table, design, verdicts=False, score_range=score_range) for table in tables]


def compared(
    tables: Floats, design: Design, verdicts: bool, guards: Sequence[Guard] | None
) -> list[Comparisons]:
    return compare_each(tables, design, verdicts=verdicts, alpha=ALPHA, guards=guards)


def tested(
    tables: Floats, design: Design, verdicts: bool, guards: Sequence[Guard] | None
) -> list[Comparisons]:
    """The same p-values, without the slow search for the intervals that a guard widens."""
    quick = guards and [replace(guard, test="sign-flip") for guard in guards]
    return compared(tables, design, verdicts, quick)


def claims_of(
    tables: Floats, truths: Floats, design: Design, verdicts: bool, pairs: list[Comparisons]
) -> list[Claims]:
    rows = np.concatenate(tables)
    own = estimate_scores(rows, design, verdicts=verdicts, alpha=ALPHA)
    means, low, high = (x.reshape(truths.shape) for x in (design.means(rows), own.low, own.high))
    return [
        Claims(truths[at], means[at], (low[at], high[at]), (gaps.low, gaps.high), gaps.p("guarded"))
        for at, gaps in enumerate(pairs)
    ]
