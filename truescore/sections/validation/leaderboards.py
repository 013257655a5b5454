"""The default beside a textbook bootstrap on simulated leaderboards: error, coverage and power."""

from functools import partial

from truescore.render.article import Display, Finding, show_figure, show_table
from truescore.render.figures.axis import Axis, rows
from truescore.render.figures.layers import END, Dots, Label, Layer, Line, Mark, upright
from truescore.render.figures.palette import BLUE, INK, ORANGE
from truescore.render.figures.plot import WIDE, Plot, plot
from truescore.render.figures.rows import Point, row_plot
from truescore.render.numbers import whole
from truescore.render.tables.model import Column, Table, fields_of, text
from truescore.sections import Section
from truescore.sections.validation.experiments import check_of, mean_power
from truescore.sections.validation.tables import rates_table, settings_table
from truescore.sections.validation.view import NEAR_ZERO, StudyView
from truescore.simulation.results import ValidationResults

_METHODS = {
    "default": (-0.18, Mark(BLUE, label="Default")),
    "textbook": (0.18, Mark(ORANGE, "D", filled=False, label="Textbook")),
}
_COVERAGES = ("score_coverage", "gap_coverage", "real_gap_coverage")


def _show_errors(view: StudyView) -> Display:
    results, boards = view.results, view.leaderboards
    return Display(
        {
            "boards": boards.settings,
            "default": check_of(boards, "default", "family_error"),
            "textbook": check_of(boards, "textbook", "family_error"),
        },
        argument=[show_figure("overview")],
        evidence=[show_figure("errors"), show_table("errors")],
        tables={"settings": _designs(view), "errors": _table(view, "family_error")},
        figures={
            "overview": partial(_draw_overview, results),
            "errors": partial(_draw_rates, view, "family_error", 5),
        },
        values={"trials": whole(results.settings.trials), "settings": whole(len(results.cases))},
        references=["efron", "holm"],
    )


def _show_coverage(view: StudyView) -> Display:
    return Display(
        {
            "checks": [check_of(view.leaderboards, "default", name) for name in _COVERAGES],
            "textbook": check_of(view.leaderboards, "textbook", "score_coverage"),
        },
        place="folded",
        evidence=[show_figure("coverage"), show_table("coverage")],
        tables={"coverage": _table(view, *_COVERAGES)},
        figures={"coverage": partial(_draw_rates, view, "score_coverage", 95)},
    )


def _show_power(view: StudyView) -> Display:
    """Its argument covers the whole study, since any rate can hold by finding nothing."""
    measured = [each for each in view.settings if each.power]
    powerless = [each for each in measured if each.is_powerless]
    fair = [s for s in view.leaderboards.settings if s.rates["textbook"]["family_error"].holds]
    tables = {"power": _table(view, "power")}
    if powerless:
        tables["low_power"] = settings_table(view, lambda s: s.is_powerless, power_first=True)
    return Display(
        {
            "measured": measured,
            "powerless": powerless,
            "near_zero": NEAR_ZERO,
            "fair": fair,
            "fair_power": mean_power(fair, "textbook"),
        },
        findings=[Finding("finding", 30)],
        argument=[show_table("low_power")] if powerless else [],
        evidence=[show_figure("power"), show_table("power")],
        tables=tables,
        figures={"power": partial(_draw_rates, view, "power", None)},
    )


def _table(view: StudyView, *measures: str) -> Table:
    return rates_table(view.leaderboards, *measures, files_only="worst_case")


def _designs(view: StudyView) -> Table:
    labels, designs, trials = fields_of(
        view.leaderboards.settings, "label", "design", "trials"
    ).values()
    data = {"setting": labels, "design": designs, "trials": trials}
    return Table(
        data | fields_of(view.results.cases, "exchangeable"),
        [
            text("Setting", labels),
            text("Design", designs),
            Column("Trials", list(map(whole, trials))),
        ],
    )


def _draw_rates(view: StudyView, measure: str, nominal: float | None, width: int) -> Plot:
    results, points = view.results, []
    for method, (offset, mark) in _METHODS.items():
        for row, case in enumerate(results.cases):
            rate = getattr(getattr(case, method), measure)
            value, margin = 100 * rate.value, 100 * rate.error * results.tolerance
            points.append(
                Point(row + offset, value, mark, max(0, value - margin), min(100, value + margin))
            )
    return row_plot(
        width,
        [each.label for each in view.leaderboards.settings],
        points,
        f"{view.leaderboards.called('measures', measure)} (%)",
        reference=nominal,
        breaks=[sum(case.exchangeable for case in results.cases)],
    )


def _draw_overview(results: ValidationResults, width: int) -> Plot:
    """Every setting's family-wise error, in one strip for each method."""
    margin = 14 if width < WIDE else 60
    strips = {"default": ("truescore", BLUE), "textbook": ("Textbook bootstrap", ORANGE)}
    layers: list[Layer] = []
    for row, (method, (name, colour)) in enumerate(strips.items()):
        rates = [getattr(case, method).family_error for case in results.cases]
        layers += [Label(-END, row - 0.38, name), Line(*upright(5, row - 0.24, row + 0.36), INK, 1)]
        # Neighbours in value take different heights, so that none hides another.
        for at, rate in enumerate(sorted(rates, key=lambda rate: rate.value)):
            mark = Mark(colour, "o" if rate.holds else "x", filled=False)
            layers.append(Dots(100 * rate.value, row - 0.15 + 0.14 * (at % 4), mark, 6))
    x = Axis("Trials with a false finding (%)")
    return plot(width, 140, layers, x, rows(-0.55, 1.45), left=margin, right=margin)


ERRORS = Section("errors", "validation/errors.html.j2", _show_errors)
COVERAGE = Section("coverage", "validation/coverage.html.j2", _show_coverage)
POWER = Section("power", "validation/power.html.j2", _show_power)
