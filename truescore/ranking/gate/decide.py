"""Decide between a baseline and a candidate."""

import math
from dataclasses import dataclass, replace

import numpy as np

from truescore.estimators.mean import MeanScore
from truescore.inputs.run_pair import BASELINE, CANDIDATE
from truescore.ranking.gate import margin
from truescore.ranking.gate.gaps import Gap, measure_gap
from truescore.ranking.gate.options import Gate
from truescore.ranking.gate.records import Decision, Loss, Plan
from truescore.stats import power


@dataclass(frozen=True)
class Decided:
    decision: Decision
    found: Gap
    loss: Loss
    detectable_gap: float | None = None
    plan: Plan | None = None


def decide(mean: MeanScore, gate: Gate, failure: float | None) -> Decided:
    """`failure` is the worst score there is, if one is known."""
    found, loss = open_loss(measure_gap(mean, mean.whole, gate), mean, gate, failure)
    decision = conclude(found, loss, gate)
    if decision != "undecided" or loss.worst is None:
        return Decided(decision, found, loss)
    return Decided(decision, found, loss, *_planning(found, mean, gate, loss.worst))


def conclude(found: Gap, loss: Loss | None, gate: Gate) -> Decision:
    """The first decision that applies. Without `loss`, no margin is met."""
    distinguishable = found.p <= gate.alpha
    if distinguishable and gate.direction * found.gap > 0:
        return "better"
    if loss and loss.largest is not None and gate.margin is not None and loss.largest < gate.margin:
        return "within-margin"
    if distinguishable:
        return "worse"
    return "usually-worse" if found.signs and found.signs.usually == "worse" else "undecided"


def open_loss(found: Gap, mean: MeanScore, gate: Gate, failure: float | None) -> tuple[Gap, Loss]:
    """The largest loss that is left open. Under a margin, the gap's interval is stretched to it."""
    scores, design = mean.scores, mean.design
    worst = _worst_loss(mean, gate, failure)
    gains = gate.direction * (scores[CANDIDATE] - scores[BASELINE])
    by_interval = found.high if gate.lower_is_better else -found.low
    bounds = [margin.largest_loss(gains, by, worst, gate.alpha) for by in design.groupings]
    largest = float(np.fmax.reduce([by_interval, *bounds]))
    within = gate.margin is not None and largest < gate.margin
    widened = gate.margin is not None and largest > by_interval
    if widened:
        found = (
            replace(found, high=largest) if gate.lower_is_better else replace(found, low=-largest)
        )
    loss = Loss(
        largest=largest,
        limits=mean.guard.source,
        worst=worst,
        widened=widened,
        decisive=gate.margin is not None and by_interval < gate.margin and not within,
    )
    return found, loss


def _worst_loss(mean: MeanScore, gate: Gate, failure: float | None) -> float:
    """The most that the candidate could lose on one example."""
    guard = mean.guard
    least, most = guard.limits(np.array([CANDIDATE]), np.array([BASELINE]))
    worst = float(most[0] if gate.lower_is_better else -least[0])
    if failure is not None and not gate.lower_is_better:
        # A candidate that always scored 7 to 9 can still fail outright.
        return max(worst, float(guard.highest[BASELINE]) - failure)
    return worst


def _planning(
    found: Gap, mean: MeanScore, gate: Gate, worst: float
) -> tuple[float | None, Plan | None]:
    """The smallest gap that the test would find, and the nearest way to a decision."""
    design = mean.design
    evidence = np.array([found.se]), np.array([found.effective_examples]), design.df, gate.alpha
    verdicts, pull = mean.verdicts, found.unseen
    detectable = float(power.detectable_gap(*evidence, verdicts=verdicts, unseen=pull)[0])
    growth = power.growth_needed(np.array([found.gap]), *evidence, verdicts=verdicts, unseen=pull)
    gain = gate.direction * found.gap

    ways = {"better" if gain > 0 else "worse": float(growth[0])}
    if (room := _room(gain, gate)) > 0:
        # `room` errs towards more examples: with no variation, one too few would never decide.
        unseen = (worst + room) * design.unit_weights.max()
        growth = power.growth_needed(np.array([room]), *evidence, verdicts=False, unseen=unseen)
        ways["within-margin"] = float(growth[0])
    if runs := found.runs:
        detectable = float(np.maximum(detectable, runs.detectable(gate.alpha)[0]))
        for way, needed in ways.items():
            size = np.array([room if way == "within-margin" else gain])
            ways[way] = float(np.maximum(needed, runs.growth(size, gate.alpha)[0]))
    # Where an approximation says that these examples should have sufficed, it does not fit them.
    plans = [
        Plan.model_validate({"examples": math.ceil(times * len(design.weights)), "outcome": way})
        for way, times in ways.items()
        if times > 1
    ]
    nearest = min(plans, key=lambda plan: plan.examples, default=None)
    return detectable if detectable > abs(gain) else None, nearest


def _room(gain: float, gate: Gate) -> float:
    """How far the observed gap is inside the margin."""
    return 0.0 if gate.margin is None else round(gain + gate.margin, 12)
