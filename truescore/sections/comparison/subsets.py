"""Did the candidate lose ground on some subset?"""

from functools import partial

from truescore.ranking.gate.records import SubsetGap
from truescore.render.article import Display, Finding, show_figure, show_table
from truescore.render.figures.plot import Plot
from truescore.render.figures.rows import Point, row_plot
from truescore.render.numbers import whole
from truescore.render.tables.model import Table, fields_of, numbers, text
from truescore.sections import Section
from truescore.sections.comparison.view import MARKS, ComparisonView

_MOST_PLOTTED, _MOST_IN_SUMMARY = 30, 20


def show(view: ComparisonView) -> Display | None:
    if not (rows := view.results.subsets):
        return None
    clearest = {row.subset for row in sorted(rows, key=lambda row: row.p)[:_MOST_PLOTTED]}
    plotted, table = [row for row in rows if row.subset in clearest], _table(view)
    decided = [at for at, row in enumerate(rows) if row.decision != "undecided"]
    return Display(
        {
            "plotted": plotted,
            "rest": _rest(view),
            "worse_alone": [r.subset for r in rows if _standing(view, r) == "worse, taken alone"],
            "decided": table.only(decided[:_MOST_IN_SUMMARY]),
        },
        findings=[Finding("finding", 40)] if view.results.worse_subsets else [],
        argument=[show_figure("subsets")],
        evidence=[show_table("subsets")],
        tables={"subsets": table},
        figures={"subsets": partial(_figure, view, plotted)},
        references=["holm"],
    )


def _rest(view: ComparisonView) -> dict[str, float] | None:
    """The examples outside the subsets that are worse, where the score is a mean over examples."""
    results, gate = view.results, view.results.settings
    worse = {row.subset for row in results.worse_subsets}
    others = [row for row in results.subsets if row.subset not in worse]
    if gate.weighting != "pooled" or not others:
        return None
    n = sum(row.n for row in others)
    gap = round(sum(row.n * row.gap for row in others) / n, 12)
    return {"n": n, "gap": gap, "no_loss": gate.direction * results.gap < 0 <= gate.direction * gap}


def _standing(view: ComparisonView, row: SubsetGap) -> str:
    gate = view.results.settings
    if row.decision == "undecided" and row.p <= gate.alpha:
        return "better, taken alone" if gate.direction * row.gap > 0 else "worse, taken alone"
    return row.decision


def _table(view: ComparisonView) -> Table:
    rows = view.results.subsets
    data = fields_of(rows, *SubsetGap.model_fields)
    marks = ["" if row.decision == "undecided" else "strong" for row in rows]
    columns = [
        text("Subset", data["subset"]),
        numbers("n", data["n"], whole),
        *view.gap_columns(data, data["baseline"], data["candidate"]),
        numbers("Adjusted p", data["p_adjusted"], view.scale.p),
        text("Decision", (_standing(view, row) for row in rows), marks),
    ]
    return Table(data, columns)


def _figure(view: ComparisonView, rows: list[SubsetGap], width: int) -> Plot:
    factor = view.scale.factor

    def point(at: int, row: SubsetGap) -> Point:
        low, high = (None if end is None else end * factor for end in (row.low, row.high))
        return Point(at, row.gap * factor, MARKS[_standing(view, row)], low, high)

    points = [point(at, row) for at, row in enumerate(rows)]
    return row_plot(width, [row.subset for row in rows], points, view.axis, reference=0)


SUBSETS = Section("subsets", "comparison/subsets.html.j2", show)
