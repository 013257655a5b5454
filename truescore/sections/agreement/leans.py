"""Is a judge biased towards the first answer, the longer one, or its own?"""

import math
from dataclasses import dataclass

from truescore.render.article import Display, Finding, show_figure, show_table
from truescore.render.tables.model import Table, fields_of, numbers, text
from truescore.sections import Section
from truescore.sections.agreement.core import AgreementResults, Lean, Towards
from truescore.sections.agreement.view import (
    Against,
    JudgeRows,
    for_terminal,
    labels,
    scale_for,
    table_of_judges,
    with_interval,
)
from truescore.sections.ranking.view import RankingView

_LARGE = 0.1  # a bias this large matters more than who is first


@dataclass(frozen=True)
class Bias:
    """One kind of bias, over the judges for which it was measured."""

    kind: Towards
    leans: list[Lean]  # the distinguishable ones first, and then by size

    @property
    def largest(self) -> Lean:
        return self.leans[0]

    @property
    def shown(self) -> list[Lean]:
        return [lean for lean in self.leans if lean.distinguishable]

    @property
    def towards(self) -> list[Lean]:
        return [lean for lean in self.shown if lean.value > 0]

    @property
    def away(self) -> list[Lean]:
        return [lean for lean in self.shown if lean.value < 0]

    @property
    def compatible(self) -> float:
        """The largest bias inside any judge's interval."""
        return max(max(-lean.low, lean.high) for lean in self.leans)

    @property
    def figure(self) -> str:
        return f"{self.kind}_lean"


def show(view: RankingView) -> Display | None:
    audit = view.results.find(AgreementResults)
    if not audit or not (sides := audit.sides):
        return None
    ordered = sorted(sides.leans, key=lambda lean: (not lean.distinguishable, -abs(lean.value)))
    biases = {
        kind: Bias(kind, [lean for lean in ordered if lean.lean == kind])
        for kind in dict.fromkeys(lean.lean for lean in sides.leans)
    }
    plots = {
        bias.figure: JudgeRows(
            view, bias.figure, [Against(x.judge, x, x.distinguishable) for x in bias.leans]
        )
        for bias in biases.values()
    }
    shown = [lean for lean in ordered if lean.distinguishable]
    swayed = next((lean for lean in shown if lean.lean != "self"), None)
    table, scale = _table(view, sides.leans, list(biases.values())), scale_for(view)
    data = view.results.data
    allows_unseen = data.units < data.examples and not view.results.predates(2)
    return Display(
        facts={
            "allows_unseen": allows_unseen,
            "sides": sides,
            "s": scale,
            "judge": view.judge,
            "biases": biases,
            "plots": plots,
            "most_biased": next(iter(shown), None),
            "most_swayed": swayed,
            "is_tied": swayed and any(_ties(swayed, lean) for lean in shown),
        },
        place="open" if biases else "none",
        findings=_findings(biases, swayed),
        argument=[show_figure(bias.figure) for bias in biases.values() if bias.shown],
        evidence=[
            show_table("leans"),
            *(show_figure(bias.figure) for bias in biases.values() if not bias.shown),
        ],
        tables={"leans": table},
        figures=plots,
        values={f"{x.lean}_lean:{view.judge(x.judge)}": scale.gap(x.value) for x in sides.leans},
        references=["agresti", *["gaffke"] * allows_unseen] if biases else [],
        terminal=for_terminal("leans", table) if biases else "",
    )


def _ties(lean: Lean, other: Lean) -> bool:
    return lean.judge != other.judge and math.isclose(abs(lean.value), abs(other.value))


def _findings(biases: dict[Towards, Bias], swayed: Lean | None) -> list[Finding]:
    """Self-preference comes first: it is wrong by any standard, and length may be a taste."""

    def finding(macro: str, priority: int, lean: Lean) -> Finding:
        return Finding(macro, priority + 20 * (abs(lean.value) < _LARGE), biases[lean.lean].figure)

    found = []
    if (own := biases.get("self")) and own.shown:
        found.append(finding("self_preference", 10, own.largest))
    if swayed:
        found.append(finding("swayed", 11, swayed))
    return found or [Finding("no_bias", 50)] * bool(biases)


def _table(view: RankingView, leans: list[Lean], biases: list[Bias]) -> Table:
    """The CSV has a row for each value; the page has one for each judge."""
    data = fields_of(leans, *Lean.model_fields)
    data["judge"] = list(map(view.judge, data["judge"]))
    judges, scale, columns = sorted({lean.judge for lean in leans}), scale_for(view), []
    for bias in biases:
        by_judge = {lean.judge: lean for lean in bias.leans}
        rows = [by_judge.get(j) for j in judges]
        decided = [bool(row and row.distinguishable) for row in rows]
        columns += with_interval(labels()["leans"][bias.kind], rows, scale, decided=decided)
        adjusted = [row.p_adjusted if row else None for row in rows]
        columns.append(numbers("Adj. p", adjusted, scale.p, columns[-1].group))
    named = [bias.largest.judge for bias in biases]
    return table_of_judges(view, data, judges, columns or [text("Bias", [])], named)


LEANS = Section("leans", "agreement/leans.html.j2", show)
