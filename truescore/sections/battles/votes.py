"""How the votes were rated, and how much they say once related ones count as one."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from truescore.core.groups import unit_noun
from truescore.render.article import Display, Finding, show_figure
from truescore.render.figures.layers import Mark
from truescore.render.figures.palette import BLUE, MUTED
from truescore.render.figures.plot import Plot
from truescore.render.figures.rows import Point, row_plot
from truescore.render.labels import labels_in
from truescore.render.numbers import count, percent, plural, whole
from truescore.render.tables.model import Table, text
from truescore.sections import Section
from truescore.sections.battles.fit import Fit, never_met
from truescore.sections.crossed import cited_for
from truescore.sections.ranking import matrix, on_these
from truescore.sections.ranking.alternatives import Robustness
from truescore.sections.ranking.scoring import Caution, Cautions
from truescore.stats.bradley_terry.few_clusters import is_affordable
from truescore.stats.bradley_terry.inference import FEW_UNITS

if TYPE_CHECKING:
    from truescore.ranking.ratings import Ratings
    from truescore.sections.battles.core import BattleResults
    from truescore.sections.battles.estimate import RatedBattles
    from truescore.sections.battles.view import BattleView

_ENOUGH_EQUAL_UNITS = 300


def find_cautions(ratings: Ratings, results: BattleResults) -> Cautions:
    data, cluster = results.data, ratings.rated_votes.cluster
    found = [Caution(kind="few", value=data.units)] if data.units < FEW_UNITS else []
    if cluster is not None and data.effective_units < min(data.units / 2, _ENOUGH_EQUAL_UNITS):
        found.append(Caution(kind="unequal", value=np.bincount(cluster).max() / len(cluster)))
    return Cautions(found=found)


def find_on_these(ratings: RatedBattles, results: BattleResults) -> on_these.OnThese | None:
    if not on_these.has_room(results):
        return None
    wanted = ("", *ratings.battles.beside)
    return on_these.on_these(results, [r for by, r in ratings.regrouped.items() if by in wanted])


def show_votes(view: BattleView) -> Display:
    results = view.results
    values = {"votes": whole(results.data.examples), "ties": percent(results.tie_share)}
    values |= {f"units:{each.column}": whole(each.units) for each in results.groupings}
    values |= {"baseline": view.baseline} if view.baseline else {}
    parameters = len(results.leaderboard) + len(results.reading.control)
    exact = bool(results.cluster) and is_affordable(results.data.units, parameters)
    exact &= not results.predates(2)
    return Display(
        {
            "thin": list(map(view.judge, results.thinly_measured)),
            "allows_unseen": view.allows_unseen,
            "exact": exact,
            "baseline": view.baseline,
        },
        place="none",
        # Every ranking has this table. A model without a rating is bounded, and none is excluded.
        tables={"excluded": Table({"judge": [], "reason": []}, [text("Model", [])])},
        values=values | {"excluded": whole(0)},
        references=[
            "bradley",
            "liang",
            *["bell"] * exact,
            *["gaffke"] * view.allows_unseen,
            *cited_for(results.data.crossed),
        ],
    )


def _pair_counts(results: BattleResults) -> dict[str, int]:
    """The distinguishable pairs by cluster column, and under "" with votes as independent."""
    rows = (row for row in results[Robustness].alternatives if row.choice == "clusters")
    counts = {row.value: row.distinguishable_pairs or 0 for row in rows}
    return counts | {results.cluster or "": results.summary.distinguishable}


def _telling_column(results: BattleResults) -> str | None:
    """The cluster column under which far fewer pairs differ than with independent votes."""
    counts = _pair_counts(results)
    column = results.cluster or min(counts, key=counts.__getitem__)
    return column if counts.get("") and counts[column] <= on_these.MUCH_FEWER * counts[""] else None


def show_matrix(view: BattleView) -> Display | None:
    """Its count leaves the first screen if another finding gives it, or denies any order."""
    display = matrix.MATRIX.show(view)
    if display and (_telling_column(view.results) or view.results[Fit].meetings.cycles):
        return replace(display, findings=[])
    return display


def show_units(view: BattleView) -> Display:
    results = view.results
    counts, column = _pair_counts(results), _telling_column(results)
    rows = (row for row in results[Robustness].alternatives if row.choice == "test")
    plain = next((row.distinguishable_pairs for row in rows), results.summary.distinguishable)
    values = {f"pairs_by:{key}" if key else "pairs_by_vote": whole(n) for key, n in counts.items()}
    indirect = sum(results.pairs.distinguishable[at] for at in never_met(results))
    return Display(
        {
            "counts": counts,
            "column": column,
            "units_by": view.units,
            "noun_of": unit_noun,
            "indirect": indirect,
            "mostly_indirect": 2 * indirect > results.summary.distinguishable,
        },
        place="folded" if column else "none",
        findings=[Finding("finding", 10, figure="findings_by_unit")] if column else [],
        evidence=[show_figure("findings_by_unit")],
        figures={"findings_by_unit": partial(_counts_figure, view, counts)},
        values=values | {"pairs_by_plain_formula": whole(plain)},
    )


def _counts_figure(view: BattleView, counts: dict[str, int], width: int) -> Plot:
    results, words = view.results, labels_in("battles")["counted"]
    own = Mark(BLUE, label=words["claimed"])
    other = Mark(MUTED, filled=False, label=words["compared"])

    def name(column: str) -> str:
        form = "votes" if not column else "new" if column == results.cluster else "grouped"
        return str(words[form].format(column=column, units=plural(view.terms.unit)))

    rows = [
        (name(by), n, own if by == (results.cluster or "") else other) for by, n in counts.items()
    ]
    if these := results.find(on_these.OnThese):
        units = count(results.data.units, view.terms.unit)
        rows.append((words["these"].format(units=units), len(these.pair), own))
    rows.sort(key=lambda row: -row[1])
    points = [Point(row, n, mark, 0, n) for row, (_, n, mark) in enumerate(rows)]
    names = [f"{label}: {whole(n)}" for label, n, _ in rows]
    return row_plot(width, names, points, "Distinguishable pairs", ranks=True)


VOTES = Section(
    "votes", "battles/votes.html.j2", show_votes, find_cautions, record=Cautions, key="cautions"
)
UNITS = Section("units", "battles/units.html.j2", show_units)
ON_THESE = replace(on_these.ON_THESE, compute=find_on_these)
MATRIX = replace(matrix.MATRIX, show=show_matrix)
