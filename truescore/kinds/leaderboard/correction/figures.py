"""The judge's own mean beside the corrected one."""

from __future__ import annotations

from typing import TYPE_CHECKING

from truescore.kinds.leaderboard.correction.results import CorrectionResults
from truescore.kinds.leaderboard.correction.words import words
from truescore.kinds.leaderboard.shown import LABELLED
from truescore.kinds.leaderboard.view import View
from truescore.render.figures.canvas import Mark
from truescore.render.figures.palette import BLUE, INK, ORANGE
from truescore.render.figures.rows import Point, row_plot

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def before_and_after(view: View, found: CorrectionResults, width: int) -> Figure:
    said, factor, board = words()["figure"], view.scale.factor, view.results.leaderboard[:LABELLED]
    after = Mark(BLUE, label=said["labels" if found.is_complete else "corrected"])
    before = Mark(ORANGE, "D", filled=False, label=said["judge"], dashes="")
    all_labels = Mark(INK, "s", label=said["all_labels"], dashes="")
    points = []
    for j, row in enumerate(board):
        low, high = (None if end is None else factor * end for end in (row.low, row.high))
        points.append(Point(j - 0.17, factor * row.score, after, low, high))
        points.append(Point(j + 0.2, factor * found.systems[j].uncorrected, before))
        if found.rehearsal:
            points.append(Point(j + 0.2, factor * found.rehearsal.scores[j], all_labels))
    axis = said["axis"] + view.scale.score_unit
    return row_plot(width, [row.judge for row in board], points, axis)
