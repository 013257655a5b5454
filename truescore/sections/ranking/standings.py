"""The leaderboard: each judge's score, interval and plausible ranks."""

from functools import partial

import numpy as np

from truescore.ranking.records import Standing
from truescore.render.article import Display, Drawing, Finding, show_figure, show_table
from truescore.render.figures.axis import Axis
from truescore.render.figures.layers import Area, Layer, Line, Mark, band
from truescore.render.figures.palette import BLUE
from truescore.render.figures.plot import WIDE, Plot, plot
from truescore.render.figures.rows import row_plot
from truescore.render.grammar import whole_span
from truescore.render.labels import labels_in
from truescore.render.numbers import whole
from truescore.render.tables.model import (
    Table,
    fields_of,
    numbers,
    ranges,
    text,
)
from truescore.render.terminal import as_text
from truescore.sections import Section
from truescore.sections.ranking.exhibits import (
    point,
)
from truescore.sections.ranking.view import LABELLED, RankingView

_TOP_SCORES, _TOP_ROWS = 5, 10


def _show(view: RankingView) -> Display:
    board, table = view.results.leaderboard, standings_table(view)
    long = len(board) > LABELLED
    figures: dict[str, Drawing] = {"leaderboard": partial(_scores, view, LABELLED)}
    if len(board) > _TOP_SCORES + 1:
        figures["top_scores"] = partial(_scores, view, _TOP_SCORES)
    if board[1:]:
        figures["rank_ranges"] = partial(_rank_ranges, view)
    opening = "top_scores" if "top_scores" in figures else "leaderboard"
    top = show_table("leaderboard", rows=range(_TOP_ROWS), name="top")
    evidence = [show_table("leaderboard")] if long else []
    if long and view.results.summary.distinguishable:  # or else it is one block of colour
        evidence.append(show_figure("rank_ranges"))
    return Display(
        facts={
            "shown": view.shown,
            "top_rows": _TOP_ROWS,
            "top_scores": _TOP_SCORES,
            "plotted": LABELLED,
        },
        findings=[Finding("no_leader", 20, opening)] if board[-1].rank == 1 else [],
        argument=[top if long else show_table("leaderboard")],
        evidence=[show_figure("leaderboard"), *evidence],
        tables={"leaderboard": table},
        figures=figures,
        values=_quotable_values(view),
        terminal=f"{_heading(view)}\n\n{as_text(table)}",
    )


def _heading(view: RankingView) -> str:
    results, words = view.results, labels_in("ranking")
    judges, weighting = len(results.leaderboard), results.settings.weighting
    score = view.terms.score_title
    if weighting != "pooled":
        score = f"{words['weightings'][weighting]} {score.lower()}"
    better = "lower" if results.settings.lower_is_better else "higher"
    part = f"; the top {view.shown} of {judges:,}" if view.shown < judges else ""
    return f"{score} on {view.terms.examples}; {better} is better{part}"


def standings_table(view: RankingView) -> Table:
    results, scale, noun = view.results, view.scale, view.terms.noun
    data = fields_of(results.leaderboard, *Standing.model_fields)
    columns = [
        text(noun.capitalize(), data["judge"]),
        numbers(f"{view.terms.score_title}{scale.score_unit}", data["score"], scale.number),
        ranges(f"{scale.level} interval", data["low"], data["high"], scale.interval),
    ]
    if results.leaderboard[1:]:
        columns.append(ranges("Plausible ranks", data["rank_low"], data["rank_high"], whole_span))
    if 1 < data["tier"][-1] < len(data["tier"]):
        columns.append(numbers("Tier", data["tier"], whole))
    if len(set(data["n"])) > 1:
        columns.append(numbers(f"{view.terms.example.capitalize()}s", data["n"], whole))
    return Table(data, columns, data["rank"]).only(range(view.shown))


def _scores(view: RankingView, most: int, width: int) -> Plot:
    scale, top = view.scale, view.results.leaderboard[:most]
    grouped = view.results.leaderboard[-1].tier < len(view.results.leaderboard)
    return row_plot(
        width,
        [f"{row.rank}. {row.judge}" for row in top],
        [point(scale, at, Mark(BLUE), row.score, row.low, row.high) for at, row in enumerate(top)],
        f"{view.terms.score_title}{scale.score_unit}",
        breaks=[at for at in range(1, len(top)) if grouped and top[at].tier != top[at - 1].tier],
    )


def _rank_ranges(view: RankingView, width: int) -> Plot:
    results = view.results
    board = results.leaderboard
    places = np.arange(1, len(board) + 1)
    edges = np.column_stack([places - 0.5, places + 0.5]).ravel()
    low, high = np.repeat([(row.rank_low, row.rank_high) for row in board], 2, axis=0).T
    layers: list[Layer] = [
        Area(*band(edges, low - 0.5, high + 0.5), BLUE, 0.35),
        Line(places, [row.rank for row in board], BLUE),
    ]
    x = Axis("Place in the leaderboard", 0.5, len(board) + 0.5, whole=True, grid=True)
    y = Axis("Plausible ranks", x.end, x.start, whole=True, grid=True)
    return plot(width, 300 if width >= WIDE else 240, layers, x, y)


def _quotable_values(view: RankingView) -> dict[str, str]:
    results, scale, board = view.results, view.scale.for_prose, view.results.leaderboard
    subsets = results.subsets
    values = {
        "judges": whole(len(board)),
        "examples": whole(results.data.examples),
        "subsets": whole(len(subsets.names)),
        "pairs": whole(results.summary.pairs),
        "distinguishable_pairs": whole(results.summary.distinguishable),
        "distinguishable_neighbours": whole(results.summary.adjacent_distinguishable),
        "tiers": whole(board[-1].tier),
        "level": scale.level,
    }
    for name, row in zip(("leader", "runner_up"), board, strict=False):
        values |= {name: row.judge, f"{name}_score": scale.score(row.score)}
    for row in board:
        values[f"score:{row.judge}"] = scale.score(row.score)
        values[f"interval:{row.judge}"] = scale.interval(row.low, row.high)
        values[f"rank:{row.judge}"] = whole(row.rank)
    return values | {
        f"n:{name}": whole(n) for name, n in zip(subsets.names, subsets.n, strict=True)
    }


STANDINGS = Section("leaderboard", "ranking/standings.html.j2", _show)
