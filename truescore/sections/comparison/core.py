"""The results of comparing two runs. Every gap is the candidate's score minus the baseline's."""

from typing import Literal

from truescore.core.results import FloatOrNone, Record, ResultsOfData
from truescore.inputs.options import PairReading
from truescore.ranking.gate.options import Gate
from truescore.ranking.gate.records import LOSSES, Decision, Loss, Plan, Signs, SubsetGap
from truescore.sections.crossed import Crossed

# Why the candidate's run cannot be taken as whole, and then what else can fail the gate.
Shortfall = Literal["unfinished", "absent", "coverage", "no-failure-value"]
Failure = Literal[Shortfall, "worse", "usually-worse", "undecided", "subset"]


class Side(Record):
    name: str
    source: str
    score: float
    low: FloatOrNone
    high: FloatOrNone
    lowest: FloatOrNone  # the limits of its scores, within which the decision holds
    highest: FloatOrNone

    @property
    def is_named_by_source(self) -> bool:
        return self.name in (self.source, self.source.rpartition(".")[0])


class Missing(Record):
    """What the baseline scored and the candidate did not. A repeat counts as one score."""

    expected: int  # the baseline's scores
    absent: int  # the candidate has no entry
    blank: int  # it has an entry without a score
    repeats_not_run: int  # of the absent, those on examples that it ran; nothing stands in for them
    coverage: float
    absent_subsets: list[str]  # in which it has no entry at all
    unfinished: list[str]  # tasks whose log says that the candidate's run did not finish
    counted_as: float | None  # None where they were left out
    shortfalls: list[Shortfall]
    candidate_only: int  # examples that the baseline did not score, which are left out
    baseline_unfinished: list[str]


class Data(Record):
    units: int
    clustered: bool
    cluster_noun: str | None  # "question"
    crossed: list[Crossed] = []  # further groups, which cut across the clusters
    effective_units: float
    most_repeats: int
    are_verdicts: bool
    are_fractions: bool  # every score lies in [0, 1]
    has_ties: bool
    score_unit: str | None
    allows_unseen: bool  # the test allowed for an unseen unit, as bad as can be
    unweighted_subsets: list[str]


class ComparisonResults(ResultsOfData):
    kind: Literal["comparison"] = "comparison"
    reading: PairReading
    settings: Gate
    decision: Decision
    failures: list[Failure]  # empty if the gate passes
    baseline: Side
    candidate: Side
    gap: float
    se: float
    low: FloatOrNone
    high: FloatOrNone
    p: float
    signs: Signs | None  # None for pooled verdicts, where that is the same question as the mean
    gained: int
    lost: int
    n: int
    loss: Loss
    detectable_gap: FloatOrNone  # with 80% power; only when undecided
    plan: Plan | None
    missing: Missing
    subsets: list[SubsetGap]  # the largest loss first; empty if there is only one
    data: Data

    @property
    def passed(self) -> bool:
        """Whether the gate passes, in which case the command exits 0."""
        return not self.failures and self.decision != "continue"

    @property
    def exit_code(self) -> int:
        return 3 if self.decision == "continue" else super().exit_code

    @property
    def worse_subsets(self) -> list[SubsetGap]:
        return [row for row in self.subsets if row.decision in LOSSES]
