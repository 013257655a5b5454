"""Which side of zero an estimate is on, as far as its interval can tell."""

from typing import Literal

from truescore.kinds.ensemble.results import Estimate

Direction = Literal["above", "below", "undecided"]


def direction(estimate: Estimate) -> Direction:
    if (estimate.low or 0) > 0:
        return "above"
    return "below" if (estimate.high or 0) < 0 else "undecided"
