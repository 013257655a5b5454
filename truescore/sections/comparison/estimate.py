"""Ask every question of the comparison, and say whether the gate passes."""

from dataclasses import replace

import numpy as np

from truescore.core.units import unit_of_score
from truescore.estimators.mean import MeanScore
from truescore.inputs.options import PairReading
from truescore.inputs.run_pair import Runs
from truescore.ranking.board import mean_of
from truescore.ranking.gate.decide import decide
from truescore.ranking.gate.gaps import compare_subsets
from truescore.ranking.gate.options import Gate
from truescore.ranking.gate.records import LOSSES, Decision, SubsetGap
from truescore.ranking.gate.sequential import decide_early
from truescore.sections.comparison.checks import refuse_doubtful, refuse_thin_baseline
from truescore.sections.comparison.core import ComparisonResults, Data, Failure, Missing, Side
from truescore.sections.comparison.missing import Paired, pair_runs
from truescore.sections.comparison.unfinished import look_at
from truescore.sections.crossed import crossed_groups


def compare_runs(runs: Runs, gate: Gate) -> tuple[Paired, ComparisonResults]:
    look = look_at(runs, gate) if gate.sequential else None
    paired = look.paired if look else pair_runs(runs, gate)
    scores, missing = paired.screened.scores, paired.missing
    mean = mean_of(runs.verdicts, paired.screened, gate)
    data = _describe(runs, paired, mean, gate)
    refuse_doubtful(runs, gate, data)

    decided = decide(mean, gate, paired.failure)
    if "no-failure-value" in missing.shortfalls and decided.decision not in LOSSES:
        # The examples that the candidate lacks may be its worst, and nothing can stand for them.
        decided = replace(decided, decision="undecided", detectable_gap=None, plan=None)
    if look:
        decided = decide_early(decided, look.bets, gate, look.width)
    subsets = [] if look else compare_subsets(paired.screened.subsets, mean, gate)
    if not (failures := _failures(decided.decision, missing, subsets, gate)):
        refuse_thin_baseline(runs, paired, gate)
    own = mean.estimate()
    baseline, candidate = (
        Side(
            name=name,
            source=source,
            score=own.value[j],
            low=own.low[j],
            high=own.high[j],
            lowest=mean.guard.lowest[j],
            highest=mean.guard.highest[j],
        )
        for j, (name, source) in enumerate(zip(runs.names, runs.sources, strict=True))
    )
    found = decided.found
    return paired, ComparisonResults(
        provenance=runs.provenance,
        reading=PairReading(**dict(runs.verdicts.reading)),
        settings=gate,
        decision=decided.decision,
        failures=failures,
        baseline=baseline,
        candidate=candidate,
        gap=found.gap,
        se=found.se,
        low=found.low,
        high=found.high,
        p=found.p,
        signs=found.signs,
        gained=int(np.sum(paired.gains > 0)),
        lost=int(np.sum(paired.gains < 0)),
        n=scores.shape[1],
        loss=decided.loss,
        detectable_gap=decided.detectable_gap,
        plan=decided.plan,
        missing=missing,
        subsets=subsets,
        data=data,
    )


def _failures(
    decision: Decision, missing: Missing, subsets: list[SubsetGap], gate: Gate
) -> list[Failure]:
    if gate.fail_on == "never":
        return []
    causes: dict[Failure, bool] = {
        "worse": decision == "worse",
        "usually-worse": decision == "usually-worse",
        "undecided": decision == "undecided" and gate.fail_on == "unproven",
        "subset": gate.per_subset and any(row.decision in LOSSES for row in subsets),
    }
    return [*missing.shortfalls, *(cause for cause, applies in causes.items() if applies)]


def _describe(runs: Runs, paired: Paired, mean: MeanScore, gate: Gate) -> Data:
    verdicts, screened, design = runs.verdicts, paired.screened, mean.design
    unweighted = np.unique(verdicts.subset[screened.unweighted])
    return Data(
        units=design.units,
        clustered=design.clustered,
        cluster_noun=verdicts.unit_noun(screened.used) if design.clustered else None,
        crossed=crossed_groups(verdicts.groupings(screened.used)),
        effective_units=design.effective_units,
        most_repeats=verdicts.most_repeats,
        are_verdicts=verdicts.are_verdicts,
        are_fractions=bool(screened.scores.min() >= 0 and screened.scores.max() <= 1),
        has_ties=verdicts.tie_shares is not None,
        score_unit=unit_of_score(
            verdicts.score_name, gate.unit, are_verdicts=verdicts.are_verdicts
        ),
        allows_unseen=mean.guard.applies(design),
        unweighted_subsets=[verdicts.subsets[s] for s in unweighted],
    )
