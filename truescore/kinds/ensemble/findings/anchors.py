"""What depends on the choice of anchors, and on calibration."""

from dataclasses import dataclass

from truescore.kinds.ensemble.results import EnsembleResults


@dataclass(frozen=True)
class AnchorChoices:
    common_mode_by_anchor: dict[str, float]  # against each of two anchors alone
    size_if_calibrated: float | None  # effective judges, for a panel that was not calibrated
    has_variants: bool
    slope_prompts: int


def anchor_choices(results: EnsembleResults) -> AnchorChoices:
    data, calibration = results.data, results.settings.calibration
    alone = {
        variant.anchors[0]: variant.common_mode
        for variant in results.variants
        if variant.calibration == calibration and variant.anchors != data.anchors
    }
    has_size = len(results.panel) > 1 and results.geometry.effective_judges.value
    sizes = [each.effective_judges for each in results.variants if each.calibration != calibration]
    return AnchorChoices(
        common_mode_by_anchor=alone,
        size_if_calibrated=sizes[0] if sizes and has_size else None,
        has_variants=len(results.variants) > 1,
        slope_prompts=data.calibration_prompts if calibration == "linear" else data.prompts,
    )
