"""What the certificate and the tail check can say."""

from dataclasses import dataclass
from typing import Literal

from truescore.kinds.ensemble.results import CertifiedBound, EnsembleResults

_UNDERMINING = ("unlike_candidates", "negative_noise", "identical_anchors", "negative_common_mode")


@dataclass(frozen=True)
class Certified:
    # Whether there are enough prompts for the correction to fall below the estimate.
    case: Literal["never_enough", "too_few", "enough"]
    bound: CertifiedBound  # on mean excess, from the variance alone
    scale_width: float
    doubted: bool
    rows: list[int]  # the bounds that are narrower than the scale


@dataclass(frozen=True)
class TailVerdict:
    rejected: int
    points: int


def certified(results: EnsembleResults) -> Certified | None:
    certificate, scale = results.certificate, results.settings.range
    if not certificate or not scale:
        return None
    doubted = any(breach.kind in _UNDERMINING for breach in results.breaches)
    rows = [at for at, b in enumerate(certificate.bounds) if not b.capped and not b.beyond_range]
    found = certificate.bounds[0], scale[1] - scale[0], doubted, rows
    if (needed := certificate.prompts_needed) is None:
        return Certified("never_enough", *found)
    return Certified("too_few" if needed > certificate.prompts else "enough", *found)


def tail_verdict(results: EnsembleResults) -> TailVerdict | None:
    tail = results.tail
    return TailVerdict(sum(point.rejects for point in tail), len(tail)) if tail else None
