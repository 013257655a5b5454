"""Does the panel beat its best judge? Everything here is measured on the audit half."""

from dataclasses import dataclass
from typing import Literal

from truescore.kinds.ensemble.findings.direction import direction
from truescore.kinds.ensemble.results import Aggregate, EnsembleResults, Estimate

_LEADER = {"below": "panel", "above": "judge", "undecided": "undecided"}


@dataclass(frozen=True)
class Rival:
    case: str  # whose picks are detectably better: "panel", "judge" or "undecided"
    name: str
    gain: Estimate  # in picked quality, of the judge alone over the panel
    panel_lead: Estimate  # the same, seen from the panel


@dataclass(frozen=True)
class LeastError:
    """The panel's error beside that of the judge who has least.

    "lower" needs every judge's interval to agree, so it needs no correction for their number.
    Results that were saved without those intervals are at most "lower_estimate".
    """

    case: Literal["lower", "lower_estimate", "not_lower"]
    panel: float
    name: str
    judge: float
    tested: bool


@dataclass(frozen=True)
class PanelOrJudge:
    chosen: Rival  # had the least error on the calibration half
    hindsight: Rival  # made the best picks on the audit half
    same_judge: bool
    same_verdict: bool
    error: LeastError


def panel_or_judge(results: EnsembleResults) -> PanelOrJudge | None:
    alone = [row for row in results.panels if len(row.members) == 1]
    if not alone:
        return None
    chosen = min(alone, key=lambda row: row.calibration_common_mode or 0)
    hindsight = max(alone, key=lambda row: (row.gain.value or 0, row is chosen))
    rivals = _rival(results, chosen), _rival(results, hindsight)
    return PanelOrJudge(
        *rivals, chosen is hindsight, rivals[0].case == rivals[1].case, _least_error(results, alone)
    )


def _rival(results: EnsembleResults, alone: Aggregate) -> Rival:
    gain = alone.gain
    lead = Estimate(value=-(gain.value or 0), low=-(gain.high or 0), high=-(gain.low or 0))
    return Rival(_LEADER[direction(gain)], results.panel[alone.members[0]], gain, lead)


def _least_error(results: EnsembleResults, alone: list[Aggregate]) -> LeastError:
    least, panel = min(alone, key=lambda row: row.common_mode), results.panels[-1].common_mode
    tested = least.extra_error.low is not None
    found = panel, results.panel[least.members[0]], least.common_mode, tested
    if all(direction(row.extra_error) == "above" for row in alone):
        return LeastError("lower", *found)
    return LeastError("lower_estimate" if panel < least.common_mode else "not_lower", *found)
