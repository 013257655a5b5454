"""Which pairs can be told apart?"""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from truescore.core.arrays import pair_index
from truescore.ranking.records import Pair
from truescore.render.article import Display, Finding, show_figure, show_table
from truescore.render.figures.plot import Plot
from truescore.render.labels import labels_in
from truescore.render.tables.model import (
    Table,
    text,
)
from truescore.sections import Section
from truescore.sections.ranking.exhibits import (
    cells_by_place,
    comparison_columns,
    pair_rows,
)
from truescore.sections.ranking.view import LABELLED, RankingView

# Mid-tones, which read on both themes: an image cannot follow the page's colours.
_COLOURS = {"distinguishable": "#2f6fb3", "ahead": "#a9c6e4", "undecided": "#e39a3b"}
_SHADES = {"distinguishable": "Dark", "ahead": "Pale", "undecided": "Orange"}


def _show(view: RankingView) -> Display:
    results, pairs, board = view.results, view.results.pairs, view.results.leaderboard
    tables = {"pairs": _pairs_table(view)}
    if len(board) < 2:
        return Display(place="none", tables=tables, facts={"tally": None})
    standings = list(map(view.standing, pairs.p, pairs.distinguishable))
    tally, places = Counter(standings), range(min(LABELLED, len(board)))
    cells = [
        ["" if a == b else standings[pair_index(min(a, b), max(a, b), len(board))] for b in places]
        for a in places
    ]
    tiers = [[row.judge for row in rows] for _, rows in groupby(board, lambda row: row.tier)]
    many = len(board) > 2
    return Display(
        facts={"tally": tally, "cells": cells, "tiers": tiers},
        place="open" if many else "none",
        findings=[Finding("finding", 60)] if many and board[-1].rank > 1 else [],
        argument=[show_table("pairs", name="matrix", style="matrix")],
        evidence=[show_figure("matrix")] if len(board) > LABELLED and len(tally) > 1 else [],
        tables=tables,
        figures={"matrix": partial(_matrix, view, standings)},
        references=[results.settings.correction],
        terminal=_as_text(cells, tally, len(board)),
    )


def _pairs_table(view: RankingView) -> Table:
    names = [row.judge for row in view.results.leaderboard]
    data = {name: getattr(view.results.pairs, name) for name in Pair.model_fields}
    data |= {side: [names[judge] for judge in data[side]] for side in "ab"}
    rows = pair_rows(len(names), view.shown)
    shown = {name: [column[row] for row in rows] for name, column in data.items()}
    sides = [text("A", shown["a"]), text("B", shown["b"])]
    return Table(data, [*sides, *comparison_columns(view, shown)])


def _matrix(view: RankingView, standings: Sequence[str], width: int) -> Plot:
    judges, pairs = len(view.results.leaderboard), view.results.pairs
    codes, words = (
        {each: at for at, each in enumerate(_COLOURS, 1)},
        labels_in("ranking")["standings"],
    )
    cells = np.zeros((judges, judges), dtype=np.intp)
    cells[pairs.a, pairs.b] = cells[pairs.b, pairs.a] = [codes[each] for each in standings]
    key = {colour: f"{_SHADES[each]}: {words[each]}" for each, colour in _COLOURS.items()}
    return cells_by_place(width, cells, key)


def _as_text(cells: Sequence[Sequence[str]], tally: Counter[Any], judges: int) -> str:
    marks, words = (labels_in("ranking")[key] for key in ("marks", "standings"))
    lines = ["   " + "".join(f"{b + 1:>3}" for b in range(len(cells)))]
    for a, row in enumerate(cells):
        lines.append(f"{a + 1:>3}" + "".join(f"{marks.get(each, ''):>3}" for each in row).rstrip())
    key = "   ".join(f"{marks[each]} {word}" for each, word in words.items())
    part = f"; the top {len(cells)} are shown" if len(cells) < judges else ""
    found = f"Distinguishable pairs: {tally['distinguishable']:,} of {tally.total():,}{part}."
    return "\n".join([*lines, "", key, found])


MATRIX = Section("matrix", "ranking/matrix.html.j2", _show)
