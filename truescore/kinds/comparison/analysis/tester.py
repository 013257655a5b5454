"""The leaderboard's paired test, set up once for two runs."""

from dataclasses import dataclass

from truescore.core.arrays import Floats
from truescore.inputs.screening import Screened
from truescore.kinds.comparison.options import Gate
from truescore.kinds.comparison.runs import BASELINE, CANDIDATE
from truescore.stats.design import Design, count_copies, make_design
from truescore.stats.guard import Guard, plan_guard
from truescore.stats.pairs import compare_all


@dataclass(frozen=True)
class Gap:
    """The candidate's score minus the baseline's. `low` and `high` are NaN with no interval."""

    gap: float
    se: float
    low: float
    high: float
    p: float
    effective_examples: float


@dataclass(frozen=True)
class Tester:
    gate: Gate
    design: Design
    copies: int
    guard: Guard
    are_verdicts: bool

    def test(self, scores: Floats, design: Design) -> Gap:
        """Of the two runs' (2, n) scores, on all the examples or on some."""
        order = [CANDIDATE, BASELINE]
        found = compare_all(
            scores[order],
            design,
            verdicts=self.are_verdicts,
            alpha=self.gate.alpha,
            percentile=self.gate.test == "bootstrap",
            guard=self.guard.among(order),
        )
        columns = found.gap, found.se, found.low, found.high, found.p(self.gate.test)
        return Gap(*(float(column[0]) for column in (*columns, found.effective_examples)))


def make_tester(screened: Screened, gate: Gate, *, are_verdicts: bool) -> Tester:
    copies = 1
    if screened.clusters is not None:
        copies = count_copies(screened.scores, screened.subset, screened.clusters)
    design = make_design(
        screened.subset,
        subset_weights=screened.subset_weights,
        cluster=screened.clusters,
        copies=copies,
    )
    guard = plan_guard(
        screened.scores, design, verdicts=are_verdicts, test=gate.test, score_range=gate.range
    )
    return Tester(gate, design, copies, guard, are_verdicts)
