"""The main table of a paper: every judge on every subset, with intervals and the best in bold."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from truescore.core.arrays import Bools, Floats, Ints, nan_as_none
from truescore.core.errors import InputError
from truescore.core.results import Record
from truescore.inputs.long_table import ONLY_SUBSET
from truescore.ranking.board import Board, make_board
from truescore.render.article import Display, show_table
from truescore.render.numbers import ABSENT, Scale
from truescore.render.tables.model import Column, Table, text
from truescore.sections import Section
from truescore.sections.ranking.alternatives import Robustness
from truescore.sections.ranking.core import LeaderboardResults
from truescore.sections.ranking.view import LeaderboardView
from truescore.stats.intervals import Estimates
from truescore.stats.multiplicity import passes
from truescore.stats.pairs import Comparisons

# Past these it is no table for a paper, and its tests would be most of a report's time.
_MOST_JUDGES, _MOST_SUBSETS = 100, 30
_MOST_SHOWN_SUBSETS = 12


class Cells(Record):
    """One column, in the order of `MainTable.judges`. None is a dash."""

    subset: str
    n: int
    score: list[float | None]
    low: list[float | None]
    high: list[float | None]
    best: list[bool | None]  # not distinguishably worse than the column's best


class MainTable(Record):
    judges: list[str]  # the ranked ones, then those that lack too much to be ranked
    subsets: list[Cells]  # none if there is only one
    overall: Cells


def _compute(board: Board, results: LeaderboardResults) -> MainTable | None:
    verdicts, screened = board.verdicts, board.screened
    unranked = [out.judge for out in screened.excluded if out.cause == "coverage"]
    if len(board.judges) + len(unranked) > _MOST_JUDGES or len(verdicts.subsets) > _MOST_SUBSETS:
        return None
    judges = [*board.judges, *unranked]
    rows = np.array([verdicts.judges.index(name) for name in judges])
    wanted = np.unique(verdicts.subset[~screened.unweighted]).tolist()
    subsets = [_subset_cells(board, judges, rows, s) for s in wanted] if wanted[1:] else []

    overall = _cells(board, ONLY_SUBSET, board.examples, board.estimates, board.comparisons)
    overall = _placed(overall, board.judges, judges)
    lacking = [any(each.score[j] is None for each in subsets) for j in range(len(judges))]
    if len(board.subsets) < len(wanted):  # the leaderboard rests on the shared subsets alone
        blank = {
            key: [None if lacks else x for x, lacks in zip(column, lacking, strict=True)]
            for key, column in overall.model_dump(exclude={"subset", "n"}).items()
        }
        overall = overall.model_copy(update=blank)
    return MainTable(judges=judges, subsets=subsets, overall=overall)


def _subset_cells(board: Board, judges: list[str], rows: Ints, subset: int) -> Cells:
    """On the leaderboard's own examples, with any unranked judge that has enough of them."""
    verdicts, name = board.verdicts, board.verdicts.subsets[subset]
    examples = verdicts.subset == subset
    if is_ranked := name in board.subsets:
        examples &= board.screened.used
    coverage = (~np.isnan(verdicts.scores[np.ix_(rows, examples)])).mean(axis=1)
    has_it = coverage >= max(board.settings.min_coverage, 1e-9)
    if is_ranked:
        has_it[: len(board.judges)] = True
    if is_ranked and not has_it[len(board.judges) :].any():
        own, at = board, board.subsets.index(name)
    elif other := _board_of(board, rows[has_it], examples):
        own, at = other, 0
    else:
        return _placed(Cells(subset=name, n=0, score=[], low=[], high=[], best=[]), [], judges)
    n = int((own.screened.subset == at).sum())
    if part := own.estimator.within(at, own.order):
        estimates = own.estimator.estimate(part)
        compared = own.compare_within_each(list(range(len(own.judges))), every_test=True)[at]
        return _placed(_cells(own, name, n, estimates, compared), own.judges, judges)
    none: list[float | None] = [None] * len(own.judges)  # a single unit gives no error
    scores = nan_as_none(own.subset_scores[:, at])
    cells = Cells(subset=name, n=n, score=scores, low=none, high=none, best=[True] * len(none))
    return _placed(cells, own.judges, judges)


def _board_of(board: Board, rows: Ints, examples: Bools) -> Board | None:
    scores: Floats = np.full_like(board.verdicts.scores, np.nan)
    scores[np.ix_(rows, examples)] = board.verdicts.scores[np.ix_(rows, examples)]
    settings = board.settings.model_copy(update={"weights": "pooled", "min_coverage": 0.0})
    try:
        return make_board(replace(board.verdicts, scores=scores), settings, board.make_estimator)
    except InputError:  # too little is left to estimate from
        return None


def _cells(board: Board, name: str, n: int, scores: Estimates, compared: Comparisons) -> Cells:
    settings, ranks = board.settings, board.ranks_under(scores.value)
    decided = passes(compared.p(settings.test), settings.correction, settings.alpha)
    best = np.isfinite(scores.value)
    for first, other in ((compared.a, compared.b), (compared.b, compared.a)):
        best[other[decided & (ranks[first] == 1)]] = False
    score, low, high = map(nan_as_none, (scores.value, scores.low, scores.high))
    return Cells(subset=name, n=n, score=score, low=low, high=high, best=best.tolist())


def _placed(cells: Cells, own: Sequence[str], judges: Sequence[str]) -> Cells:
    """From the order of the judges that have it to that of the table."""
    places = [own.index(name) if name in own else None for name in judges]
    columns = cells.model_dump(exclude={"subset", "n"})
    moved = {key: [None if at is None else x[at] for at in places] for key, x in columns.items()}
    return cells.model_copy(update=moved)


def _show(view: LeaderboardView) -> Display | None:
    if not (found := view.results.find(MainTable)):
        return None
    tried = view.results.find(Robustness)
    fits = 0 < len(found.subsets) <= _MOST_SHOWN_SUBSETS
    return Display(
        facts={"shift": tried and tried.rank_shift},
        place="folded" if fits else "none",
        under="leaderboard",
        evidence=[show_table("main")],
        tables={"main": _table(view, found)},
    )


def _table(view: LeaderboardView, found: MainTable) -> Table:
    parts, scale = [*found.subsets, found.overall], view.scale.for_prose
    rows = [
        (judge, part.subset, part.score[j], part.low[j], part.high[j], part.best[j])
        for j, judge in enumerate(found.judges)
        for part in parts
        if part.score[j] is not None
    ]
    keys = ("judge", "subset", "score", "low", "high", "best")
    data = {key: [row[at] for row in rows] for at, key in enumerate(keys)}
    columns = [_column(part.subset, part, scale) for part in found.subsets]
    overall = replace(_column("Overall", found.overall, scale), deciding=True)
    return Table(data, [text(view.terms.noun.capitalize(), found.judges), *columns, overall])


def _column(title: str, cells: Cells, scale: Scale) -> Column:
    def interval(low: float | None, high: float | None) -> str:
        if low is None or high is None:
            return ""
        return f"{scale.number(low)}{' to ' if low < 0 else '–'}{scale.number(high)}"

    return Column(
        title,
        [ABSENT if score is None else scale.number(score) for score in cells.score],
        order=cells.score,
        marks=["strong" if best and len(cells.best) > 1 else "" for best in cells.best],
        notes=list(map(interval, cells.low, cells.high)),
    )


MAIN_TABLE = Section("main", "ranking/main_table.html.j2", _show, _compute, record=MainTable)
