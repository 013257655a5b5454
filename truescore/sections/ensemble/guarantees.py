"""Can the inflation be bounded? Plug-in bounds, a check of their premise, and a certificate."""

from functools import partial
from typing import Any, Literal

import numpy as np

from truescore.core.arrays import Floats
from truescore.core.results import Record
from truescore.render.article import Display, show_figure, show_table
from truescore.render.figures.axis import Axis
from truescore.render.figures.layers import Area, Layer, Mark, band, curve
from truescore.render.figures.palette import BLUE, MUTED, ORANGE
from truescore.render.figures.plot import Plot, plot
from truescore.render.figures.rows import Point, row_plot
from truescore.render.labels import labels_in
from truescore.render.numbers import fixed
from truescore.render.tables.model import Table, deciding, fields_of, numbers, text
from truescore.sections import Section
from truescore.sections.ensemble.assumptions import breaks
from truescore.sections.ensemble.core import EnsembleResults, Estimate
from truescore.sections.ensemble.fitted import Fitted, Panel, stream
from truescore.sections.ensemble.sample import RESAMPLES
from truescore.sections.ensemble.view import AuditView, ends_of, two_decimals
from truescore.stats.best_of_k import bounds

_UNDERMINING = ("unlike_candidates", "negative_noise", "identical_anchors", "negative_common_mode")


class CertifiedBound(Record):
    quantity: Literal["excess", "regret"]
    form: Literal["variance", "bernstein", "tail"]
    value: float  # in the anchors' units
    capped: bool
    beyond_range: bool  # no narrower than the whole scale


class Certificate(Record):
    prompts: int
    k: int
    estimate: float  # these three on the scale where the range is [0, 1]
    correction: float
    upper: float
    prompts_needed: int | None
    bounds: list[CertifiedBound]


class TailPoint(Record):
    lam: float
    excess: Estimate
    rejects: bool


class Guarantees(Record):
    tail: list[TailPoint]  # empty if there is no error to check
    certificate: Certificate | None  # needs the range


def _compute(fitted: Fitted, results: EnsembleResults) -> Guarantees | None:
    if not (panel := fitted.panel):
        return None
    scale = results.settings.range
    return Guarantees(
        tail=_check_tail(panel), certificate=_certify(panel, *scale) if scale else None
    )


def _check_tail(panel: Panel) -> list[TailPoint]:
    sample = panel.reported
    error = panel.score_on(sample) - sample.quality
    check = bounds.check_tail(sample.prompts, error, stream(panel.settings, "tail"), RESAMPLES)
    if check is None:
        return []
    return [
        TailPoint(
            lam=lam,
            excess=Estimate(value=check.excess_log_mgf[at], low=check.low[at], high=check.high[at]),
            rejects=bool(check.rejects[at]),
        )
        for at, lam in enumerate(bounds.LAMBDAS)
    ]


def _certify(panel: Panel, low: float, high: float) -> Certificate:
    audit, most = panel.audit, panel.most
    found = bounds.certify(audit.prompts, panel.score_on(audit), audit.anchors, low, high)
    k, upper = np.array(float(most)), found.upper
    uncapped: dict[Any, tuple[Floats, Floats]] = {
        "variance": (bounds.hartley_david(upper, k), 2 * bounds.hartley_david(upper, k)),
        "bernstein": (bounds.bernstein(upper, np.log(k)), 2 * bounds.bernstein(upper, np.log(k))),
        "tail": (
            bounds.bernstein(upper, np.log(k / bounds.RISK)),
            2 * bounds.bernstein(upper, np.log(2 * k / bounds.RISK)),
        ),
    }
    caps: dict[Any, float] = {"excess": bounds.EXCESS_CAP, "regret": bounds.REGRET_CAP}
    return Certificate(
        prompts=len(audit.prompts),
        k=most,
        estimate=found.estimate,
        correction=found.margin,
        upper=upper,
        prompts_needed=found.prompts_needed,
        bounds=[
            CertifiedBound(
                quantity=quantity,
                form=form,
                value=min(float(value), cap) * (high - low),
                capped=bool(value >= cap),
                beyond_range=bool(value >= 1),
            )
            for form, values in uncapped.items()
            for value, (quantity, cap) in zip(values, caps.items(), strict=True)
        ],
    )


def _show(view: AuditView) -> Display | None:
    results = view.results
    if not (found := results.find(Guarantees)):
        return None
    last, rejected = results.best_of_k[-1], sum(point.rejects for point in found.tail)
    tables, figures = {}, {"best_of_k": partial(_draw_bounds, results)}
    shown = [show_figure("best_of_k")]
    if found.tail:
        tables["tail_check"] = _tail_table(found.tail)
        figures["tail_check"] = partial(_draw_tail, found.tail)
        shown.append(show_figure("tail_check"))
    if found.certificate:
        certified = found.certificate.bounds
        tables["certificate"] = _certificate_table(certified, view)
        if rows := [at for at, b in enumerate(certified) if not b.capped and not b.beyond_range]:
            shown.append(show_table("certificate", rows=rows))
    return Display(
        {
            "last": last,
            "rejected": rejected,
            "exceeded_at": _first_k_past_the_bound(results),
            "doubted": breaks(results, *_UNDERMINING),
        },
        place="folded",
        evidence=shown,
        tables=tables,
        figures=figures,
        references=["hartley", *(["hoeffding"] if found.certificate else [])],
    )


def _first_k_past_the_bound(results: EnsembleResults) -> int | None:
    for row in results.best_of_k[1:]:
        if row.excess_bound is not None and (row.excess.low or 0) > row.excess_bound:
            return row.k
    return None


def _certificate_table(rows: list[CertifiedBound], view: AuditView) -> Table:
    data = fields_of(rows, "form", "quantity", "value", "capped", "beyond_range")
    words = labels_in("ensemble")["certificate"]
    reading = ["capped" if r.capped else "wide" if r.beyond_range else "narrow" for r in rows]
    columns = [
        text("Bound on", (words[row.form].format(row.quantity) for row in rows)),
        deciding(numbers("At most", data["value"], view.score)),
        text("Reading", (words[key] for key in reading)),
    ]
    return Table(data, columns)


def _tail_table(tail: list[TailPoint]) -> Table:
    data = fields_of(tail, "lam", "excess", "rejects")
    data = {"lambda": data["lam"], **ends_of("g", data["excess"]), "rejects": data["rejects"]}
    columns = [
        numbers("λ", data["lambda"], two_decimals),
        numbers("G", data["g"], fixed),
        numbers("Lower limit", data["g_low"], fixed),
        text("Rejects", ("yes" if rejects else "no" for rejects in data["rejects"])),
    ]
    return Table(data, columns)


def _draw_bounds(results: EnsembleResults, width: int) -> Plot:
    rows = results.best_of_k
    k = [row.k for row in rows]
    curves = {
        Mark(BLUE, "o" if len(k) <= 32 else "", label="Observed excess"): [
            r.excess.value for r in rows
        ]
    }
    if rows[0].excess_bound is not None:
        curves[Mark(ORANGE, "", label="Plug-in √(2v log K)", dashes="--")] = [
            r.excess_bound for r in rows
        ]
        curves[Mark(MUTED, "", label="Plug-in variance only", dashes=":")] = [
            r.variance_bound for r in rows
        ]
    low, high = np.array([(row.excess.low, row.excess.high) for row in rows], dtype=float).T
    layers: list[Layer] = [Area(*band(k, low, high), BLUE, 0.18)]
    for mark, values in curves.items():
        layers += curve(k, np.array(values, dtype=float), mark, 5)
    x, y = Axis("Candidates searched, K", whole=True), Axis("Excess", grid=True)
    return plot(width, 260, layers, x, y, list(curves))


def _draw_tail(tail: list[TailPoint], width: int) -> Plot:
    marks = {
        True: Mark(ORANGE, "D", label="Heavier than the variance allows"),
        False: Mark(MUTED, filled=False, label="Not rejected"),
    }
    points = [
        Point(
            row, point.excess.value or 0, marks[point.rejects], point.excess.low, point.excess.high
        )
        for row, point in enumerate(tail)
    ]
    names = [f"λ = {fixed(point.lam, 2, signed=True)}" for point in tail]
    return row_plot(width, names, points, "G(λ): 0 for a Gaussian", reference=0)


GUARANTEES = Section(
    "guarantees", "ensemble/guarantees.html.j2", _show, compute=_compute, record=Guarantees
)
