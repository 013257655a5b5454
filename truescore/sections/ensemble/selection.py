"""What does picking the best of K candidates gain, and how far does it inflate the score?"""

from functools import partial

import numpy as np

from truescore.render.article import Display, Finding, show_figure, show_table
from truescore.render.figures.axis import Axis
from truescore.render.figures.layers import Mark, curve
from truescore.render.figures.palette import BLUE, ORANGE
from truescore.render.figures.plot import Plot, plot
from truescore.render.numbers import fixed, percent, whole
from truescore.render.tables.model import Table, deciding, fields_of, numbers
from truescore.render.terminal import as_text
from truescore.sections import Section
from truescore.sections.ensemble.core import BestOfK, EnsembleResults
from truescore.sections.ensemble.view import AuditView, ends_of, interval_column

_SHOWN_K = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128, 256)
_OFTEN_TIED = 0.05
_ROUNDING = 1e-9


def _show(view: AuditView) -> Display:
    results, curve = view.results, view.results.best_of_k
    table = _table(curve, view)
    if not curve:
        return Display(place="none", tables={"best_of_k": table})
    last, tied = curve[-1], results.data.tied_top_share or 0
    rows = [at for at, row in enumerate(curve) if row.k in (*_SHOWN_K, last.k)]
    return Display(
        {
            "first": curve[0],
            "last": last,
            "often_tied": tied >= _OFTEN_TIED,
            "is_misjudged": abs(last.overstatement) > _ROUNDING,
        },
        findings=[Finding("finding", 30, "picking")],
        argument=[show_figure("picking")],
        evidence=[show_table("best_of_k", rows=rows)],
        tables={"best_of_k": table},
        figures={"picking": partial(_draw, results)},
        values={
            "k": whole(last.k),
            "excess": fixed(last.excess.value),
            "regret": fixed(last.regret.value),
            "tied_top": percent(tied),
        },
        terminal=as_text(table),
    )


def _table(rows: list[BestOfK], view: AuditView) -> Table:
    own = fields_of(rows, *BestOfK.model_fields)
    excess, regret = own["excess"], own["regret"]
    own |= ends_of("excess", excess) | ends_of("regret", regret)
    first = (
        "k",
        "picked_quality",
        "overstatement",
        "excess",
        "regret",
        "overstatement_bound",
        "regret_bound",
    )
    data = {key: own[key] for key in first} | own
    columns = [
        numbers("K", data["k"], whole),
        numbers("Mean", data["excess"], view.score, "Excess"),
        deciding(interval_column(excess, view.score, "Excess")),
        numbers("Picked quality", data["picked_quality"], view.score),
        numbers("Regret", data["regret"], view.score),
        numbers("Overstatement", data["overstatement"], view.score),
    ]
    if rows and rows[0].excess_bound is not None:
        bound = "Plug-in bound on excess"
        columns += [
            numbers("√(2v log K)", data["excess_bound"], view.score, bound),
            numbers("Variance only", data["variance_bound"], view.score, bound),
            numbers("Pass fraction", data["pass_fraction"], percent),
        ]
    return Table(data, columns)


def _draw(results: EnsembleResults, width: int) -> Plot:
    rows = results.best_of_k
    k = [row.k for row in rows]
    quality = np.array([row.picked_quality for row in rows]) - rows[0].picked_quality
    excess = np.array([row.excess.value for row in rows], dtype=float)
    curves = {
        Mark(ORANGE, "", label="By its score", dashes="--"): quality + excess,
        Mark(BLUE, "", label="By the reference"): quality,
    }
    layers = [layer for mark, values in curves.items() for layer in curve(k, values, mark)]
    x, y = Axis("Candidates searched", whole=True), Axis("Gain from picking", grid=True)
    return plot(width, 170, layers, x, y, list(curves))


SELECTION = Section("selection", "ensemble/selection.html.j2", _show)
