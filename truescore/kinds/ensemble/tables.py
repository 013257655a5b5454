"""The ensemble audit's tables."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from truescore.kinds.ensemble.results import Aggregate, BestOfK, EnsembleResults, Estimate, Variant
from truescore.kinds.ensemble.units import Units
from truescore.render.labels import labels_in
from truescore.render.numbers import fixed, percent, span, whole
from truescore.render.tables.model import Column, Table, fields_of, numbers, text

_two = partial(fixed, digits=2)


def _interval(estimate: Estimate, show: Any) -> str:
    return span(show(estimate.low), show(estimate.high))


def ensemble_tables(results: EnsembleResults, units: Units) -> dict[str, Table]:
    tables = {
        "geometry": _geometry(results, units),
        "best_of_k": _best_of_k(results.best_of_k, units),
        "correlations": _correlations(results),
    }
    if results.data.anchors:
        tables["judges"] = _judges(results, units)
    if len(results.variants) > 1:
        tables["variants"] = _variants(results.variants, units)
    if results.certificate:
        tables["certificate"] = _certificate(results, units)
    if results.tail:
        tables["tail_check"] = _tail(results)
    if results.panels:
        names = [labels_in("ensemble")["aggregators"][row.name] for row in results.aggregators]
        tables["aggregators"] = _aggregates("aggregator", names, results.aggregators, units)
        members = [", ".join(results.panel[j] for j in row.members) for row in results.panels]
        tables["single_judges"] = _single_judges(results, units)
        tables["panels"] = _aggregates("panel", members, results.panels, units)
    return tables


def _ends(name: str, estimates: Sequence[Estimate]) -> dict[str, list[Any]]:
    value, low, high = fields_of(estimates, "value", "low", "high").values()
    return {name: value, f"{name}_low": low, f"{name}_high": high}


def _interval_column(estimates: Sequence[Estimate], show: Any, group: str = "") -> Column:
    return Column(
        "95% interval", [_interval(each, show) for each in estimates], group=group, deciding=True
    )


def _geometry(results: EnsembleResults, units: Units) -> Table:
    rows = dict(results.geometry)
    anchors = [*results.data.anchors, "", ""]
    if not anchors[1]:
        del rows["anchor_1_noise"], rows["anchor_2_noise"]
    special: dict[str, Callable[[Any], str]] = {"effective_judges": _two, "bias": units.score}
    shows = [special.get(key, units.variance) for key in rows]
    unknown = "undefined" if anchors[0] else "not identifiable"
    estimates = list(rows.values())
    columns = [
        text("Quantity", (labels_in("ensemble")["geometry"][key].format(*anchors) for key in rows)),
        Column(
            "Estimate",
            [
                unknown if e.value is None else show(e.value)
                for e, show in zip(estimates, shows, strict=True)
            ],
        ),
        Column("95% interval", list(map(_interval, estimates, shows)), deciding=True),
    ]
    return Table({"quantity": list(rows), **fields_of(estimates, "value", "low", "high")}, columns)


def _best_of_k(rows: list[BestOfK], units: Units) -> Table:
    own = fields_of(rows, *BestOfK.model_fields)
    excess, regret = own["excess"], own["regret"]
    own |= _ends("excess", excess) | _ends("regret", regret)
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
        numbers("Mean", data["excess"], units.score, "Excess"),
        _interval_column(excess, units.score, "Excess"),
        numbers("Picked quality", data["picked_quality"], units.score),
        numbers("Regret", data["regret"], units.score),
        numbers("Overstatement", data["overstatement"], units.score),
    ]
    if rows and rows[0].excess_bound is not None:
        bound = "Plug-in bound on excess"
        columns += [
            numbers("√(2v log K)", data["excess_bound"], units.score, bound),
            numbers("Variance only", data["variance_bound"], units.score, bound),
            numbers("Pass fraction", data["pass_fraction"], percent),
        ]
    return Table(data, columns)


def _correlations(results: EnsembleResults) -> Table:
    names, matrix = results.panel, results.correlations
    data: dict[str, Sequence[object]] = {
        "a": [a for a in names for _ in names],
        "b": names * len(names),
        "correlation": [value for row in matrix for value in row],
    }
    columns = [numbers(name, row, _two) for name, row in zip(names, matrix, strict=True)]
    return Table(data, [text("Judge", names), *columns])


def _judges(results: EnsembleResults, units: Units) -> Table:
    data = fields_of(results.judges, "name", "slope", "error_variance", "weight", "dropped")
    slopes = data["slope"]
    data = {"judge": data.pop("name"), **data, **_ends("slope", slopes)}
    columns = [
        text("Judge", data["judge"]),
        numbers("Slope", data["slope"], _two),
        _interval_column(slopes, _two),
        numbers("Error variance", data["error_variance"], units.variance),
    ]
    if len(results.panel) > 1:
        columns.append(numbers("Fitted weight", data["weight"], _two))
    if any(data["dropped"]):
        columns.append(
            text(
                "Left out",
                (labels_in("ensemble")["dropped"].get(why, "") for why in data["dropped"]),
            )
        )
    return Table(data, columns)


def _variants(rows: list[Variant], units: Units) -> Table:
    data = fields_of(rows, *Variant.model_fields)
    data["anchors"] = [" and ".join(names) for names in data["anchors"]]
    columns = [
        text("Anchors", data["anchors"]),
        text("Calibration", data["calibration"]),
        numbers("Effective judges", data["effective_judges"], _two),
        numbers("Common mode", data["common_mode"], units.variance),
        numbers("Disagreement", data["disagreement"], units.variance),
        numbers("Judges", data["judges"], whole),
    ]
    first, *others = columns
    varied = [c for c in others if len(set(c.cells)) > 1 or c.title == "Common mode"]
    return Table(data, [first, *varied])


def _certificate(results: EnsembleResults, units: Units) -> Table:
    rows = results.certificate.bounds if results.certificate else []
    data = fields_of(rows, "form", "quantity", "value", "capped", "beyond_range")
    words = labels_in("ensemble")["certificate"]
    reading = ["capped" if r.capped else "wide" if r.beyond_range else "narrow" for r in rows]
    columns = [
        text("Bound on", (words[row.form].format(row.quantity) for row in rows)),
        numbers("At most", data["value"], units.score),
        text("Reading", (words[key] for key in reading)),
    ]
    return Table(data, columns)


def _tail(results: EnsembleResults) -> Table:
    data = fields_of(results.tail, "lam", "excess", "rejects")
    data = {"lambda": data["lam"], **_ends("g", data["excess"]), "rejects": data["rejects"]}
    columns = [
        numbers("λ", data["lambda"], _two),
        numbers("G", data["g"], fixed),
        numbers("Lower limit", data["g_low"], fixed),
        text("Rejects", ("yes" if rejects else "no" for rejects in data["rejects"])),
    ]
    return Table(data, columns)


def _aggregates(key: str, names: list[str], rows: list[Aggregate], units: Units) -> Table:
    plain = ("bias", "common_mode", "disagreement", "effective_judges", "calibration_common_mode")
    data: dict[str, list[Any]] = {key: names, "size": [len(row.members) for row in rows]}
    data |= fields_of(rows, *plain, "excess_bound")
    gains = [row.gain for row in rows]
    data |= _ends("gain", gains)
    most = len(rows[0].excess)
    for curve in ("picked_quality", "excess", "regret"):
        data |= {f"{curve}_k{k + 1}": [getattr(row, curve)[k] for row in rows] for k in range(most)}
    signed, best_of = units.gain, f"Best of {most}"
    columns = [
        text(key.capitalize(), names),
        numbers("Gain", data["gain"], signed, best_of),
        _interval_column(gains, signed, best_of),
        numbers("Picked quality", data[f"picked_quality_k{most}"], units.score, best_of),
        numbers("Excess", data[f"excess_k{most}"], units.score, best_of),
        numbers("Common mode", data["common_mode"], units.variance),
        numbers("Bias", data["bias"], units.score),
    ]
    return Table(data, columns)


def _single_judges(results: EnsembleResults, units: Units) -> Table:
    rows = [row for row in results.panels if len(row.members) == 1]
    rows.sort(key=lambda row: -(row.gain.value or 0))
    gains, extra = [row.gain for row in rows], [row.extra_error for row in rows]
    data: dict[str, list[Any]] = {"judge": [results.panel[row.members[0]] for row in rows]}
    data |= _ends("gain", gains) | fields_of(rows, "common_mode") | _ends("extra_error", extra)
    columns = [
        text("Judge", data["judge"]),
        numbers("Gain", data["gain"], units.gain),
        _interval_column(gains, units.gain),
        numbers("Alone", data["common_mode"], units.variance, "Error variance"),
    ]
    if extra[0].value is not None:
        columns += [
            numbers("Over the panel’s", data["extra_error"], units.variance, "Error variance"),
            _interval_column(extra, units.variance, "Error variance"),
        ]
    return Table(data, columns)
