"""How much of their error do the judges share?"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Literal

from truescore.render.article import Display, Finding, show_figure, show_table
from truescore.render.figures.axis import Axis, rows
from truescore.render.figures.layers import Area, Label, Layer, Line, boxes, level
from truescore.render.figures.names import FONT_SIZE, shortened, text_width
from truescore.render.figures.palette import BLUE, INK, MUTED, ORANGE
from truescore.render.figures.plot import WIDE, Plot, plot
from truescore.render.labels import labels_in
from truescore.render.numbers import count, fixed, span, whole
from truescore.render.tables.model import Column, Table, fields_of, numbers, text
from truescore.render.terminal import as_text
from truescore.sections import Section
from truescore.sections.ensemble.anchors import Variants
from truescore.sections.ensemble.assumptions import breaks, off_scale
from truescore.sections.ensemble.core import EnsembleResults
from truescore.sections.ensemble.view import AuditView, two_decimals

_ABOUT_SEVERAL_JUDGES = ("disagreement", "effective_judges")
_MOST_NAMED = 24

Sharing = Literal[
    "unanchored", "negative", "absent", "one_judge", "undetermined", "fewer", "not_clearly_fewer"
]


def sharing(results: EnsembleResults) -> Sharing:
    """Whether the panel is worth fewer independent judges than it has, or why that is unknown."""
    common, size = results.geometry.common_mode.value, results.geometry.effective_judges
    if common is None:
        return "unanchored"
    if common <= 0:
        return "negative" if common < 0 else "absent"
    if len(results.panel) == 1:
        return "one_judge"
    if size.high is None:
        return "undetermined"
    return "fewer" if size.high < len(results.panel) else "not_clearly_fewer"


def telling_rows(results: EnsembleResults) -> list[int]:
    """Those of the geometry that say something of this data."""
    several = len(results.panel) > 1
    return [
        at
        for at, (name, estimate) in enumerate(results.geometry)
        if estimate.value is not None and (several or name not in _ABOUT_SEVERAL_JUDGES)
    ]


def _show(view: AuditView) -> Display:
    results, found = view.results, view.results.geometry
    case, judges, rows = sharing(results), len(results.panel), telling_rows(results)
    size, variants = found.effective_judges.value, results.find(Variants)
    table = [show_table("geometry", rows=rows)] if rows else []
    figures = {"correlations": partial(_draw_correlations, results)} if judges > 1 else {}
    values = {
        "judges": whole(judges),
        "prompts": whole(results.data.prompts),
        "candidates": whole(results.data.candidates),
        "disagreement": fixed(found.disagreement.value),
    }
    if case == "unanchored":
        findings = [Finding("unanchored", 40)]
        if results.mean_correlation is not None:
            findings.append(Finding("scores_agree", 10, "correlations" if judges > 2 else ""))
    else:
        has_size = case in ("fewer", "not_clearly_fewer")
        findings = [Finding("worth", 10, "averaging") if has_size else Finding("no_worth", 40)]
        figures["averaging"] = partial(_draw_averaging, view)
        values["common_mode"] = fixed(found.common_mode.value)
        values["effective_judges"] = two_decimals(size)
    pictured = case not in ("unanchored", "absent") and judges > 2  # one correlation is no picture
    geometry, scale = _table(view), off_scale(results)
    return Display(
        {
            "case": case,
            "lone_anchor": len(results.data.anchors) == 1 or breaks(results, "identical_anchors"),
            "remaining": size and 1 / size,
            "more_than_their_number": 1 < judges < (size or 0),
            "size_if_calibrated": variants and variants.size_if_calibrated,
            "off_scale": scale,
            "larger_if_calibrated": scale == "compressed"
            and variants
            and variants.larger_if_calibrated,
            "strays": any(abs(x or 0) > 1 + 1e-9 for row in results.correlations for x in row),
        },
        findings=findings,
        argument=[show_figure("correlations")] if pictured else table,
        evidence=table,
        tables={"geometry": geometry, "correlations": _correlations(results)},
        figures=figures,
        values=values,
        references=["afrin"],
        terminal=as_text(geometry),
    )


def _table(view: AuditView) -> Table:
    results = view.results
    rows = dict(results.geometry)
    anchors = [*results.data.anchors, "", ""]
    if not anchors[1]:
        del rows["anchor_1_noise"], rows["anchor_2_noise"]
    special: dict[str, Callable[[Any], str]] = {
        "effective_judges": two_decimals,
        "bias": view.score,
    }
    shows = [special.get(key, view.variance) for key in rows]
    unknown = "undefined" if anchors[0] else "not identifiable"
    estimates = list(rows.values())
    shown = list(zip(estimates, shows, strict=True))
    values = [unknown if e.value is None else show(e.value) for e, show in shown]
    intervals = [span(show(e.low), show(e.high)) for e, show in shown]
    columns = [
        text("Quantity", (labels_in("ensemble")["geometry"][key].format(*anchors) for key in rows)),
        Column("Estimate", values, deciding=True),
        Column("95% interval", intervals, deciding=True),
    ]
    return Table({"quantity": list(rows), **fields_of(estimates, "value", "low", "high")}, columns)


def _correlations(results: EnsembleResults) -> Table:
    names, matrix = results.panel, results.correlations
    data: dict[str, Sequence[object]] = {
        "a": [a for a in names for _ in names],
        "b": names * len(names),
        "correlation": [value for row in matrix for value in row],
    }
    columns = [numbers(name, row, two_decimals) for name, row in zip(names, matrix, strict=True)]
    return Table(data, [text("Judge", names), *columns])


def _draw_averaging(view: AuditView, width: int) -> Plot:
    """What averaging leaves of one judge's error, and what it would leave if none were shared."""
    results = view.results
    common, judges = results.geometry.common_mode, len(results.panel)
    left = common.value or 0
    one = left + (results.geometry.disagreement.value or 0)
    bars = {
        "One judge, on average": one,
        f"The mean of these {count(judges)}": left,
        "If their errors were independent": one / judges,
    }
    layers: list[Layer] = []
    for row, (name, value) in enumerate(bars.items()):
        layers.append(
            Area(*boxes(0, value, row - 0.17, row + 0.17), BLUE if row == 1 else MUTED, 0.6)
        )
        layers.append(Label(0, row - 0.37, f"{name}: {view.variance(value)}"))
    if common.low is not None and common.high is not None:
        layers.append(Line(*level(1, common.low, common.high), INK, 1.8))
    margin = 14 if width < WIDE else 100
    x = Axis("Error variance", 0)
    return plot(width, 138, layers, x, rows(-0.7, 2.4), left=margin, right=margin)


def _draw_correlations(results: EnsembleResults, width: int) -> Plot:
    """The lower triangle: the first judge has no row, and the last no column."""
    judges = len(results.panel)
    named = judges <= _MOST_NAMED
    names = [shortened(name, 48 if width >= WIDE else 18) for name in results.panel]
    longest = max(map(text_width, names)) if named else 0
    left, side = max(44, 14 + longest), judges - 1
    cell = min(54, (width - left - 8) / side)
    spare = width - left - cell * side
    layers: list[Layer] = []
    for i, row in enumerate(results.correlations):
        for j, value in enumerate(row[:i]):
            if value is not None:
                square = boxes(j + 0.53, j + 1.47, i + 0.53, i + 1.47)
                strength = 0.05 + 0.5 * min(abs(value), 1)
                layers.append(Area(*square, BLUE if value >= 0 else ORANGE, strength))
            if cell >= 19:
                label = fixed(value, 2).replace("0.", ".", cell < 34)
                layers.append(
                    Label(j + 1, i + 1, label, "center", size=min(FONT_SIZE, cell * 0.42))
                )
    x = Axis("", 0.5, judges - 0.5, whole=True, of_names=True)
    y = Axis("", judges + 0.5, 1.5, whole=True, of_names=True)
    if named:
        across = list(enumerate(names, 1))[:: 1 if cell >= 19 else 3]
        x, y = (
            replace(x, ticks=dict(across), slanted=True),
            replace(y, ticks=dict(enumerate(names, 1))),
        )
    margins = {"left": left + spare / 2, "right": spare / 2, "bottom": 26 + 0.71 * longest}
    return plot(width, min(cell, 36) * side, layers, x, y, (), **margins)


GEOMETRY = Section("geometry", "ensemble/geometry.html.j2", _show)
