"""Do the ratings predict the votes of each pair? And which pairs have none?"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from truescore.core.arrays import nan_as_none
from truescore.core.results import Record
from truescore.render.article import Display, Finding, show_figure, show_table
from truescore.render.figures.axis import Axis
from truescore.render.figures.layers import Dots, Layer, Line, Mark
from truescore.render.figures.palette import BLUE, MUTED
from truescore.render.figures.plot import WIDE, Plot, plot
from truescore.render.numbers import percent, whole
from truescore.render.tables.model import Table, deciding, fields_of, numbers, text
from truescore.sections import Section
from truescore.sections.ranking.featured import Featured
from truescore.stats.bradley_terry.head_to_head import shortest_cycles, tally_meetings
from truescore.stats.multiplicity import holm

if TYPE_CHECKING:
    from truescore.ranking.ratings import Ratings
    from truescore.sections.battles.core import BattleResults
    from truescore.sections.battles.view import BattleView

_BIN_EDGES = np.linspace(0.5, 1, 11)
_FULL_BIN = 100  # votes
_MOST_CYCLES, _MOST_MISFITS = 3, 10
_SMALLEST_MARK, _LARGEST_MARK = 3, 16
_share = partial(percent, digits=1)


class Meetings(Record):
    """Head to head, for the pairs in the order of `pairs`. Rates are a's."""

    votes: list[int]
    ties: list[int]
    observed: list[float | None]
    predicted: list[float]
    misfits: list[int]  # pairs that depart from the prediction after correction, furthest first
    cycles: list[list[int]]  # each model beats the next head to head, and the last the first


class CalibrationBin(Record):
    """The votes in which the favourite's predicted share lies in one range."""

    low: float
    high: float
    votes: int
    predicted: float
    observed: float


class Fit(Record):
    meetings: Meetings
    calibration: list[CalibrationBin]


def check_fit(ratings: Ratings, results: BattleResults) -> Fit:
    meetings = _check_meetings(ratings)
    return Fit(meetings=meetings, calibration=_calibrate(meetings))


def _check_meetings(ratings: Ratings) -> Meetings:
    """Misfits and cycles each hold Holm's correction over the pairs that met."""
    fit = ratings.overall.fit
    found = tally_meetings(ratings.rated_votes, fit.strengths[ratings.rows], fit.effects)
    met, alpha = np.flatnonzero(found.votes), ratings.settings.alpha
    misfits = met[holm(found.p_fit[met]) <= alpha]
    uneven = met[holm(found.p_even[met]) <= alpha]
    a, b = (side[uneven] for side in np.triu_indices(len(ratings.order), 1))
    beats = np.zeros((len(ratings.order),) * 2, dtype=bool)
    beats[a, b], beats[b, a] = found.net_units[uneven] > 0, found.net_units[uneven] < 0
    departure = np.abs(found.observed - found.predicted)[misfits]
    return Meetings(
        votes=found.votes.tolist(),
        ties=found.ties.tolist(),
        observed=nan_as_none(found.observed),
        predicted=found.predicted.tolist(),
        misfits=misfits[np.argsort(-departure.round(12), kind="stable")].tolist(),
        cycles=shortest_cycles(beats),
    )


def _calibrate(meetings: Meetings) -> list[CalibrationBin]:
    """The favourite is the first of each pair, unless the controls say otherwise."""
    votes, predicted = np.array(meetings.votes), np.array(meetings.predicted)
    observed = np.nan_to_num(np.array(meetings.observed, dtype=float))
    observed = np.where(predicted < 0.5, 1 - observed, observed)
    predicted = np.maximum(predicted, 1 - predicted)
    which = np.digitize(predicted.round(9), _BIN_EDGES[1:-1].round(9))
    counts = np.bincount(which, votes)
    return [
        CalibrationBin(
            low=round(_BIN_EDGES[at], 9),
            high=round(_BIN_EDGES[at + 1], 9),
            votes=int(counts[at]),
            predicted=np.average(predicted[which == at], weights=votes[which == at]),
            observed=np.average(observed[which == at], weights=votes[which == at]),
        )
        for at in np.flatnonzero(counts)
    ]


def show(view: BattleView) -> Display:
    fit = view.results[Fit]
    meetings, cycles = fit.meetings, fit.meetings.cycles[:_MOST_CYCLES]
    met = sum(map(bool, meetings.votes))
    full = [each for each in fit.calibration if each.votes >= _FULL_BIN]
    misfits = show_table("meetings", rows=range(min(len(meetings.misfits), _MOST_MISFITS)))
    calibration = [show_figure("calibration"), show_table("calibration")]
    return Display(
        {
            "met": met,
            "misfits": len(meetings.misfits),
            "cycles": [list(map(view.judge, cycle)) for cycle in cycles],
            "worst_bin": max(full, key=lambda b: abs(b.observed - b.predicted), default=None),
            "full_bin": _FULL_BIN,
            "shown_misfits": _MOST_MISFITS,
        },
        # Where the pairs that met close no loop, as against one baseline, any votes would fit.
        place="open" if met >= len(view.results.leaderboard) else "none",
        findings=[Finding("finding", 15 if 0 in cycles[0] else 35)] if cycles else [],
        argument=[misfits] if meetings.misfits else calibration[:1],
        evidence=calibration,
        tables={"meetings": _meetings(view, meetings), "calibration": _bins(fit.calibration)},
        figures={"calibration": partial(_figure, fit.calibration)},
    )


def never_met(results: BattleResults) -> list[int]:
    """By their positions in `pairs`."""
    return [at for at, votes in enumerate(results[Fit].meetings.votes) if not votes]


def show_never_met(view: BattleView) -> Display:
    pairs, featured = view.results.pairs, view.results[Featured].overall
    unmet = never_met(view.results)
    named = any({pairs.a[at], pairs.b[at]} == {featured.a, featured.b} for at in unmet)
    return Display(
        {
            "unmet": len(unmet),
            "baseline": view.baseline,
            "distinguishable": sum(pairs.distinguishable[at] for at in unmet),
            "featured": [view.judge(featured.a), view.judge(featured.b)] if named else [],
        },
        place="open" if unmet else "none",
        values={"never_met": whole(len(unmet))},
    )


def _meetings(view: BattleView, meetings: Meetings) -> Table:
    """The CSV has every pair; the others only those that depart from the prediction."""
    pairs, misfits = view.results.pairs, set(meetings.misfits)
    data: dict[str, list[Any]] = {
        "a": list(map(view.judge, pairs.a)),
        "b": list(map(view.judge, pairs.b)),
        **{key: getattr(meetings, key) for key in ("votes", "ties", "observed", "predicted")},
        "misfit": [at in misfits for at in range(len(pairs.a))],
    }
    shown = {key: [column[at] for at in meetings.misfits] for key, column in data.items()}
    columns = [
        text("A", shown["a"]),
        text("B", shown["b"]),
        deciding(numbers("Observed", shown["observed"], _share, "A’s share")),
        numbers("Predicted", shown["predicted"], _share, "A’s share"),
        numbers("Votes", shown["votes"], whole),
    ]
    return Table(data, columns)


def _bins(bins: list[CalibrationBin]) -> Table:
    data = fields_of(bins, *CalibrationBin.model_fields)
    columns = [
        text("Favourite’s chance", (f"{percent(b.low)} to {percent(b.high)}" for b in bins)),
        deciding(numbers("Predicted", data["predicted"], _share)),
        deciding(numbers("Observed", data["observed"], _share)),
        numbers("Votes", data["votes"], whole),
    ]
    return Table(data, columns)


def _figure(bins: list[CalibrationBin], width: int) -> Plot:
    left, right = (190, 150) if width >= WIDE else (60, 16)
    lowest = min(45, *(100 * each.observed - 5 for each in bins))
    layers: list[Layer] = [Line([50, 100], [50, 100], MUTED, 1)]
    most = max(each.votes for each in bins)
    for each in bins:
        size = max(_SMALLEST_MARK, _LARGEST_MARK * (each.votes / most) ** 0.5)
        layers.append(Dots(100 * each.predicted, 100 * each.observed, Mark(BLUE), size))
    x = Axis("Favourite’s predicted share (%)", 48, 102, grid=True)
    y = Axis("Observed share (%)", lowest, 103, grid=True)
    return plot(width, 260, layers, x, y, left=left, right=right)


FIT = Section("fit", "battles/fit.html.j2", show, compute=check_fit, record=Fit)
NEVER_MET = Section("never-met", "battles/never_met.html.j2", show_never_met)
