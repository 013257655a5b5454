"""The first screen."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from truescore.kinds.ensemble.findings.direction import Direction, direction
from truescore.kinds.ensemble.results import EnsembleResults
from truescore.render.article import Finding


class Headline(Finding):
    wording: ClassVar[str] = "ensemble/lead.html.j2"


@dataclass(frozen=True)
class SharedError(Headline):
    case: Literal["no_anchor", "negative", "absent", "one_judge", "undetermined", "measured"]
    remaining: float | None = None  # the share of the average judge's error left in the mean
    others_dropped: bool = False


@dataclass(frozen=True)
class Inflation(Headline):
    case: Direction
    size: float
    conservative: bool


def shared_error(results: EnsembleResults) -> SharedError:
    found = results.geometry
    common = found.common_mode.value
    if common is None:
        return SharedError("no_anchor")
    if common <= 0:
        return SharedError("negative" if common < 0 else "absent")
    if len(results.panel) == 1:
        return SharedError("one_judge", others_dropped=len(results.judges) > 1)
    if found.effective_judges.low is None:
        return SharedError("undetermined")
    return SharedError("measured", common / (common + (found.disagreement.value or 0)))


def inflation(results: EnsembleResults) -> Inflation | None:
    if not results.best_of_k:
        return None
    excess = results.best_of_k[-1].excess
    conservative = len(results.data.anchors) == 1 and (results.geometry.common_mode.value or 0) > 0
    return Inflation(direction(excess), abs(excess.value or 0), conservative)
