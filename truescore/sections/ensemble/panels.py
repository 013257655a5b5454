"""Would a smaller panel, or another way of combining the judges, do better?"""

from functools import partial
from typing import Any

import numpy as np

from truescore.core.results import Record
from truescore.render.article import Display, show_figure, show_table
from truescore.render.figures.axis import Axis
from truescore.render.figures.layers import Dots, Mark
from truescore.render.figures.palette import BLUE, MUTED, ORANGE
from truescore.render.figures.plot import Plot, plot
from truescore.render.labels import labels_in
from truescore.render.tables.model import Table, deciding, fields_of, numbers, text
from truescore.sections import Section
from truescore.sections.ensemble.aggregates import ALL_PANELS_UP_TO, Aggregate, Trial
from truescore.sections.ensemble.core import EnsembleResults
from truescore.sections.ensemble.fitted import Fitted, stream
from truescore.sections.ensemble.view import AuditView, ends_of, interval_column


class Panels(Record):
    aggregators: list[Aggregate]  # of the whole panel, the mean first
    tried: list[Aggregate]  # sub-panels under the mean, by size, so that the whole panel is last
    sampled: bool  # there were too many to try them all
    recommended: int  # its place in `tried`


def _compute(fitted: Fitted, results: EnsembleResults) -> Panels | None:
    if not fitted.panel or len(results.panel) < 2:
        return None
    trial = Trial(fitted.panel)
    tried, recommended = trial.panels(stream(results.settings, "panels"))
    return Panels(
        aggregators=trial.aggregators(),
        tried=tried,
        sampled=len(results.panel) > ALL_PANELS_UP_TO,
        recommended=recommended,
    )


def _show(view: AuditView) -> Display | None:
    if not (found := view.results.find(Panels)):
        return None
    judges, ways = view.results.panel, found.aggregators
    names = [labels_in("ensemble")["aggregators"][row.name] for row in ways]
    members = [[judges[at] for at in row.members] for row in found.tried]
    # The median of two judges is their mean.
    distinct = [at for at, row in enumerate(ways) if row.name != "median" or len(judges) > 2]
    best = sorted({*_best_of_each_size(found.tried).values(), found.recommended})
    return Display(
        {"chosen": found.tried[found.recommended], "members": members[found.recommended]},
        evidence=[
            show_table("panels", rows=best),
            show_figure("panels"),
            show_table("aggregators", rows=distinct),
        ],
        tables={
            "aggregators": _table("aggregator", names, ways, view),
            "panels": _table("panel", list(map(", ".join, members)), found.tried, view),
        },
        figures={"panels": partial(_draw, found)},
    )


def _best_of_each_size(panels: list[Aggregate]) -> dict[int, int]:
    """From a size to the place of its panel with the least error on the calibration half."""
    best: dict[int, int] = {}
    for at, panel in sorted(enumerate(panels), key=lambda row: row[1].calibration_common_mode or 0):
        best.setdefault(len(panel.members), at)
    return best


def _table(key: str, names: list[str], rows: list[Aggregate], view: AuditView) -> Table:
    plain = ("bias", "common_mode", "disagreement", "effective_judges", "calibration_common_mode")
    data: dict[str, list[Any]] = {key: names, "size": [len(row.members) for row in rows]}
    data |= fields_of(rows, *plain, "excess_bound")
    gains = [row.gain for row in rows]
    data |= ends_of("gain", gains)
    most = len(rows[0].excess)
    for curve in ("picked_quality", "excess", "regret"):
        data |= {f"{curve}_k{k + 1}": [getattr(row, curve)[k] for row in rows] for k in range(most)}
    best_of = f"Best of {most}"
    columns = [
        text(key.capitalize(), names),
        deciding(numbers("Gain", data["gain"], view.gain)),
        deciding(interval_column(gains, view.gain)),
        numbers("Picked quality", data[f"picked_quality_k{most}"], view.score, best_of),
        numbers("Excess", data[f"excess_k{most}"], view.score, best_of),
        numbers("Shared error", data["common_mode"], view.variance),
        numbers("Bias", data["bias"], view.score),
    ]
    return Table(data, columns)


def _draw(found: Panels, width: int) -> Plot:
    rows = found.tried
    groups = {
        Mark(MUTED, filled=False, label="Sub-panel", dashes=""): rows,
        Mark(BLUE, "s", label="Whole panel", dashes=""): rows[-1:],
        Mark(ORANGE, "*", label="Recommended", dashes=""): [rows[found.recommended]],
    }
    layers = []
    for (mark, members), size in zip(groups.items(), (5, 9, 13), strict=True):
        points = np.array([(row.disagreement or 0, row.common_mode) for row in members], float)
        layers.append(Dots(points[:, 0], points[:, 1], mark, size))
    x, y = Axis("Disagreement", grid=True), Axis("Shared error", grid=True)
    return plot(width, 280, layers, x, y, list(groups))


PANELS = Section("panels", "ensemble/panels.html.j2", _show, compute=_compute, record=Panels)
