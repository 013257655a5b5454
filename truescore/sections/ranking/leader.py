"""Is the first really the best?"""

from functools import partial
from typing import Any

from truescore.ranking.records import Pair
from truescore.render.article import Display, Finding, show_figure, show_table
from truescore.render.figures.plot import Plot
from truescore.render.figures.rows import row_plot
from truescore.render.numbers import whole
from truescore.render.tables.model import (
    Table,
    numbers,
    text,
    verdicts,
)
from truescore.sections import Section
from truescore.sections.ranking.core import RankingResults
from truescore.sections.ranking.exhibits import (
    point,
    standing_marks,
)
from truescore.sections.ranking.view import RankingView

_RIVALS = 5
_MUCH_LUCK = 1 / 3  # of the leader's standard error


def _show(view: RankingView) -> Display:
    results, leader, board = view.results, view.results.leader, view.results.leaderboard
    tables = {"leader": _table(view)}
    if not leader:
        return Display(facts={"top": None}, place="none", tables=tables)
    closest = results.pairs.between(leader.inside, leader.outside)
    lead = results.pairs.between(leader.k - 1, leader.k)
    # An open lead is told by the next in rank, unless that one is clearly behind.
    doubt = lead if view.standing(lead.p, False) == "undecided" else closest
    tied, many = board[leader.k - 1].rank == board[leader.k].rank, len(board) > 2
    luck = 0.0 if leader.expected is None else abs(board[0].score - leader.expected)
    expected = view.scale.for_prose.score(leader.expected or 0.0)
    was_lucky = luck > _MUCH_LUCK * board[0].se and expected != view.scale.for_prose.score(
        board[0].score
    )
    finding = Finding("finding", 20, "leading_gaps" if many else "leaderboard")
    return Display(
        facts={
            "top": leader,
            "closest": closest,
            "lead": lead,
            "doubt": doubt,
            "tied": tied,
            "was_lucky": was_lucky,
        },
        place="folded" if many else "none",
        findings=[finding] if board[-1].rank > 1 else [],
        evidence=[show_figure("leading_gaps"), show_table("leader")],
        tables=tables,
        figures={"leading_gaps": partial(_leading_gaps, view)},
        values={"leader_p": view.scale.p(leader.p)}
        | ({} if leader.expected is None else {"leader_expected": expected}),
        references=["hung", "sood", *["tsamardinos"] * was_lucky] if many else [],
    )


def _table(view: RankingView) -> Table:
    rows = [view.results.leader] if view.results.leader else []
    data: dict[str, list[Any]] = {
        "k": [row.k for row in rows],
        "inside": [view.judge(row.inside) for row in rows],
        "outside": [view.judge(row.outside) for row in rows],
        "p": [row.p for row in rows],
        "verified": [row.verified for row in rows],
        "expected": [row.expected for row in rows],
    }
    columns = [
        text("Ahead", data["inside"]),
        text("Closest rival", data["outside"]),
        numbers("Top places", data["k"], whole),
        numbers("p", data["p"], view.scale.p),
        verdicts("More than luck", data["verified"]),
    ]
    if any(row.expected is not None for row in rows):
        title = f"First, expected{view.scale.score_unit}"
        columns.append(numbers(title, data["expected"], view.scale.number))
    return Table(data, columns)


def _closest_across_the_cut(results: RankingResults) -> list[Pair]:
    """The pairs that decide whether the top is verified: those of largest p, in rank order."""
    k, pairs = results.leader.k if results.leader else 1, results.pairs
    across = [at for at, (a, b) in enumerate(zip(pairs.a, pairs.b, strict=True)) if a < k <= b]
    closest = sorted(across, key=lambda at: -pairs.p[at])[:_RIVALS]
    return [pairs.between(pairs.a[at], pairs.b[at]) for at in sorted(closest)]


def _leading_gaps(view: RankingView, width: int) -> Plot:
    results, scale, marks = view.results, view.scale, standing_marks()
    pairs, board = _closest_across_the_cut(results), results.leaderboard
    alone, lower = results.settings.top == 1, results.settings.lower_is_better
    leads = [results.pairs.between(pair.b, pair.a) if lower else pair for pair in pairs]
    points = [
        point(scale, row, marks[view.standing(x.p, x.distinguishable)], x.gap, x.low, x.high)
        for row, x in enumerate(leads)
    ]
    names = [f"{board[pair.b].rank}. {view.judge(pair.b)}" for pair in pairs]
    if not alone:
        names = [f"{board[x.a].rank} over {name}" for x, name in zip(pairs, names, strict=True)]
    return row_plot(width, names, points, f"Lead in {view.measured}{scale.gap_unit}", reference=0)


LEADER = Section("leader", "ranking/leader.html.j2", _show)
