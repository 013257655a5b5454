"""Which judges to use, and how to combine them."""

from dataclasses import dataclass

from truescore.kinds.ensemble.findings.direction import Direction, direction
from truescore.kinds.ensemble.results import Aggregate, EnsembleResults
from truescore.render.labels import labels_in


@dataclass(frozen=True)
class Combining:
    """The aggregators that pick detectably better or worse than the plain mean."""

    better: list[str]
    worse: list[str]
    rows: list[int]  # of the aggregators; the median of two judges is their mean


@dataclass(frozen=True)
class Recommendation:
    case: Direction  # of its gain in picked quality over the whole panel
    members: list[str]
    is_one_judge: bool
    is_whole_panel: bool
    chosen: Aggregate
    whole: Aggregate
    audited: int  # panels
    rows: list[int]  # of the panels, to show on the page


def combining(results: EnsembleResults) -> Combining:
    called = labels_in("ensemble")["aggregators_in_a_sentence"]
    sides = {called[row.name]: direction(row.gain) for row in results.aggregators[1:]}
    return Combining(
        better=[name for name, side in sides.items() if side == "above"],
        worse=[name for name, side in sides.items() if side == "below"],
        rows=[
            at
            for at, row in enumerate(results.aggregators)
            if row.name != "median" or len(row.members) > 2
        ],
    )


def recommendation(results: EnsembleResults) -> Recommendation | None:
    if results.recommended is None:
        return None
    chosen = results.panels[results.recommended]
    return Recommendation(
        case=direction(chosen.gain),
        members=[results.panel[at] for at in chosen.members],
        is_one_judge=len(chosen.members) == 1,
        is_whole_panel=len(chosen.members) == len(results.panel),
        chosen=chosen,
        whole=results.panels[-1],
        audited=len(results.panels),
        rows=sorted({*_best_of_each_size(results.panels).values(), results.recommended}),
    )


def _best_of_each_size(panels: list[Aggregate]) -> dict[int, int]:
    """From a size to the place of its panel with the least error on the calibration half."""
    best: dict[int, int] = {}
    for at, panel in sorted(enumerate(panels), key=lambda row: row[1].calibration_common_mode or 0):
        best.setdefault(len(panel.members), at)
    return best
