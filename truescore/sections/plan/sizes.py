"""Show the size that a run needs, its power curve, and what else would buy the same power."""

from functools import partial

from truescore.render.article import Display, Finding, show_figure, show_table
from truescore.render.figures.axis import Axis
from truescore.render.figures.layers import Dots, Label, Layer, Line, Mark, level
from truescore.render.figures.palette import BLUE, MUTED
from truescore.render.figures.plot import Plot, plot
from truescore.render.numbers import ABSENT, digits_for, fixed, percent, roughly, share, span, whole
from truescore.render.tables.model import Column, Table, deciding, fields_of, numbers
from truescore.sections import Section
from truescore.sections.plan.core import PlanResults, PlanView, Way

_SIZES = "examples", "examples_low", "examples_high", "cost"


def _size(examples: int | None) -> str:
    return roughly(examples) if examples else "no number"


def _money(cost: float | None) -> str:
    return ABSENT if cost is None else fixed(cost, 0 if cost >= 100 else max(2, digits_for(cost)))


def _columns(ways: list[Way], results: PlanResults) -> list[Column]:
    columns = [deciding(numbers("Examples", [way.examples for way in ways], _size))]
    if results.aim.disagreement is None:
        cells = [
            span(_size(way.examples_low), _size(way.examples_high)) if way.examples_low else ABSENT
            for way in ways
        ]
        columns.append(Column("95% range", cells, order=[way.examples_low for way in ways]))
    if results.prices:
        columns.append(deciding(numbers("Cost", [way.cost for way in ways], _money)))
    return columns


def _cheapest(ways: list[Way]) -> Way | None:
    priced = [way for way in ways if way.cost is not None]
    return min(priced, key=lambda way: way.cost or 0) if priced[1:] else None


def _show(view: PlanView) -> Display:
    results = view.results
    ways, own, pilot = results.by_repeats, results.like_pilot, results.pilot
    data = {"gap": [results.aim.gap] * len(ways)} | fields_of(ways, "repeats", *_SIZES)
    title = "Runs" if pilot and pilot.are_runs else "Samples of each"
    tables = {
        "plan": Table(data, [numbers(title, data["repeats"], whole), *_columns(ways, results)])
    }
    if ways := results.by_labels:
        labels = [way.examples and round(way.examples * (way.labelled or 0)) for way in ways]
        data = fields_of(ways, "labelled") | {"labels": labels} | fields_of(ways, *_SIZES)
        first = [numbers("Labelled", data["labelled"], percent), numbers("Labels", labels, _size)]
        tables["labels"] = Table(data, [*first, *_columns(ways, results)])
    shown = [show_table(key) for key, table in tables.items() if len(table) > 1]
    folded = [show_table(key) for key, table in tables.items() if len(table) == 1]
    figures = {}
    if results.curve[1:]:
        sizes, chances = map(list, zip(*results.curve, strict=True))
        columns = [numbers("Examples", sizes, _size), deciding(numbers("Power", chances, percent))]
        tables["power"] = Table({"examples": sizes, "power": chances}, columns)
        figures["power"] = partial(_draw, results)
    # A free label would always win, so labels are weighed only if they have a price.
    rivals = results.by_labels if "label" in results.prices else results.by_repeats
    cheapest = _cheapest(rivals)
    return Display(
        facts={
            "own": own,
            "cheapest": cheapest,
            "workable": next((way for way in results.by_repeats if way.examples), None),
            "units_in": lambda n: round(n * pilot.units / pilot.examples) if pilot else n,
            "disagreement": share(results.aim.disagreement or 0),
            "money": _money,
        },
        findings=[
            Finding("finding", 10, figure="power" if figures else ""),
            *([Finding("choice", 20)] if shown else []),
        ],
        argument=[*map(show_figure, figures), *shown],
        evidence=[*folded, *map(show_table, figures)],
        tables=tables,
        figures=figures,
        values={"examples": _size(own.examples)},
        references=["gaffke", "holm"],
    )


def _draw(results: PlanResults, width: int) -> Plot:
    sizes, chances = zip(*results.curve, strict=True)
    own = results.like_pilot
    layers: list[Layer] = [
        Line(*level(80), MUTED, 1, "--"),
        Line(sizes, [100 * chance for chance in chances], BLUE, 2),
    ]
    if own.examples:
        needed = Label(
            own.examples, 80, roughly(own.examples), colour=BLUE, shift=(8, 12), cleared=True
        )
        layers += [Dots(own.examples, 80, Mark(BLUE), 6), needed]
    x, y = Axis("Examples", 0, max(sizes), steps=4, whole=True), Axis("Power (%)", 0, 100)
    return plot(width, 190, layers, x, y, right=24)


SIZES = Section("sizes", "plan/sizes.html.j2", _show)
