"""Would a panel of the top judges do better?"""

from __future__ import annotations

from dataclasses import replace
from functools import partial

import numpy as np

from truescore.core.arrays import Floats
from truescore.core.results import FloatOrNone, Record
from truescore.estimators.runs import OverRuns
from truescore.ranking.board import Board
from truescore.render.article import Display, show_table
from truescore.render.numbers import fixed, percent, whole
from truescore.render.tables.model import (
    Table,
    deciding,
    fields_of,
    numbers,
    text,
)
from truescore.sections import Section
from truescore.sections.ranking.core import RankingResults
from truescore.sections.ranking.view import LeaderboardView
from truescore.stats.shared_error import majority_vote

_LARGEST_PANEL = 9


class Panel(Record):
    size: int
    effective_judges: FloatOrNone
    mean_correlation: FloatOrNone
    majority_error: float
    independent_majority_error: float
    all_wrong: int
    independent_all_wrong: float  # as an expected count
    wrong_given_unanimous: FloatOrNone


class Panels(Record):
    examples: int  # that every judge of the largest panel decided
    best: int
    best_error: float
    panels: list[Panel]  # of the top 3, 5, ...
    majority_p: float  # the largest panel against the best judge
    majority_differs: bool


def _compute(board: Board, results: RankingResults) -> Panels | None:
    if not board.estimator.counts_verdicts:
        return None
    top = board.scores_of(slice(_LARGEST_PANEL))
    decided = np.flatnonzero(((top == 0) | (top == 1)).all(axis=0))
    sampling = board.sampling.take(decided)
    if len(top) < 3 or not sampling.has_several_units:
        return None
    errors = top[:, decided] if board.settings.lower_is_better else 1 - top[:, decided]
    best = int(errors.sum(axis=1).argmin())
    rivals = np.array([majority_vote(errors).majority_errors, errors[best]])
    compared = board.mean_of_other(rivals, sampling, verdicts=True).compare()
    if isinstance(board.estimator, OverRuns):
        # The majority is taken to vary between runs as much as its least stable member.
        runs, members = board.estimator.runs, board.order[: len(top)]
        least_stable = int(runs.variance(board.whole).total[members].argmax())
        part = replace(board.whole, judges=members[[least_stable, best]])
        compared = runs.gaps(compared, part.for_own_test())
    p = float(compared.p(board.settings.test)[0])
    return Panels(
        examples=len(decided),
        best=best,
        best_error=errors[best].mean(),
        panels=[_panel(errors[:size]) for size in sorted({*range(3, len(top), 2), len(top)})],
        majority_p=p,
        majority_differs=p <= board.settings.alpha,
    )


def _panel(errors: Floats) -> Panel:
    size, examples = errors.shape
    result = majority_vote(errors)
    between = result.correlations[np.triu_indices(size, 1)]
    between = between[~np.isnan(between)]
    unanimous = result.all_wrong + result.all_right
    return Panel(
        size=size,
        effective_judges=result.effective_judges,
        mean_correlation=between.mean() if len(between) else None,
        majority_error=result.majority_errors.mean(),
        independent_majority_error=result.independent_majority_error,
        all_wrong=result.all_wrong,
        independent_all_wrong=result.independent_all_wrong * examples,
        wrong_given_unanimous=result.all_wrong / unanimous if unanimous else None,
    )


def _show(view: LeaderboardView) -> Display | None:
    results = view.results
    if not (vote := results.find(Panels)):
        return None
    # Only answers from a fixed set can be put to a vote. Code patches and essays cannot.
    can_vote = results.data.chance is not None or results.reading.gold is not None
    return Display(
        facts={"two_answers": results.data.chance == 0.5, "expected_count": _expected_count},
        place="folded" if can_vote else "none",
        evidence=[show_table("panels")],
        tables={"panels": _table(vote)},
    )


def _table(vote: Panels) -> Table:
    data = fields_of(vote.panels, *Panel.model_fields)
    share, two = partial(percent, digits=2), partial(fixed, digits=2)
    columns = [
        text("Panel", (f"Top {size}" for size in data["size"])),
        numbers("Mean error correlation", data["mean_correlation"], two),
        numbers("Effective size", data["effective_judges"], two),
        deciding(numbers("Observed", data["majority_error"], share, "Majority wrong")),
        numbers(
            "If independent",
            data["independent_majority_error"],
            partial(percent, digits=3),
            "Majority wrong",
        ),
        numbers("Observed", data["all_wrong"], whole, "Examples with all wrong"),
        numbers(
            "If independent",
            data["independent_all_wrong"],
            _expected_count,
            "Examples with all wrong",
        ),
    ]
    return Table(data, columns)


def _expected_count(value: float) -> str:
    return "< 0.1" if 0 < value < 0.05 else fixed(value, 1)


PANEL = Section("panel", "ranking/panel.html.j2", _show, _compute, record=Panels, key="panels")
