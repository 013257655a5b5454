"""The validation study's tables."""

from collections.abc import Sequence
from typing import Any

from truescore.kinds.validation.names import Names, names_of
from truescore.kinds.validation.results import Rate, Simulated, ValidationResults
from truescore.render.labels import labels_in
from truescore.render.numbers import ABSENT, fixed
from truescore.render.tables.model import Column, Table, text

METHODS = ("default", "textbook")


def validation_tables(results: ValidationResults) -> dict[str, Table]:
    worlds = [labels_in("validation")["worlds"][case.name] for case in results.cases]
    described = {
        "setting": [world[0] for world in worlds],
        "design": [world[1] for world in worlds],
        "trials": [case.trials for case in results.cases],
    }
    return {
        "settings": Table(
            {**described, "exchangeable": [case.exchangeable for case in results.cases]},
            [
                text("Setting", map(str, described["setting"])),
                text("Design", map(str, described["design"])),
                Column("Trials", [f"{trials:,}" for trials in described["trials"]]),
            ],
        ),
        "errors": _rates(results, ("family_error",)),
        "coverage": _rates(results, ("score_coverage", "gap_coverage", "real_gap_coverage")),
        "power": _rates(results, ("power",)),
        **{name: _experiment(own, names_of(name)) for name, own in results.experiments.items()},
        "stress": _stress(results),
    }


def _rate(rate: Rate | None, digits: int = 1) -> str:
    if rate is None:
        return ABSENT
    miss = "† " if rate.holds is False else ""
    return f"{miss}{fixed(100 * rate.value, digits)} ± {fixed(100 * rate.error, digits)}"


def _rates(results: ValidationResults, measures: tuple[str, ...]) -> Table:
    data: dict[str, list[Any]] = {
        "setting": [labels_in("validation")["worlds"][c.name][0] for c in results.cases]
    }
    columns = [text("Setting", data["setting"])]
    for measure in measures:
        for method in METHODS:
            rates = [getattr(getattr(case, method), measure) for case in results.cases]
            data[f"{method}_{measure}"] = [rate.value for rate in rates]
            data[f"{method}_{measure}_error"] = [rate.error for rate in rates]
            group = f"{labels_in('validation')['measures'][measure]} (%)"
            columns.append(_rate_column(method.capitalize(), rates, group))
    return Table(data, columns)


def _experiment(settings: list[Simulated], names: Names) -> Table:
    """A row for each setting and method, and a column for each measure."""
    rows = [(each, method, rates) for each in settings for method, rates in each.rates.items()]
    data: dict[str, list[Any]] = {
        "setting": [names.settings[each.name][0] for each, _, _ in rows],
        "method": [method for _, method, _ in rows],
        "trials": [each.trials for each, _, _ in rows],
    }
    columns = [text("Setting", data["setting"])]
    if len(set(data["method"])) > 1:
        columns.append(text("Method", (names.methods[method] for method in data["method"])))
    for measure in dict.fromkeys(measure for _, _, rates in rows for measure in rates):
        found = [rates.get(measure) for _, _, rates in rows]
        data[measure] = [rate and rate.value for rate in found]
        data[f"{measure}_error"] = [rate and rate.error for rate in found]
        columns.append(_rate_column(f"{names.measures[measure]} (%)", found))
    return Table(data, columns)


def _rate_column(title: str, rates: Sequence[Rate | None], group: str = "") -> Column:
    return Column(
        title,
        list(map(_rate, rates)),
        order=[rate.value if rate else None for rate in rates],
        marks=["miss" if rate and rate.holds is False else "" for rate in rates],
        group=group,
    )


def _stress(results: ValidationResults) -> Table:
    cases = results.stress
    data: dict[str, list[Any]] = {
        "errors": [labels_in("validation")["stress"][case.name] for case in cases]
    }
    columns = [text("Errors", data["errors"])]
    for at, k in enumerate(cases[0].k):
        data[f"ratio_k{k}"] = [case.ratio[at] for case in cases]
        data[f"ratio_k{k}_error"] = [case.error[at] for case in cases]
        cells = [fixed(ratio, 2) for ratio in data[f"ratio_k{k}"]]
        columns.append(Column(str(k), cells, group="Mean excess over its bound, at K"))
    data["exceedance"] = [case.exceedance and case.exceedance.value for case in cases]
    columns.append(Column("Over the 95% bound (%)", [_rate(case.exceedance, 2) for case in cases]))
    return Table(data, columns)
