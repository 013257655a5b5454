"""What was audited, in the terms on which every section's wording depends."""

from dataclasses import dataclass

from truescore.kinds.ensemble.results import BestOfK, EnsembleResults


@dataclass(frozen=True)
class Outline:
    judges: int  # that were kept
    several_judges: bool
    anchors: int
    one_anchor: bool
    two_anchors: bool
    calibrated: bool
    uses_split: bool  # something is fitted, chosen or certified on half of the prompts
    scale: tuple[float, float] | None  # the anchors' lowest and highest possible scores
    unselected: BestOfK | None  # K = 1
    widest_search: BestOfK | None  # the largest K


def outline(results: EnsembleResults) -> Outline:
    judges, anchors, curve = len(results.panel), len(results.data.anchors), results.best_of_k
    calibrated = results.settings.calibration == "linear"
    return Outline(
        judges=judges,
        several_judges=judges > 1,
        anchors=anchors,
        one_anchor=anchors == 1,
        two_anchors=anchors == 2,
        calibrated=calibrated,
        uses_split=bool(anchors and (calibrated or results.panels or results.certificate)),
        scale=results.settings.range,
        unselected=curve[0] if curve else None,
        widest_search=curve[-1] if curve else None,
    )
