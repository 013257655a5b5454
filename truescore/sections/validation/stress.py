"""Where do the bounds on picking the best of K break?"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from truescore.render.article import Display, show_figure, show_table
from truescore.render.figures.axis import Axis
from truescore.render.figures.layers import Layer, Line, Mark, curve, level
from truescore.render.figures.palette import BLUE, INK, MUTED, ORANGE
from truescore.render.figures.plot import Plot, plot
from truescore.render.numbers import fixed
from truescore.render.tables.model import Column, Table, deciding, text
from truescore.sections import Section
from truescore.sections.validation.tables import rate_column
from truescore.sections.validation.view import StudyView
from truescore.simulation.results import Stress


def _show(view: StudyView) -> Display:
    cases, settings = view.results.stress, view.stress.settings
    labels = [each.label for each in settings]
    return Display(
        {
            "tried": settings,
            "k": cases[0].k[-2],  # at which exceedance is measured
            "ratio": {case.name: case.ratio[-2] for case in cases},
            "exceedance": {case.name: case.exceedance for case in cases},
        },
        place="folded",
        evidence=[show_figure("stress"), show_table("stress")],
        tables={"stress": _table(cases, labels)},
        figures={"stress": partial(_draw, cases, labels)},
    )


def _table(cases: Sequence[Stress], labels: list[str]) -> Table:
    exceedances = [case.exceedance for case in cases]
    data: dict[str, list[Any]] = {"errors": labels}
    columns = [text("Errors", labels), deciding(rate_column("Over the 95% bound", exceedances, 2))]
    for at, k in enumerate(cases[0].k):
        data[f"ratio_k{k}"] = [case.ratio[at] for case in cases]
        data[f"ratio_k{k}_error"] = [case.error[at] for case in cases]
        cells = [fixed(ratio, 2) for ratio in data[f"ratio_k{k}"]]
        columns.append(Column(f"K = {k}", cells, group="Mean excess over its bound"))
    data["exceedance"] = [rate and rate.value for rate in exceedances]
    return Table(data, columns)


def _draw(cases: Sequence[Stress], labels: list[str], width: int) -> Plot:
    looks = [Mark(BLUE), Mark(MUTED, filled=False), Mark(ORANGE, "D"), Mark(INK, "s", False)]
    marks = [replace(look, label=label) for look, label in zip(looks, labels, strict=True)]
    layers: list[Layer] = [Line(*level(1), MUTED, 1)]
    for mark, case in zip(marks, cases, strict=True):
        layers += curve(range(len(case.k)), case.ratio, mark, 6)
    x = Axis("Candidates searched, K", ticks=dict(enumerate(map(str, cases[0].k))))
    return plot(width, 270, layers, x, Axis("Mean excess over its bound", 0, grid=True), marks)


STRESS = Section("stress", "validation/stress.html.j2", _show)
