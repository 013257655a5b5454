"""What an article does unasked, by the same calls, on simulated scores."""

from dataclasses import replace

from truescore.core.arrays import Floats
from truescore.kinds.validation.analysis.claims import Claims
from truescore.kinds.validation.analysis.scenario import ALPHA
from truescore.stats.design import Design
from truescore.stats.guard import Guard, plan_guard
from truescore.stats.intervals import estimate_scores
from truescore.stats.pairs import Comparisons, compare_all


def compared(
    scores: Floats, design: Design, verdicts: bool, guard: Guard | None = None
) -> Comparisons:
    """A part of a table takes the `guard` of the whole."""
    if guard is None and not verdicts:
        guard = plan_guard(scores, design, verdicts=False)
    return compare_all(scores, design, verdicts=verdicts, alpha=ALPHA, guard=guard)


def tested(
    scores: Floats, design: Design, verdicts: bool, guard: Guard | None = None
) -> Comparisons:
    """The same p-values, without the slow search for the intervals that the guard widens."""
    if not verdicts:
        guard = replace(guard or plan_guard(scores, design, verdicts=False), test="sign-flip")
    return compared(scores, design, verdicts, guard)


def claims_of(
    scores: Floats, truth: Floats, design: Design, verdicts: bool, pairs: Comparisons
) -> Claims:
    own = estimate_scores(scores, design, verdicts=verdicts, alpha=ALPHA)
    ends = (own.low, own.high), (pairs.low, pairs.high)
    return Claims(truth, design.means(scores), *ends, pairs.p("guarded"))
