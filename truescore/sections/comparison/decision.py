"""Show the decision: the gap, the gate, and what the runs leave open."""

import math
from functools import partial
from typing import Any

from truescore.core.notices import Topic
from truescore.ranking.gate.records import LOSSES
from truescore.render.article import Display, Finding, show_figure, show_table
from truescore.render.figures.axis import Axis, rows
from truescore.render.figures.layers import Align, Dots, Label, Layer, Line, upright
from truescore.render.figures.palette import MUTED, ORANGE
from truescore.render.figures.plot import WIDE, Plot, plot
from truescore.render.numbers import whole
from truescore.render.tables.model import Table, fields_of, numbers, text
from truescore.sections import Section
from truescore.sections.comparison.core import ComparisonResults
from truescore.sections.comparison.view import MARKS, ComparisonView
from truescore.sections.crossed import cited_for

_FEW_UNITS = 30


def show(view: ComparisonView) -> Display | None:
    results = view.results
    if results.settings.sequential:
        return None
    facts = facts_of(view)
    findings = [Finding("verdict", 20, figure="gap")]
    if results.missing.shortfalls:  # before any number, since the numbers are then in doubt
        findings.append(Finding("incomplete", 10, figure="gap"))
    if results.decision in ("undecided", "usually-worse") and not facts["shared_only"]:
        findings.append(Finding("open_loss", 50))
    return Display(
        facts,
        findings=findings,
        argument=[show_figure("gap"), show_table("decision")],
        tables=tables_of(view),
        figures={"gap": partial(draw_gap, view)},
        worded_files={"summary.md": "summary"},
        values=quotable(view),
        references=[
            "efron",
            "gaffke",
            *["bonett"] * results.data.are_verdicts,
            *cited_for(results.data.crossed),
        ],
        terminal=view.gist,
    )


def tables_of(view: ComparisonView) -> dict[str, Table]:
    tables = {"decision": _table(view)}
    if isinstance(weights := view.results.settings.weights, dict):
        shares = list(weights.values())
        columns = [text("Subset", weights), numbers("Weight", shares, "{:g}".format)]
        tables["weights"] = Table({"subset": list(weights), "weight": shares}, columns)
    return tables


def facts_of(view: ComparisonView) -> dict[str, object]:
    results, gate, data = view.results, view.results.settings, view.results.data
    low, high, largest = results.low, results.high, results.loss.largest
    distinguishable, detectable = results.p <= gate.alpha, results.detectable_gap
    shared_only = (
        "no-failure-value" in results.missing.shortfalls and results.decision not in LOSSES
    )
    has_interval = low is not None and high is not None
    holds_zero = low is not None and high is not None and low <= 0 <= high
    return {
        "distinguishable": distinguishable,
        "shared_only": shared_only,
        "has_interval": has_interval,
        "interval_disagrees": has_interval and not shared_only and holds_zero == distinguishable,
        "no_loss": largest is not None and largest < 0,
        "margin_unmet": largest is not None
        and gate.margin is not None
        and largest >= gate.margin
        and results.decision != "better",
        "detectable": None if view.scale.percent and (detectable or 0) >= 1 else detectable,
        "units_needed": results.plan and results.plan.examples * data.units / results.n,
        "coverage": math.floor(1000 * results.missing.coverage + 1e-9) / 1000,  # never rounded up
        "least_coverage": f"{100 * gate.min_coverage:.10g}%",
        "error_rate": f"{100 * gate.alpha:.10g}%",
        "few_units": data.units < _FEW_UNITS,
        "unequal_units": data.effective_units < min(data.units / 2, 10 * _FEW_UNITS),
        "holds_at_equal_means": _holds_at_equal_means(results),
        "guessed": results.loss.limits == "guessed" and results.loss.worst is not None,
        "reading_warnings": results.provenance.notes_on(
            Topic.UNITS, Topic.SCOPE, Topic.GUESS, Topic.WARNING
        ),
    }


def _holds_at_equal_means(results: ComparisonResults) -> bool:
    """Otherwise steady small losses can be offset by large gains too rare to be seen."""
    gate, data = results.settings, results.data
    pooled = gate.weighting == "pooled" or not results.subsets
    one_size = data.are_verdicts and data.most_repeats == 1 and pooled and not data.clustered
    return one_size or data.allows_unseen


def quotable(view: ComparisonView) -> dict[str, str]:
    results, scale = view.results, view.scale
    return {
        "decision": results.decision,
        "baseline": results.baseline.name,
        "candidate": results.candidate.name,
        "baseline_score": scale.score(results.baseline.score),
        "candidate_score": scale.score(results.candidate.score),
        "gap": scale.points(results.gap),
        "gap_interval": scale.gap_interval(results.low, results.high),
        "level": scale.level,
        "p": scale.p(results.p),
        "examples": whole(results.n),
    }


def _table(view: ComparisonView) -> Table:
    results, signs = view.results, view.results.signs
    data: dict[str, list[Any]] = {
        "baseline": [results.baseline.name],
        "candidate": [results.candidate.name],
        **fields_of([results], "gap", "se", "low", "high", "p"),
        "margin": [results.settings.margin],
        **fields_of([results], "decision", "gained", "lost", "n"),
        "wins": [signs.wins if signs else None],
        "losses": [signs.losses if signs else None],
        "p_sign": [signs.p if signs else None],
    }
    columns = [
        text("Decision", data["decision"]),
        numbers("n", data["n"], whole),
        *view.gap_columns(data, [results.baseline.score], [results.candidate.score]),
        numbers("p", data["p"], view.scale.p),
        numbers("Lost", data["lost"], whole),
        numbers("Gained", data["gained"], whole),
    ]
    return Table(data, columns)


def draw_gap(view: ComparisonView, width: int) -> Plot:
    """The gap and its interval, against no change and the margin."""
    results, scale = view.results, view.scale
    gate, mark = results.settings, MARKS[results.decision]
    centre = results.gap * scale.factor
    limit = -gate.direction * (gate.margin or 0) * scale.factor
    ends = [end * scale.factor for end in (results.low, results.high) if end is not None]

    def label(x: float, text: str, side: int, colour: str) -> Label:
        align: Align = "left" if side > 0 else "right"
        return Label(x, 0.1, text, align, colour, shift=(6 * side, 0), cleared=True)

    better, worse = ("better →", "← worse") if gate.direction > 0 else ("← better", "worse →")
    layers: list[Layer] = [Line(*upright(0), MUTED, 1)]
    if gate.margin:
        layers.append(Line(*upright(limit), ORANGE, 1.2, "--"))
        layers.append(label(limit, "margin", -gate.direction, ORANGE))
    else:
        layers.append(label(0, worse, -gate.direction, MUTED))
    if ends[1:]:
        layers.append(Line(ends, [0.58, 0.58], mark.colour, 2.5))
    layers += [label(0, better, gate.direction, MUTED), Dots(centre, 0.58, mark, 10)]
    x = Axis(view.axis, margin=0.2 if width >= WIDE else 0.36)
    return plot(width, 84, layers, x, rows(0, 1), left=16)


DECISION = Section("decision", "comparison/decision.html.j2", show)
