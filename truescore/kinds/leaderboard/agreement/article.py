"""What an audit against gold changes in the leaderboard's article, and what it adds."""

from dataclasses import replace

from truescore.kinds.leaderboard.additions import Additions
from truescore.kinds.leaderboard.agreement import figures, tables
from truescore.kinds.leaderboard.agreement.findings import agreement, leans, notes, orders
from truescore.kinds.leaderboard.agreement.results import AgreementResults
from truescore.kinds.leaderboard.agreement.words import scale_for, shares_scale, words
from truescore.kinds.leaderboard.results import LeaderboardResults
from truescore.kinds.leaderboard.view import Terms, View
from truescore.render.numbers import Scale, count, whole
from truescore.render.tables.model import Table
from truescore.render.terminal import as_text


def audit_terms(results: LeaderboardResults, terms: Terms) -> Terms:
    if not (audit := results.agreement):
        return terms
    said, settings = words(), results.settings
    weighting = settings.weighting if len(results.subsets.names) > 1 else "pooled"
    terms = replace(
        terms,
        score=f"{said['score'][audit.measure]}, {said['weighting'][weighting]}",
        score_title=said["titles"][audit.measure],
    )
    if audit.measure == "accuracy":
        return terms
    errors = (row.se for row in results.leaderboard)
    scale = Scale.fitting(errors, percent=False, alpha=settings.alpha)
    gaps = "percentile" if settings.test == "bootstrap" else "gaps"
    return replace(
        terms,
        scale=replace(scale, digits=max(scale.digits, 2)),
        score_intervals=said["intervals"]["scores"].format(scale.level),
        gap_intervals=said["intervals"][gaps].format(scale.level),
    )


def audit_additions(view: View) -> Additions | None:
    if not (audit := view.results.agreement):
        return None
    agreeing = agreement.find_agreement(view, audit)
    leaning, swapping = leans.find_leans(view, audit), orders.find_orders(view, audit)
    kinds = leaning.kinds if leaning else []
    headlines = [agreeing.baseline, agreeing.leniency, *kinds, swapping.least if swapping else None]
    method = notes.find_method(view, audit)
    made = tables.audit_tables(view, audit)
    printed = [name for name in ("agreement", "leans") if name in made and len(made[name])]
    return Additions(
        tables=made,
        figures=figures.drawings(view, audit),
        values=_quotable_values(view, audit),
        headlines=[found for found in headlines if found and found.is_news],
        warnings=notes.find_warnings(view, audit),
        score_notes=[notes.find_scoring(view, audit)],
        ground_truth=[notes.GoldColumn(view.results.reading.gold or "")],
        sections=[section for section in (agreeing, leaning, swapping) if section],
        limits=notes.find_limits(view, audit),
        methods=[method],
        references=[words()["references"][key] for key in method.references],
        terminal="\n\n".join(_for_terminal(name, made[name]) for name in printed),
        set_aside=[f"Blank or unreadable: {count(blanks, 'verdict')}, counted as wrong."]
        if (blanks := sum(audit.blanks))
        else [],
    )


def _for_terminal(name: str, whole_table: Table) -> str:
    table = tables.for_terminal(whole_table)
    cut = f"; the top {len(table)}" if len(table) < len(whole_table) else ""
    return f"{words()['terminal'][name]}{cut}\n{as_text(table)}"


def _quotable_values(view: View, audit: AgreementResults) -> dict[str, str]:
    shares, values = shares_scale(view), {"blank_verdicts": whole(sum(audit.blanks))}
    for measure, estimates in audit.measures.items():
        for j, estimate in enumerate(estimates):
            if estimate:
                scale = scale_for(measure, view)
                show = scale.points if measure == "leniency" else scale.score
                values[f"{measure.replace('-', '_')}:{view.judge(j)}"] = show(estimate.value)
    if audit.baseline:
        values["baseline"] = shares.score(audit.baseline.accuracy)
        values["below_baseline"] = whole(len(audit.baseline.worse))
    for lean in audit.sides.leans if audit.sides else ():
        values[f"{lean.lean}_lean:{view.judge(lean.judge)}"] = shares.gap(lean.value)
    for row in audit.sides.orders if audit.sides else ():
        values[f"consistency:{view.judge(row.judge)}"] = shares.score(row.share.value)
    return values
