"""The warnings that stand under the first screen."""

from collections.abc import Iterator
from dataclasses import dataclass

from truescore.kinds.leaderboard.view import View
from truescore.render.article import Finding


@dataclass(frozen=True)
class Caution(Finding):
    wording = "leaderboard/cautions.html.j2"

    value: float


class FewUnits(Caution):
    """`value` is their number."""


class UnequalUnits(Caution):
    """`value` is the largest one's share of the score."""


class SkewedScores(Caution):
    """`value` is the largest skewness."""


class LoneUnit(Caution):
    """Some subset lies within one unit."""


class MuchDropped(Caution):
    """`value` is the share of examples."""


class FalseDiscoveries(Caution):
    """`value` is the share of findings that may be false, in percent."""


_BY_KIND = {
    "few": FewUnits,
    "unequal": UnequalUnits,
    "skewed": SkewedScores,
    "lone": LoneUnit,
    "dropped": MuchDropped,
}


def find_cautions(view: View) -> Iterator[Caution]:
    results = view.results
    for caution in results.cautions:
        if caution.kind in _BY_KIND:
            yield _BY_KIND[caution.kind](caution.value)
    if results.settings.correction == "bh" and results.featured:
        yield FalseDiscoveries(100 * results.settings.alpha)
