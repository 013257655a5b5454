"""How far does each judge agree with gold, and would a fixed answer do as well?"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from truescore.core.errors import InputError
from truescore.render.article import Display, Finding, show_figure, show_table
from truescore.render.numbers import count, whole
from truescore.render.tables.model import Table, numbers, text
from truescore.sections import Section
from truescore.sections.agreement.core import (
    COEFFICIENTS,
    AgreementResults,
    AgreementSettings,
    Confusion,
)
from truescore.sections.agreement.view import (
    Against,
    JudgeRows,
    ends_of,
    for_terminal,
    labels,
    scale_for,
    table_of_judges,
    with_interval,
)
from truescore.sections.ranking.featured import featured_pair

if TYPE_CHECKING:
    from truescore.inputs.options import LeaderboardReading
    from truescore.ranking.board import Board, MakeEstimator
    from truescore.sections.ranking.core import LeaderboardResults
    from truescore.sections.ranking.view import RankingView


def agreement_estimator(
    reading: LeaderboardReading, settings: AgreementSettings
) -> MakeEstimator | None:
    """What to rank by in place of the mean score, if there is gold."""
    if reading.gold is None:
        if settings.agreement or settings.skip_position:
            flag = "--agreement" if settings.agreement else "--skip-position"
            raise InputError(f"{flag} needs --gold. Name the column of right answers.")
        return None
    from truescore.sections.agreement.estimator import agreement_of

    return partial(agreement_of, settings.agreement)


def compute(board: Board, results: LeaderboardResults) -> AgreementResults | None:
    if results.reading.gold is None:
        return None
    from truescore.sections.agreement.audit import audit

    return audit(board, results[AgreementSettings], list(featured_pair(board) or [0]))


def show(view: RankingView) -> Display | None:
    if not (audit := view.results.find(AgreementResults)):
        return None
    plots = {plot.name: plot for plot in (_baseline(view, audit), _leniency(view, audit)) if plot}
    # Exact matches are a harsh test of ratings, and nobody can beat a constant gold.
    telling = not audit.constant_gold and (audit.form != "ratings" or audit.measure == "accuracy")
    baseline = audit.baseline if telling else None
    leniency = audit.leniency if telling else None

    findings = []
    if baseline and (baseline.worse or not baseline.better):
        findings.append(Finding("against_baseline", 12, "baseline"))
    if leniency and any(leniency.distinguishable):
        findings.append(Finding("against_pass_rate", 25, "leniency"))
    in_the_open = [finding.figure for finding in findings]
    other_leaders = _other_leaders(view, audit)
    table, blanks = _agreement_table(view, audit), sum(audit.blanks)
    coefficients = [name for name in COEFFICIENTS if name in audit.measures]
    by_subset = zip(view.results.subsets.names, view.results.subsets.scores[0], strict=True)
    return Display(
        facts={
            "audit": audit,
            "s": scale_for(view),
            "judge": view.judge,
            "plots": plots,
            "baseline": baseline,
            "leniency": leniency,
            "other_leaders": other_leaders,
            "constant_names": list(map(view.judge, audit.constant_judges)),
            "undefined_in": [name for name, score in by_subset if score is None],
        },
        place="open" if findings or leniency or other_leaders else "folded",
        findings=findings,
        argument=[show_figure(name) for name in in_the_open],
        evidence=[
            show_table("agreement"),
            *(show_figure(name) for name in plots if telling and name not in in_the_open),
            show_table("confusion"),
        ],
        tables={"agreement": table, "confusion": _confusion_table(view, audit.confusion)},
        figures=plots,
        values=_quotable_values(view, audit),
        references=coefficients
        + ["hampel", "agresti"] * bool(coefficients)
        + ["zou"] * (audit.measure != "accuracy"),
        terminal=for_terminal("agreement", table),
        set_aside=[f"Blank or unreadable: {count(blanks, 'verdict')}, counted as wrong."]
        * bool(blanks),
    )


def _baseline(view: RankingView, audit: AgreementResults) -> JudgeRows | None:
    """The least accurate first, among those shown to be worse than the baseline."""
    if not (baseline := audit.baseline):
        return None
    decided = {*baseline.better, *baseline.worse}
    rows = [Against(j, e, j in decided) for j, e in enumerate(audit.measures["accuracy"]) if e]
    rows.sort(key=lambda row: (row.judge not in baseline.worse, row.estimate.value))
    return JudgeRows(view, "baseline", rows, baseline.accuracy)


def _leniency(view: RankingView, audit: AgreementResults) -> JudgeRows | None:
    """The furthest from gold first, among those shown to differ from it."""
    if not audit.leniency:
        return None
    differs = audit.leniency.distinguishable
    rows = [Against(j, e, differs[j]) for j, e in enumerate(audit.measures["leniency"]) if e]
    rows.sort(key=lambda row: (not row.distinguishable, -abs(row.estimate.value)))
    return JudgeRows(view, "leniency", rows)


def _other_leaders(view: RankingView, audit: AgreementResults) -> dict[str, str]:
    """The measures that would put another judge first, each with that judge."""
    rivals = COEFFICIENTS[1:] if audit.form == "ratings" else ("accuracy", "kappa")
    leaders = {}
    for name in filter(audit.measures.__contains__, rivals):
        values = [round(e.value, 12) if e else -2.0 for e in audit.measures[name]]
        if view.results.leaderboard[best := values.index(max(values))].rank > 1:
            leaders[labels()["names"][name]] = view.judge(best)
    return leaders


def _agreement_table(view: RankingView, audit: AgreementResults) -> Table:
    """The CSV has a row for each value; the page has one for each judge."""
    judges = list(range(len(view.results.leaderboard)))
    rows = [(j, name, each[j]) for j in judges for name, each in audit.measures.items() if each[j]]
    data = {
        "judge": [view.judge(j) for j, _, _ in rows],
        "measure": [name for _, name, _ in rows],
        **ends_of([estimate for _, _, estimate in rows], "value"),
    }
    columns = []
    for name, estimates in audit.measures.items():
        decided = audit.leniency.distinguishable if audit.leniency and name == "leniency" else None
        if any(estimates):
            title, scale = labels()["titles"][name], scale_for(view, name)
            columns += with_interval(title, estimates, scale, decided=decided)
    if any(audit.blanks):
        columns.append(numbers("Blank", audit.blanks, whole))
    return table_of_judges(view, data, judges, columns)


def _confusion_table(view: RankingView, confusion: Confusion) -> Table:
    answers = [*confusion.labels, "(blank)"]
    counts = confusion.counts
    golds = [g for g in range(len(confusion.labels)) if any(sum(own[g]) for own in counts)]
    said = [
        v for v in range(len(answers)) if v in golds or any(r[v] for own in counts for r in own)
    ]
    cells = [(j, g, v) for j in range(len(counts)) for g in golds for v in said]
    data: dict[str, list[object]] = {
        "judge": [view.judge(confusion.judges[j]) for j, _, _ in cells],
        "gold": [answers[g] for _, g, _ in cells],
        "verdict": [answers[v] for _, _, v in cells],
        "count": [counts[j][g][v] for j, g, v in cells],
    }
    columns = [
        replace(
            numbers(answers[v], [own[g][v] for g in golds], whole, view.judge(judge)),
            marks=["strong" if g == v else "" for g in golds],
        )
        for judge, own in zip(confusion.judges, counts, strict=True)
        for v in said
    ]
    return Table(data, [text("Gold", (answers[g] for g in golds)), *columns])


def _quotable_values(view: RankingView, audit: AgreementResults) -> dict[str, str]:
    values = {"blank_verdicts": whole(sum(audit.blanks))}
    for measure, estimates in audit.measures.items():
        scale = scale_for(view, measure)
        write, key = (
            scale.points if measure == "leniency" else scale.score,
            measure.replace("-", "_"),
        )
        values |= {f"{key}:{view.judge(j)}": write(e.value) for j, e in enumerate(estimates) if e}
    if audit.baseline:
        values["baseline"] = scale_for(view).score(audit.baseline.accuracy)
        values["below_baseline"] = whole(len(audit.baseline.worse))
    return values


AGREEMENT = Section(
    "agreement",
    "agreement/agreement.html.j2",
    show,
    compute=compute,
    record=AgreementResults,
    settings=AgreementSettings,
)
