"""What changes when the answers' style is held equal?"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from truescore.core.results import FloatOrNone, Record
from truescore.render.article import Display, Finding, show_figure, show_table
from truescore.render.figures.layers import Mark
from truescore.render.figures.palette import BLUE, MUTED
from truescore.render.figures.plot import Plot
from truescore.render.figures.rows import Point, row_plot
from truescore.render.tables.model import Table, deciding, fields_of, numbers, ranges, text
from truescore.sections import Section
from truescore.sections.battles.style import doubled
from truescore.sections.ranking.featured import Featured
from truescore.sections.ranking.subsets import SUBSETS

if TYPE_CHECKING:
    from truescore.sections.battles.core import BattleResults
    from truescore.sections.battles.estimate import RatedBattles
    from truescore.sections.battles.view import BattleView

_MOST_DRAWN, _LEADERS = 12, 3


class Coefficient(Record):
    """In log odds, for the control's (a - b) / (a + b)."""

    control: str
    coefficient: float
    low: FloatOrNone
    high: FloatOrNone


class Gap(Record):
    gap: float
    low: FloatOrNone
    high: FloatOrNone


class Controls(Record):
    coefficients: list[Coefficient]
    # With no control, in the leaderboard's order:
    uncontrolled: list[float]
    uncontrolled_ranks: list[int]
    uncontrolled_gap: Gap  # of the featured pair


def measure_controls(ratings: RatedBattles, results: BattleResults) -> Controls | None:
    if not (plain := ratings.uncontrolled):
        return None
    effects, featured = ratings.overall.effects(), results[Featured].overall
    pair = plain.overall.compare(ratings.order[[featured.a, featured.b]])
    place = np.zeros(len(ratings.names), dtype=np.intp)
    place[plain.order] = np.arange(len(plain.order))
    return Controls(
        coefficients=[
            Coefficient(control=name, coefficient=value, low=low, high=high)
            for name, value, low, high in zip(
                ratings.battles.controls, effects.value, effects.low, effects.high, strict=True
            )
        ],
        uncontrolled=plain.estimates.value[place[ratings.order]].tolist(),
        uncontrolled_ranks=plain.ranks[place[ratings.order]].tolist(),
        uncontrolled_gap=Gap(gap=pair.gap[0], low=pair.low[0], high=pair.high[0]),
    )


def show(view: BattleView) -> Display | None:
    results = view.results
    if not (controls := results.find(Controls)):
        return None
    board, pair = results.leaderboard, results[Featured].overall
    moves = [row.score - before for row, before in zip(board, controls.uncontrolled, strict=True)]
    by_move = sorted(range(len(board)), key=lambda place: -abs(moves[place]))
    first_before = controls.uncontrolled_ranks.index(1)
    chosen = [pair.a, pair.b] if results.settings.pair else []
    wanted = [*chosen, *range(min(len(board), _LEADERS)), first_before, *by_move]
    drawn = list(dict.fromkeys(wanted))[:_MOST_DRAWN]
    figures = {"controlled": partial(_figure, view, controls, chosen, drawn[len(chosen) :])}
    if chosen:
        figures["controlled_gap"] = partial(_gap_figure, view, controls)
    clear = [c for c in controls.coefficients if (c.low or 0) > 0 or (c.high or 0) < 0]
    before = zip(board, controls.uncontrolled, strict=True)
    return Display(
        {
            "pair": pair,
            "pair_standing": view.standing(pair.p, pair.distinguishable),
            "mover": by_move[0],
            "move": moves[by_move[0]],
            "first_before": first_before,
            "all_drawn": len(drawn) == len(board),
            "leaders": _LEADERS,
            "strongest": max(clear, key=lambda each: abs(each.coefficient), default=None),
            "doubled": doubled,
        },
        findings=[
            Finding("finding", 4, "controlled_gap")
            if chosen
            else Finding("finding", 22, "controlled")
        ],
        argument=[show_table("controls"), show_figure("controlled")],
        evidence=[show_table("controlled")],
        tables={"controls": _coefficients(view, controls), "controlled": _ratings(view, controls)},
        figures=figures,
        values={"uncontrolled_gap": view.scale.points(controls.uncontrolled_gap.gap)}
        | {f"uncontrolled:{row.judge}": view.scale.score(rating) for row, rating in before},
    )


def _coefficients(view: BattleView, controls: Controls) -> Table:
    data = fields_of(controls.coefficients, *Coefficient.model_fields)

    def signed(value: float | None) -> str:
        return "" if value is None else f"{value:+.2f}".replace("-", "−")

    worth, low, high = (
        [None if value is None else doubled(value) for value in data[key]]
        for key in ("coefficient", "low", "high")
    )
    columns = [
        text("Control", data["control"]),
        deciding(numbers("Twice as much (points)", worth, view.scale.gap)),
        ranges(f"{view.scale.level} interval", low, high, view.scale.gap_interval),
        numbers("Coefficient", data["coefficient"], signed),
    ]
    return Table(data, columns)


def _ratings(view: BattleView, controls: Controls) -> Table:
    controlled = [row.score for row in view.results.leaderboard]
    columns = [
        deciding(numbers("Uncontrolled", controls.uncontrolled, view.scale.number)),
        deciding(numbers("Controlled", controlled, view.scale.number)),
    ]
    data = {"uncontrolled": controls.uncontrolled, "controlled": controlled}
    return view.table_of_judges(data, columns)


def _gap_figure(view: BattleView, controls: Controls, width: int) -> Plot:
    pair, plain = view.results[Featured].overall, controls.uncontrolled_gap
    points = [
        Point(0, plain.gap, Mark(MUTED, filled=False), plain.low, plain.high),
        Point(1, pair.gap, Mark(BLUE, "D"), pair.low, pair.high),
    ]
    names, sides = ["Uncontrolled", "Controlled"], (view.judge(pair.b), view.judge(pair.a))
    return row_plot(width, names, points, "Gap in rating (points)", reference=0, sides=sides)


def _figure(
    view: BattleView, controls: Controls, chosen: list[int], others: list[int], width: int
) -> Plot:
    places = [*chosen, *sorted(others)]
    before = Mark(MUTED, filled=False, label="Uncontrolled", dashes="")
    after = Mark(BLUE, "D", label="Controlled", dashes="")
    ends = [(controls.uncontrolled[at], view.results.leaderboard[at].score) for at in places]
    points = [Point(row, old, before, old, new) for row, (old, new) in enumerate(ends)]
    points += [Point(row, new, after) for row, (_, new) in enumerate(ends)]
    breaks = [len(chosen)] if chosen and others else []
    return row_plot(width, list(map(view.judge, places)), points, "Rating", breaks=breaks)


CONTROLS = Section(
    "controls",
    "battles/controls.html.j2",
    show,
    compute=measure_controls,
    record=Controls,
    needs=(SUBSETS,),
)
