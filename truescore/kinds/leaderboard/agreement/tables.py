"""The tables of an audit. A CSV has a row for each value; the page has one for each judge."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from truescore.kinds.leaderboard.agreement.results import (
    AgreementResults,
    Confusion,
    Estimate,
    Lean,
    Sides,
)
from truescore.kinds.leaderboard.agreement.words import scale_for, shares_scale, words
from truescore.kinds.leaderboard.shown import LABELLED, shown_judges
from truescore.kinds.leaderboard.view import View
from truescore.render.numbers import Scale, whole
from truescore.render.tables.model import Column, Table, fields_of, numbers, text


def audit_tables(view: View, audit: AgreementResults) -> dict[str, Table]:
    tables = {"agreement": _agreement(view, audit), "confusion": _confusion(view, audit.confusion)}
    if audit.sides:
        tables |= {"leans": _leans(view, audit.sides), **_both_orders(view, audit.sides)}
    return tables


def for_terminal(table: Table) -> Table:
    """The top judges' values alone, with a star on those that are distinguishable."""
    columns = [
        replace(
            column,
            title=column.group,
            group="",
            cells=[c + ("*" if m else " ") for c, m in zip(column.cells, column.marks, strict=True)]
            if column.marks
            else column.cells,
        )
        for column in table.columns
        if column.title == "Value"
    ]
    return replace(table, columns=[table.columns[0], *columns]).only(range(len(table))[:LABELLED])


def _of_judges(
    view: View, data: dict[str, list[object]], judges: list[int], columns: list[Column]
) -> Table:
    names = text(view.terms.noun.capitalize(), map(view.judge, judges))
    table = Table(data, [names, *columns], [view.results.leaderboard[j].rank for j in judges])
    return table.only([at for at, j in enumerate(judges) if j < shown_judges(view.results)])


def _with_interval(
    group: str,
    estimates: Sequence[Estimate | Lean | None],
    scale: Scale,
    *,
    decided: Sequence[bool] | None = None,
) -> list[Column]:
    """Differences, which have a sign, say which of them are `decided`."""
    values, low, high = _ends(estimates, "value", "").values()
    show, span = (
        (scale.number, scale.interval) if decided is None else (scale.gap, scale.gap_interval)
    )
    group += scale.score_unit if decided is None else scale.gap_unit
    marks = ["strong" if each else "" for each in decided or ()]
    return [
        Column("Value", list(map(show, values)), order=values, marks=marks or None, group=group),
        Column("Interval", list(map(span, low, high)), order=low, group=group, deciding=True),
    ]


def _agreement(view: View, audit: AgreementResults) -> Table:
    judges = list(range(len(view.results.leaderboard)))
    rows = [(j, name, each[j]) for j in judges for name, each in audit.measures.items() if each[j]]
    data: dict[str, list[object]] = {
        "judge": [view.judge(j) for j, _, _ in rows],
        "measure": [name for _, name, _ in rows],
        **fields_of([estimate for _, _, estimate in rows], "value", "low", "high"),
    }
    columns = []
    for name, estimates in audit.measures.items():
        decided = audit.leniency.distinguishable if audit.leniency and name == "leniency" else None
        title = words()["titles"][name]
        if any(estimates):
            columns += _with_interval(title, estimates, scale_for(name, view), decided=decided)
    if any(audit.blanks):
        columns.append(numbers("Blank", audit.blanks, whole))
    return _of_judges(view, data, judges, columns)


def _confusion(view: View, confusion: Confusion) -> Table:
    answers = [*confusion.labels, "(blank)"]
    counts = confusion.counts
    golds = [g for g in range(len(confusion.labels)) if any(sum(own[g]) for own in counts)]
    said = [
        v for v in range(len(answers)) if v in golds or any(r[v] for own in counts for r in own)
    ]
    cells = [(j, g, v) for j in range(len(counts)) for g in golds for v in said]
    data: dict[str, Sequence[object]] = {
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


def _leans(view: View, sides: Sides) -> Table:
    data = fields_of(sides.leans, *Lean.model_fields)
    data["judge"] = list(map(view.judge, data["judge"]))
    judges, scale, columns = sorted({row.judge for row in sides.leans}), shares_scale(view), []
    for kind in dict.fromkeys(data["lean"]):
        by_judge = {row.judge: row for row in sides.leans if row.lean == kind}
        rows = [by_judge.get(j) for j in judges]
        decided = [bool(row and row.distinguishable) for row in rows]
        columns += _with_interval(words()["leans"][kind], rows, scale, decided=decided)
        adjusted = [row.p_adjusted if row else None for row in rows]
        columns.append(numbers("Adj. p", adjusted, scale.p, columns[-1].group))
    return _of_judges(view, data, judges, columns or [text("Lean", [])])


def _both_orders(view: View, sides: Sides) -> dict[str, Table]:
    rows, scale = sides.orders, shares_scale(view)
    judges, shares = [row.judge for row in rows], [row.share for row in rows]
    names: dict[str, list[object]] = {"judge": list(map(view.judge, judges))}
    consistency = names | fields_of(rows, "consistent", "n") | _ends(shares, "share", "")
    kept, gains = [row.when_consistent for row in rows], [row.gain for row in rows]
    counted = [
        numbers("Consistent", consistency["consistent"], whole),
        numbers("Of", consistency["n"], whole),
        *_with_interval("Share", shares, scale),
    ]
    tables = {"consistency": _of_judges(view, consistency, judges, counted)}
    if not rows:
        return tables
    swapping = names | fields_of(rows, "single", "averaged") | _ends(gains, "gain", "gain_")
    swapping |= {"distinguishable": [row.gain_distinguishable for row in rows]}
    swapping |= _ends(kept, "when_consistent", "when_consistent_")
    bought = [
        numbers("One order", swapping["single"], scale.number, "Accuracy (%)"),
        numbers("Averaged", swapping["averaged"], scale.number, "Accuracy (%)"),
        *_with_interval("Gain", gains, scale, decided=[row.gain_distinguishable for row in rows]),
        *_with_interval("Accuracy if consistent", kept, scale),
    ]
    return tables | {"swapping": _of_judges(view, swapping, judges, bought)}


def _ends(
    estimates: Sequence[Estimate | Lean | None], name: str, prefix: str
) -> dict[str, list[Any]]:
    keys = {name: "value", f"{prefix}low": "low", f"{prefix}high": "high"}
    return {key: [e and getattr(e, end) for e in estimates] for key, end in keys.items()}
