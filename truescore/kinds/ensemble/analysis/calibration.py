"""Which judges track the anchors, and how steeply?"""

import numpy as np

from truescore.core.arrays import Floats
from truescore.core.errors import InputError
from truescore.kinds.ensemble.analysis.sample import Sample, mean_estimate
from truescore.kinds.ensemble.results import Estimate


def anchors_agree(sample: Sample) -> bool:
    return bool(sample.moments()[-2, -1] > 0)


def require_agreement(sample: Sample, names: tuple[str, ...]) -> None:
    if anchors_agree(sample):
        return
    if len(names) == 1:
        raise InputError(
            f"the anchor {names[0]!r} does not vary among a prompt's candidates, so it says "
            "nothing of which is better. Choose another with --anchor, or pass --anchor none."
        )
    raise InputError(
        f"the anchors {names[0]!r} and {names[1]!r} do not rise together within prompts, so they "
        "cannot both measure quality. Keep the one you trust with --anchor."
    )


def judge_slopes(sample: Sample) -> list[Estimate]:
    with_anchors = sample.prompt_moments[:, :-2, -2:].mean(axis=2)
    return [_ratio(column, sample.prompt_moments[:, -2, -1]) for column in with_anchors.T]


def panel_slope(sample: Sample) -> Estimate:
    with_anchors = sample.prompt_moments[:, :-2, -2:].mean(axis=(1, 2))
    return _ratio(with_anchors, sample.prompt_moments[:, -2, -1])


def clearly_positive(slope: Estimate) -> bool:
    return slope.low is not None and slope.low > 0


def _ratio(top: Floats, bottom: Floats) -> Estimate:
    """Of two means over prompts, with a delta-method interval."""
    ratio = top.mean() / bottom.mean()
    return mean_estimate(np.asarray(ratio + (top - ratio * bottom) / bottom.mean()))
