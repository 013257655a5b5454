"""Where few units leave the comparison undecided: what holds on these very prompts?"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from truescore.core.results import FloatOrNone, Record
from truescore.ranking.board import mean_of
from truescore.ranking.gate.gaps import measure_gap
from truescore.render.article import Display, Finding
from truescore.sections import Section
from truescore.sections.ranking.on_these import FEW_UNITS

if TYPE_CHECKING:
    from truescore.sections.comparison.core import ComparisonResults
    from truescore.sections.comparison.missing import Paired
    from truescore.sections.comparison.view import ComparisonView


class GapOnThese(Record):
    """A gap that is distinguishable with the units fixed. The gate does not act on it."""

    decision: Literal["better", "worse"]
    low: FloatOrNone
    high: FloatOrNone
    p: float
    other_groups: bool = False  # still relate the examples, once the units are fixed


def _compute(paired: Paired, results: ComparisonResults) -> GapOnThese | None:
    data, gate, verdicts = results.data, results.settings, paired.verdicts
    is_open = results.p > gate.alpha and not results.missing.shortfalls and not gate.sequential
    if not (is_open and data.clustered and data.effective_units <= FEW_UNITS):
        return None
    inner, used = verdicts.with_units_fixed(paired.used), paired.used
    clusters = None if inner.clusters is None else inner.clusters[used]
    crossed = tuple(groups[used] for groups in inner.crossed.values())
    mean = mean_of(verdicts, replace(paired.screened, clusters=clusters, crossed=crossed), gate)
    found = measure_gap(mean, mean.whole, gate)
    if found.p > gate.alpha:
        return None
    decision: Literal["better", "worse"] = "better" if gate.direction * found.gap > 0 else "worse"
    ends = {"low": found.low, "high": found.high}
    return GapOnThese(decision=decision, **ends, p=found.p, other_groups=clusters is not None)


def _show(view: ComparisonView) -> Display | None:
    if not view.results.data.clustered or view.results.settings.sequential:
        return None
    findings = [Finding("finding", 21)] if view.results.find(GapOnThese) else []
    return Display(place="none", findings=findings)


ON_THESE = Section("on-these", "comparison/on_these.html.j2", _show, _compute, record=GapOnThese)
