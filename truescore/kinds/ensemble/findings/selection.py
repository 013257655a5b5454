"""What picking the best of K candidates costs."""

from dataclasses import dataclass

from truescore.kinds.ensemble.findings.direction import Direction, direction
from truescore.kinds.ensemble.results import EnsembleResults

_SHOWN_K = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128, 256)
_OFTEN_TIED = 0.05


@dataclass(frozen=True)
class SelectionCost:
    case: Direction  # of the bias, by which overstatement differs from excess
    bias_size: float
    has_interval: bool
    has_bounds: bool
    anchor_noise_inflates_excess: bool
    often_tied: bool
    rows: list[int]  # of the curve, to show on the page


def selection_cost(results: EnsembleResults) -> SelectionCost | None:
    if not (curve := results.best_of_k):
        return None
    calibrated = results.settings.calibration == "linear"
    return SelectionCost(
        case=direction(results.geometry.bias),
        bias_size=abs(results.geometry.bias.value or 0),
        has_interval=curve[-1].excess.low is not None,
        has_bounds=curve[-1].excess_bound is not None,
        anchor_noise_inflates_excess=calibrated and len(results.data.anchors) == 1,
        often_tied=(results.data.tied_top_share or 0) >= _OFTEN_TIED,
        rows=[at for at, row in enumerate(curve) if row.k in (*_SHOWN_K, curve[-1].k)],
    )
